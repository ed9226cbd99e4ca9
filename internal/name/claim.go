package name

import (
	"cmp"
	"context"
	"fmt"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/receipt"
	"github.com/jaunt/jaunt/internal/sequence"
	"github.com/jaunt/jaunt/internal/stamp"
	"github.com/jaunt/jaunt/internal/text"
)

// Service offers names to other programs. It reads them from the store, never from a cache, so that every node
// gives the same answer at once.
type Service struct {
	Store Store
	IDs   *sequence.Allocator

	settled settledNamespaces
}

// Draft asks for a binding. Without an ID, it is given one.
type Draft struct {
	Namespace, Type, Name string
	ID                    optional.Value[int64]
}

// Claim binds a name that is free.
func (s *Service) Claim(ctx context.Context, caller access.Caller, d Draft) (Binding, error) {
	b, _, err := s.claim(ctx, caller, d, false)
	return b, err
}

// Ensure returns the name's binding, whatever its ID, and makes one if there is none.
func (s *Service) Ensure(ctx context.Context, caller access.Caller, d Draft) (b Binding, created bool, err error) {
	return s.claim(ctx, caller, d, true)
}

func (s *Service) claim(ctx context.Context, caller access.Caller, d Draft, orGet bool) (b Binding, created bool, err error) {
	n, err := s.open(ctx, caller, &d)
	if err != nil {
		return b, false, err
	}
	if orGet {
		if existing, err := s.find(ctx, n, Ref{Type: d.Type, Name: d.Name}); !fault.Is(err, fault.NotFound) {
			return existing, false, err
		}
	}
	if err := n.checkSource(d.ID.Given); err != nil {
		return b, false, err
	}
	write := func(id int64) (bool, error) {
		wanted := n.Bind(d.Type, d.Name, id)
		err := s.Store.WriteNames(ctx, func(p Prefetch) {
			if p.WantBinding(wanted.Key); d.ID.Given {
				p.WantBindingOf(n.ID, id)
			}
		}, func(tx Tx) error {
			return receipt.Once(ctx, tx, &b, func() (err error) {
				b, created, err = n.bind(tx, caller, wanted, orGet)
				return err
			})
		})
		return b.ID == id, err
	}
	if d.ID.Given {
		_, err = write(d.ID.Value)
	} else {
		err = s.IDs.Spend(ctx, n.sequence(), write)
	}
	return b, created, err
}

// open checks a draft, and returns its namespace, settled.
func (s *Service) open(ctx context.Context, caller access.Caller, d *Draft) (*Namespace, error) {
	if err := cmp.Or(admitWriter(caller, "namespace", d.Namespace), CheckType("type", d.Type), checkID(d.ID.Or(1))); err != nil {
		return nil, err
	}
	n, err := s.namespace(ctx, d.Namespace)
	if err == nil {
		err = n.checkForeign(d.Name)
	}
	if err != nil || n.IDs != Unsettled {
		return n, err
	}
	source := Generated
	if d.ID.Given {
		source = Callers
	}
	if n, err = s.settle(ctx, caller, d.Namespace, source); err != nil {
		return nil, err
	}
	// Someone may have made it meanwhile, with another folding.
	return n, n.checkForeign(d.Name)
}

func (n *Namespace) checkSource(given bool) error {
	switch {
	case given && n.IDs == Generated:
		return fault.New(fault.Invalid, "mixed_ids", fmt.Sprintf("the namespace %q generates its IDs, so leave id out", n.Name)).On("id")
	case !given && n.IDs == Callers:
		return fault.New(fault.Invalid, "mixed_ids", fmt.Sprintf("the namespace %q takes its callers' IDs, so give an id", n.Name)).On("id")
	}
	return nil
}

func (n *Namespace) bind(tx Tx, caller access.Caller, b Binding, orGet bool) (_ Binding, created bool, err error) {
	if holder, taken := tx.Binding(b.Key); taken && orGet {
		return holder, false, nil
	} else if taken {
		return Binding{}, false, errTaken(b.Text())
	}
	if n.IDs == Callers {
		if earlier, used := tx.BindingOf(n.ID, b.ID); used && earlier.ReleasedAt.IsZero() {
			return Binding{}, false, fault.New(fault.Conflict, "id_taken", fmt.Sprintf("the ID %d has a name already", b.ID)).On("id")
		} else if used {
			return Binding{}, false, fault.New(fault.Conflict, "id_released",
				fmt.Sprintf("the ID %d was released, and is never used again", b.ID)).On("id")
		}
	}
	b.CreatedAt = stamp.Now()
	tx.AddBinding(b)
	tx.Record(n.change(change.NameClaimed, caller, b.ID, b.Label()))
	return b, true, nil
}

func (n *Namespace) change(kind change.Kind, caller access.Caller, id int64, labels ...string) change.Change {
	return change.Change{Kind: kind, ID: id, NamespaceID: n.ID, Actor: caller.AccountID, Names: labels}
}

func checkID(id int64) error {
	if id < 0 || id > sequence.MaxID {
		return fault.Field("id", fmt.Sprintf("id must be from 0 to %d, not %d", int64(sequence.MaxID), id))
	}
	return nil
}

func errTaken(written string) error {
	return fault.New(fault.Conflict, "name_taken", fmt.Sprintf("the name %q is taken", text.Excerpt(written))).On("name")
}
