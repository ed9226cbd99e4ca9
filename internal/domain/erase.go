package domain

import (
	"context"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/change"
)

// Release withdraws every claim of a deleted space, and deletes the pages and files of its domains.
func (s *Service) Release(ctx context.Context, spaceID int64) error {
	for {
		claims, err := s.Store.DomainClaims(ctx, spaceID, Place{}, maxClaims)
		if err != nil || len(claims) == 0 {
			return err
		}
		err = s.Store.WriteDomains(ctx, func(tx Tx) error {
			for _, c := range claims {
				tx.RemoveDomainClaim(c.Place)
				p, notHeld := s.held(tx, c.Place)
				if notHeld != nil {
					continue
				}
				p = p.emptied(tx, c.Host)
				p.Removed = true
				if err := p.save(tx, c.Host, c.change(change.DomainRemoved, access.Caller{})); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
}
