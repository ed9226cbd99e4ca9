package apikey

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/receipt"
	"github.com/jaunt/jaunt/internal/sequence"
	"github.com/jaunt/jaunt/internal/stamp"
	"github.com/jaunt/jaunt/internal/text"
)

const maxName = 255

// Draft asks for a key. Without a Kind it is a service key if it has a Scope, and otherwise a space key.
type Draft struct {
	Name  string
	Kind  access.KeyKind
	Space access.SpaceRef
	// Role is a space key's, and editor by default.
	Role  access.Role
	Scope access.Scope
	// Account is the caller's unless it is given.
	Account optional.Value[int64]
	// ExpiresAt is that of the caller's own key unless it is given. Zero is never.
	ExpiresAt optional.Value[time.Time]
}

// Created holds the only copy of the secret.
type Created struct {
	Key    Key
	Secret string
}

func (s *Service) Create(ctx context.Context, caller access.Caller, d Draft) (created Created, err error) {
	key, err := s.plan(ctx, caller, &d)
	if err != nil {
		return created, err
	}
	secret := NewSecret()
	err = s.IDs.Spend(ctx, sequence.Keys, func(id int64) (bool, error) {
		key.ID, key.Hash = id, Hash(secret)
		err := s.Store.WriteKeys(ctx, func(tx Tx) error {
			return receipt.Once(ctx, tx, &created, func() error {
				created = Created{Key: key, Secret: secret}
				tx.PutKey(key)
				tx.Record(key.Change(change.KeyCreated, caller.AccountID))
				return nil
			})
		})
		return created.Key.ID == id, err
	})
	return created, err
}

func (s *Service) plan(ctx context.Context, caller access.Caller, d *Draft) (key Key, err error) {
	key = Key{Name: d.Name, Kind: d.Kind, AccountID: d.Account.Or(caller.AccountID), CreatedAt: stamp.Now()}
	if key.Kind == "" && !d.Scope.IsEmpty() {
		key.Kind = access.ServiceKey
	}
	switch key.Kind = cmp.Or(key.Kind, access.SpaceKey); key.Kind {
	case access.SpaceKey:
		key.Role = cmp.Or(d.Role, access.Editor)
		key.SpaceID, err = s.Spaces.Enter(ctx, caller, d.Space, access.Owner)
		err = cmp.Or(err, key.Role.Check())
	case access.AccountKey:
		key.SpaceID, err = s.planAccountKey(ctx, caller, d)
	case access.ServiceKey:
		key.Scope, err = d.Scope, checkServiceKey(caller, d)
	default:
		err = fault.Field("kind", fmt.Sprintf("kind must be space, account or service, not %q", text.Excerpt(string(d.Kind))))
	}
	switch {
	case err != nil:
		return key, err
	case key.Kind != access.ServiceKey && !d.Scope.IsEmpty():
		return key, fault.Field("kind", "only a service key has sequences, namespaces and space_service")
	case key.Kind != access.SpaceKey && d.Role != "":
		return key, fault.Field("role", "only a space key has a role")
	}
	key.ExpiresAt = d.ExpiresAt.Or(caller.ExpiresAt).UTC().Truncate(time.Microsecond)
	if err := cmp.Or(text.Line("name", key.Name, maxName), checkExpiry(caller, &key)); err != nil {
		return key, err
	}
	return key, s.checkHolder(ctx, caller, &key)
}

// planAccountKey returns the space that the key's calls default to, if it has one.
func (s *Service) planAccountKey(ctx context.Context, caller access.Caller, d *Draft) (int64, error) {
	switch {
	case caller.Kind != access.AccountKey:
		return 0, access.Forbid("only an account's key can make another")
	case d.Space == (access.SpaceRef{}):
		return 0, nil
	}
	return s.Spaces.Enter(ctx, caller, d.Space, access.Viewer)
}

func checkServiceKey(caller access.Caller, d *Draft) error {
	switch err := caller.RequireAdmin("make a service key"); {
	case err != nil:
		return err
	case d.Scope.IsEmpty():
		return fault.Field("kind", "a service key needs sequences, namespaces or space_service")
	case d.Space != (access.SpaceRef{}):
		return fault.Field("space", "a key is for a space or for services, not for both")
	}
	return cmp.Or(d.Scope.Sequences.Check("sequences"), d.Scope.Namespaces.Check("namespaces"))
}

// checkExpiry keeps a key from outliving itself in another.
func checkExpiry(caller access.Caller, key *Key) error {
	switch at := key.ExpiresAt; {
	case !at.IsZero() && (!at.After(key.CreatedAt) || at.Year() > 9999):
		return fault.Field("expires_at", "expires_at must lie in the future and before the year 10000; null is never")
	case !caller.ExpiresAt.IsZero() && (at.IsZero() || at.After(caller.ExpiresAt)):
		return fault.Field("expires_at", "a new key must expire with the key that makes it, by "+caller.ExpiresAt.Format(time.RFC3339))
	}
	return nil
}

// checkHolder refuses a key for another account that would not work.
func (s *Service) checkHolder(ctx context.Context, caller access.Caller, key *Key) error {
	if key.AccountID == caller.AccountID {
		return nil
	}
	if err := caller.RequireAdmin("make a key for another account"); err != nil {
		return err
	}
	holder, err := account.Find(ctx, s.Accounts, key.AccountID)
	if err == nil && holder.Role == account.Visitor {
		return fault.Field("account", "a visitor cannot hold keys; make the account a member first")
	}
	if err == nil {
		_, err = s.callerOf(ctx, key)
	}
	switch {
	case fault.Is(err, fault.NotFound), errors.Is(err, errBanned):
		return fault.Field("account", err.Error())
	case fault.Is(err, fault.Unauthenticated):
		return fault.Field("account", "a space key's account must be in the space, and a service key's must be an administrator")
	}
	return err
}
