package apikey

import (
	"context"
	"errors"
	"fmt"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/page"
	"github.com/jaunt/jaunt/internal/stamp"
)

type Status string

const (
	Active  Status = "active"
	Expired Status = "expired"
	Revoked Status = "revoked"
	// An Orphaned key has lost its space, or its account the standing behind it.
	Orphaned Status = "orphaned"
)

type View struct {
	Key
	Status Status
}

// List gives a space's keys to its owners. Without a space, an account's key lists that account's, and an
// administrator's lists all.
func (s *Service) List(ctx context.Context, caller access.Caller, ref access.SpaceRef, request page.Request) (_ page.Of[View], err error) {
	var spaceID, accountID int64
	switch {
	case ref != (access.SpaceRef{}) || caller.Kind != access.AccountKey:
		if spaceID, err = s.Spaces.Oversee(ctx, caller, ref); err != nil {
			return page.Of[View]{}, err
		}
	case !caller.Admin:
		accountID = caller.AccountID
	}
	return page.Filtered(request, func(after int64, limit int) ([]View, error) {
		keys, err := s.Store.KeysAfter(ctx, spaceID, accountID, after, limit)
		views := make([]View, len(keys))
		for i := 0; i < len(keys) && err == nil; i++ {
			views[i], err = s.view(ctx, &keys[i])
		}
		return views, err
	}, func(v *View) (int64, bool) { return v.ID, true })
}

// Own describes the caller's key.
func (s *Service) Own(ctx context.Context, caller access.Caller) (View, error) {
	if caller.KeyID == 0 {
		return View{}, fault.New(fault.NotFound, "key_not_found", "the caller has signed in, and uses no key")
	}
	key, found, err := s.Store.KeyByID(ctx, caller.KeyID)
	if err == nil && !found {
		err = errUnknown
	}
	key.Role = caller.Role
	return View{Key: key, Status: Active}, err
}

func (s *Service) view(ctx context.Context, key *Key) (View, error) {
	switch _, err := s.callerOf(ctx, key); {
	case !key.RevokedAt.IsZero():
		return View{*key, Revoked}, nil
	case errors.Is(err, errExpired):
		return View{*key, Expired}, nil
	case fault.Is(err, fault.Unauthenticated):
		return View{*key, Orphaned}, nil
	default:
		return View{*key, Active}, err
	}
}

// Revoke ends a key for good. The key itself may, its account, an owner of its space, and an administrator.
func (s *Service) Revoke(ctx context.Context, caller access.Caller, id int64) error {
	notFound := fault.New(fault.NotFound, "key_not_found", fmt.Sprintf("there is no key %d", id))
	key, found, err := s.Store.KeyByID(ctx, id)
	switch {
	case err != nil:
		return err
	case !found:
		return notFound
	case caller.Admin, caller.KeyID == id, caller.Is(key.AccountID):
	case key.Kind != access.SpaceKey || caller.Kind == access.ServiceKey:
		return notFound
	default:
		if _, err := s.Spaces.Oversee(ctx, caller, access.SpaceRef{ID: key.SpaceID}); fault.Is(err, fault.NotFound) {
			return notFound
		} else if err != nil {
			return err
		}
	}
	if id == AdminKeyID {
		return fault.New(fault.Conflict, "admin_key", "this key comes from the admin-key setting; start the server with another to replace it")
	}
	return s.Store.WriteKeys(ctx, func(tx Tx) error {
		if stored, _ := tx.Key(key.Hash); stored.RevokedAt.IsZero() {
			stored.RevokedAt = stamp.Now()
			tx.PutKey(stored)
			tx.Record(stored.Change(change.KeyRevoked, caller.AccountID))
		}
		return nil
	})
}
