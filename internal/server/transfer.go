package server

import (
	"context"

	"github.com/jaunt/jaunt/internal/spool"
)

func (s *Server) openSpool(context.Context) (err error) {
	s.services.Spool, err = spool.Open(s.dir.Spool(), s.settings.ImportBytes)
	return err
}
