package server

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
)

// claimNode refuses a data folder whose clicks would be hidden or lost. It comes before the journal is opened.
func (s *Server) claimNode(ctx context.Context) error {
	name, err := s.dir.Node()
	if err != nil {
		return err
	}
	if s.settings.Warehouse == "" && !s.settings.Clustered() {
		if name != "" {
			return fmt.Errorf("the data folder %s was used with --warehouse, and without it this node would hide its clicks in DuckDB; "+
				"give --warehouse again, or delete %s to go on without the clicks that are there", s.settings.Data, s.dir.NodePath())
		}
		return nil
	}
	if _, err := os.Stat(s.dir.Warehouse()); err == nil && s.settings.Warehouse != "" {
		return fmt.Errorf("the clicks in %s would be missing from the statistics, which come from --warehouse; "+
			"leave --warehouse out, or move that file away to go on without them", s.dir.Warehouse())
	}
	if name == "" {
		name = rand.Text()
		if err := s.dir.SaveNode(name); err != nil {
			return err
		}
	}
	if !s.settings.Clustered() {
		return nil
	}
	return s.holdFolder(ctx, "node/"+name)
}

// holdFolder keeps a copy of the data folder from running beside it. A click is known by its journal and its place
// there, so the clicks of one node would be taken for repeats of the other's.
func (s *Server) holdFolder(ctx context.Context, leaseName string) error {
	if held, err := s.leases.IsHeld(ctx, leaseName); err != nil {
		return fmt.Errorf("look for another node with this data folder: %w", err)
	} else if held {
		return fmt.Errorf("a running node has a copy of the data folder %s, so their clicks would be mistaken for each other; "+
			"give this node an empty folder with --data", s.settings.Data)
	}
	s.runUntilStop(ctx, func(ctx context.Context) {
		s.leases.Keep(ctx, leaseName, func(ctx context.Context) { <-ctx.Done() })
	})
	return nil
}
