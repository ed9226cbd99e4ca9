package link

import (
	"context"
	"errors"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/stamp"
)

// Availability says whether a custom code could be taken. Nothing is reserved.
type Availability struct {
	// ShortURL is empty if the domain or the code is not valid.
	ShortURL string
	// Refusal is what creating the link would answer, or nil.
	Refusal *fault.Error
}

// errOnlyAsking undoes the turn of a caller who wants nothing written.
var errOnlyAsking = errors.New("the code is free")

// Available takes the steps of creation that do not depend on a destination.
func (s *Service) Available(ctx context.Context, caller access.Caller, space access.SpaceRef, at Address) (a Availability, err error) {
	spaceID, err := s.Guard.Enter(ctx, caller, space, access.Editor)
	if err != nil {
		return a, err
	}
	l := Link{SpaceID: spaceID, Creator: caller.AccountID, CreatedAt: stamp.Now()}
	home, _, err := s.settle(&l, at.Domain, Fields{Code: optional.Of(at.Code)})
	if err == nil {
		a.ShortURL = home.ShortURL(l.Code)
		err = s.Store.WriteLinks(ctx, func(p Prefetch) {
			s.Quotas.WantLink(p, l.firstShare())
			p.WantClaim(l.DomainID, l.Code)
		}, func(tx Tx) error {
			if err := s.Quotas.CheckLink(tx, l.firstShare()); err != nil {
				return err
			}
			if err := checkFree(tx, &l); err != nil {
				return err
			}
			return errOnlyAsking
		})
	}
	switch {
	case errors.Is(err, errOnlyAsking):
		return a, nil
	case !fault.Settled(err):
		return a, err
	}
	a.Refusal = fault.From(err)
	return a, nil
}
