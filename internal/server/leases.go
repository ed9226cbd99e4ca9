package server

import (
	"context"

	"github.com/jaunt/jaunt/internal/lease"
)

func (s *Server) openLeases(context.Context) error {
	s.leases = lease.New(s.store, s.log)
	return nil
}
