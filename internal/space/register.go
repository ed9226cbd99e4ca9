package space

import (
	"context"
	"fmt"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/receipt"
	"github.com/jaunt/jaunt/internal/sequence"
	"github.com/jaunt/jaunt/internal/stamp"
)

// Draft asks for a space. Only the handle is needed.
type Draft struct {
	Fields
	// Owner is the caller's account unless it is given.
	Owner optional.Value[int64]
}

// Register claims the handle and makes the space in one step.
func (s *Service) Register(ctx context.Context, caller access.Caller, d Draft) (created Space, err error) {
	wanted, err := s.plan(ctx, caller, &d)
	if err != nil {
		return created, err
	}
	handle := wanted.binding().Key
	err = s.IDs.Spend(ctx, sequence.Spaces, func(id int64) (bool, error) {
		wanted.ID = id
		err := s.Store.WriteSpaces(ctx, func(p Prefetch) { p.WantBinding(handle) }, func(tx Tx) error {
			return receipt.Once(ctx, tx, &created, func() error {
				created = wanted
				return add(tx, wanted, caller.AccountID)
			})
		})
		return created.ID == id, err
	})
	return created, err
}

func (s *Service) plan(ctx context.Context, caller access.Caller, d *Draft) (wanted Space, err error) {
	if caller.Kind != access.AccountKey && !caller.SeesAllSpaces() {
		return wanted, access.Forbid("registering a space needs an account's key, or a key for the space service")
	}
	owner := d.Owner.Or(caller.AccountID)
	if owner != caller.AccountID {
		if err := caller.RequireSpaceService("name another owner"); err != nil {
			return wanted, err
		}
		if _, err := account.Find(ctx, s.Accounts, owner); fault.Is(err, fault.NotFound) {
			return wanted, fault.Field("owner", err.Error())
		} else if err != nil {
			return wanted, err
		}
	}
	p, err := d.parse()
	if err != nil {
		return wanted, err
	}
	now := stamp.Now()
	wanted = Space{
		Creator: owner, Owners: []int64{owner}, ByService: caller.Kind == access.ServiceKey, CreatedAt: now, UpdatedAt: now,
	}
	// There is nothing for a null to remove yet, so it is a value like any other.
	if wanted.Attributes, err = joinAttributes(p.attributes); err != nil {
		return wanted, err
	}
	d.Handle.Given, p.attributes = true, nil
	if _, err = p.applyTo(&wanted, caller); err != nil {
		return wanted, err
	}
	return wanted, s.checkWords(&wanted)
}

// Add stores a new space with its handle and its one owner.
func Add(tx Tx, s Space) error { return add(tx, s, s.Creator) }

func add(tx Tx, s Space, actor int64) error {
	handle := s.binding()
	if _, taken := tx.Binding(handle.Key); taken {
		return errHandleTaken(s.Handle)
	}
	tx.AddBinding(handle)
	tx.AddSpace(s)
	tx.AddMember(Member{SpaceID: s.ID, AccountID: s.Owners[0], Role: access.Owner, CreatedAt: s.CreatedAt})
	c := s.change(change.SpaceCreated, actor)
	c.AccountID, c.Names = s.Owners[0], []string{handle.Label()}
	tx.Record(c)
	if s.Flags.Has(Banned) {
		turnBan(tx, &s, actor)
	}
	return nil
}

func errHandleTaken(handle string) error {
	return fault.New(fault.Conflict, "handle_taken", fmt.Sprintf("the handle %q is taken", handle)).On("handle")
}
