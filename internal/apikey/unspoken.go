package apikey

import (
	"context"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/sequence"
)

// PlanUnspoken returns a key whose secret nobody learns, to stand behind another proof. The caller stores it.
func (s *Service) PlanUnspoken(ctx context.Context, caller access.Caller, d Draft) (Key, error) {
	key, err := s.plan(ctx, caller, &d)
	if err != nil {
		return key, err
	}
	key.Hash = Hash(NewSecret())
	key.ID, err = s.IDs.Next(ctx, sequence.Keys)
	return key, err
}
