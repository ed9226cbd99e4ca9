package server

import (
	"context"
	"net/http"

	"github.com/jaunt/jaunt/internal/source/pull"
	"github.com/jaunt/jaunt/internal/spool"
	"github.com/jaunt/jaunt/internal/store"
	"github.com/jaunt/jaunt/internal/transfer"
)

func (s *Server) openSpool(context.Context) (err error) {
	s.services.Spool, err = spool.Open(s.dir.Spool(), s.settings.ImportBytes)
	return err
}

func (s *Server) pullMark() pull.Mark { return pull.MarkOf(s.secrets.Installation()) }

func (s *Server) buildTransfer(context.Context) error {
	public, near := s.pullMark().On(pull.NewClient(false)), s.pullMark().On(pull.NewClient(true))
	s.services.Transfer = &transfer.Service{
		Links: s.services.Links, Domains: s.services.Domains, Stats: s.services.Stats, Spool: s.services.Spool, NewLedger: store.NewLedger,
		MemoryBytes: s.settings.MemoryBytes,
		PullClient: func(admin bool) *http.Client {
			if admin {
				return near
			}
			return public
		},
	}
	return nil
}
