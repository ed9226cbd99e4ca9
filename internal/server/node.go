package server

import (
	"context"
	"fmt"
)

func (s *Server) sharesClicks() bool { return s.settings.Warehouse != "" || s.settings.Clustered() }

// checkNode comes before the warehouse is opened, so that a refused start leaves no DuckDB behind.
func (s *Server) checkNode(context.Context) error {
	name, err := s.dir.Node()
	if err == nil && name != "" && !s.sharesClicks() {
		return fmt.Errorf("the data folder %s was used with --warehouse, and without it this node would hide its clicks in DuckDB; "+
			"give --warehouse again, or delete %s to go on without the clicks that are there", s.settings.Data, s.dir.NodePath())
	}
	return err
}

// claimNode marks the data folder once the warehouse has opened, and before any click goes there.
func (s *Server) claimNode(ctx context.Context) error {
	if !s.sharesClicks() {
		return nil
	}
	name, err := s.dir.MakeNode()
	if err != nil || !s.settings.Clustered() {
		return err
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
