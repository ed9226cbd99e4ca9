package anonymous

import (
	"context"
	"crypto/rand"
	"strings"

	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/sequence"
	"github.com/jaunt/jaunt/internal/space"
	"github.com/jaunt/jaunt/internal/stamp"
)

const handle = "anonymous"

// Home is the space of anonymous links, and the visitor's account that they are made by. It is stored by ID, since
// anyone may hold a handle.
type Home struct{ AccountID, SpaceID int64 }

type Store interface {
	// AnonymousHome is the zero Home if there has never been one.
	AnonymousHome(ctx context.Context) (Home, error)
	// WriteAnonymousHome runs apply in a durable transaction, perhaps more than once.
	WriteAnonymousHome(ctx context.Context, apply func(Tx) error) error
}

type Tx interface {
	account.Tx
	space.Tx
	AnonymousHome() Home
	PutAnonymousHome(Home)
}

// Home makes the account and the space the first time, and again after an administrator has deleted either.
func (s *Service) Home(ctx context.Context) (Home, error) {
	if known := s.home.Load(); known != nil {
		if whole, err := s.isWhole(ctx, *known); whole || err != nil {
			return *known, err
		}
	}
	home, err := s.Store.AnonymousHome(ctx)
	if err != nil {
		return home, err
	}
	whole, err := s.isWhole(ctx, home)
	if err == nil && !whole {
		home, err = s.mend(ctx)
	}
	if err == nil {
		s.home.Store(&home)
	}
	return home, err
}

func (s *Service) isWhole(ctx context.Context, home Home) (bool, error) {
	maker, err := s.Spaces.Accounts.Account(ctx, home.AccountID)
	if err != nil || maker == nil {
		return false, err
	}
	place, err := s.Spaces.Memory.Space(ctx, home.SpaceID)
	return place != nil, err
}

func (s *Service) mend(ctx context.Context) (home Home, err error) {
	err = s.IDs.Spend(ctx, sequence.Accounts, func(accountID int64) (bool, error) {
		err := s.IDs.Spend(ctx, sequence.Spaces, func(spaceID int64) (bool, error) {
			err := s.Store.WriteAnonymousHome(ctx, func(tx Tx) (err error) {
				home, err = complete(tx, Home{accountID, spaceID})
				return err
			})
			return home.SpaceID == spaceID, err
		})
		return home.AccountID == accountID, err
	})
	return home, err
}

// complete makes what the stored home lacks, with the fresh IDs.
func complete(tx Tx, fresh Home) (Home, error) {
	home, now := tx.AnonymousHome(), stamp.Now()
	if _, found := tx.Account(home.AccountID); !found {
		home.AccountID = fresh.AccountID
		if err := account.Add(tx, account.Account{ID: home.AccountID, Role: account.Visitor, CreatedAt: now, UpdatedAt: now}, 0); err != nil {
			return home, err
		}
	}
	if stored, found := tx.Space(home.SpaceID); !found || !stored.ReclaimedAt.IsZero() {
		home.SpaceID = fresh.SpaceID
		wanted := space.Space{
			ID: home.SpaceID, Handle: handle, HandleType: space.URL, Name: "Anonymous links", Creator: account.FirstID,
			Owners: []int64{account.FirstID}, CreatedAt: now, UpdatedAt: now,
		}
		err := space.Add(tx, wanted)
		if fault.Is(err, fault.Conflict) {
			wanted.Handle += "-" + strings.ToLower(rand.Text()[:8])
			err = space.Add(tx, wanted)
		}
		if err != nil {
			return home, err
		}
	}
	tx.PutAnonymousHome(home)
	return home, nil
}
