package name

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/page"
	"github.com/jaunt/jaunt/internal/receipt"
	"github.com/jaunt/jaunt/internal/region"
	"github.com/jaunt/jaunt/internal/sequence"
	"github.com/jaunt/jaunt/internal/stamp"
)

// FirstNamespaceID leaves room for Jaunt's own namespaces.
const FirstNamespaceID = 100

const idStep = 100

// IDSource says who picks a namespace's IDs. Its first claim settles that for good.
type IDSource string

const (
	Unsettled IDSource = ""
	Callers   IDSource = "caller"
	Generated IDSource = "generated"
)

type Namespace struct {
	ID        int64
	Name      string
	Folding   Folding
	IDs       IDSource
	CreatedAt time.Time
}

// Jaunt's own namespaces have no record.
var (
	Handles   = &Namespace{ID: 1, Name: access.OwnPrefix + "handles", Folding: Handle, IDs: Callers}
	Usernames = &Namespace{ID: 2, Name: access.OwnPrefix + "usernames", Folding: Handle, IDs: Callers}
)

func (n *Namespace) sequence() string {
	return access.OwnPrefix + "names." + strconv.FormatInt(n.ID, 10)
}

// admitNamespace returns the folding that a new namespace gets.
func admitNamespace(caller access.Caller, name string, folding Folding) (Folding, error) {
	if err := admitWriter(caller, "name", name); err != nil {
		return "", err
	}
	if folding = cmp.Or(folding, Exact); folding != Exact && folding != Handle {
		return "", errFolding(folding)
	}
	return folding, nil
}

func sharedID(name string, folding Folding) int64 {
	return region.DerivedID("namespace", name, string(folding))
}

// SharedID returns the ID that CreateNamespace gives among several regions, and whether the name is free.
func (s *Service) SharedID(ctx context.Context, caller access.Caller, name string, folding Folding) (id int64, free bool, err error) {
	if folding, err = admitNamespace(caller, name, folding); err != nil {
		return 0, false, err
	}
	_, taken, err := s.Store.Namespace(ctx, name)
	return sharedID(name, folding), !taken, err
}

func (s *Service) CreateNamespace(ctx context.Context, caller access.Caller, name string, folding Folding) (created Namespace, err error) {
	if folding, err = admitNamespace(caller, name, folding); err != nil {
		return created, err
	}
	err = s.IDs.Spend(ctx, sequence.Namespaces, func(id int64) (bool, error) {
		err := s.Store.WriteNames(ctx, func(Prefetch) {}, func(tx Tx) error {
			return receipt.Once(ctx, tx, &created, func() error {
				if existing, taken := tx.Namespace(name); taken {
					return fault.New(fault.Conflict, "namespace_exists",
						fmt.Sprintf("the namespace %q exists, with %s folding", name, existing.Folding)).On("name")
				}
				created = addNamespace(tx, caller, Namespace{ID: id, Name: name, Folding: folding})
				return nil
			})
		})
		return created.ID == id, err
	})
	return created, err
}

func addNamespace(tx Tx, caller access.Caller, n Namespace) Namespace {
	if n.CreatedAt = stamp.Now(); tx.Seat() != 0 {
		// Another region may be making it too.
		n.ID = sharedID(n.Name, n.Folding)
	}
	tx.PutNamespace(n)
	tx.PutSequence(sequence.Sequence{Name: n.sequence(), Start: 1, Next: 1, Step: idStep, CreatedAt: n.CreatedAt})
	tx.Record(change.Change{Kind: change.NamespaceCreated, ID: n.ID, Actor: caller.AccountID, Names: []string{n.Name}})
	return n
}

// Namespaces lists, by name, those that the caller may write to.
func (s *Service) Namespaces(ctx context.Context, caller access.Caller, request page.Request) (page.Of[Namespace], error) {
	if !caller.Admin && len(caller.Scope.Namespaces) == 0 {
		return page.Of[Namespace]{}, access.Forbid("the key is not for namespaces")
	}
	return page.Filtered(request,
		func(after string, limit int) ([]Namespace, error) { return s.Store.Namespaces(ctx, after, limit) },
		func(n *Namespace) (string, bool) { return n.Name, admit(caller, "namespace", n.Name) == nil })
}

// namespace gives one that does not exist as it would be made by its first use, but without an ID.
func (s *Service) namespace(ctx context.Context, name string) (*Namespace, error) {
	switch name {
	case Handles.Name:
		return Handles, nil
	case Usernames.Name:
		return Usernames, nil
	}
	n, found, err := s.settled.find(name, func() (Namespace, bool, error) { return s.Store.Namespace(ctx, name) })
	if !found {
		return &Namespace{Name: name, Folding: Exact}, err
	}
	return n, nil
}

// settle makes the namespace if it must, and fixes the source of its IDs unless another claim has.
func (s *Service) settle(ctx context.Context, caller access.Caller, name string, source IDSource) (*Namespace, error) {
	var n Namespace
	err := s.IDs.Spend(ctx, sequence.Namespaces, func(id int64) (bool, error) {
		err := s.Store.WriteNames(ctx, func(Prefetch) {}, func(tx Tx) error {
			var found bool
			switch n, found = tx.Namespace(name); {
			case n.IDs != Unsettled:
			case hasReceipt(ctx, tx):
				// No claim has succeeded here, so the receipt is another request's, and this one will be refused.
				return receipt.Once(ctx, tx, new(Binding), nil)
			case !found:
				n = addNamespace(tx, caller, Namespace{ID: id, Name: name, Folding: Exact, IDs: source})
			default:
				n.IDs = source
				tx.PutNamespace(n)
				tx.Record(change.Change{Kind: change.NamespaceEdited, ID: n.ID, Actor: caller.AccountID, Names: []string{name}})
			}
			return nil
		})
		return n.ID == id, err
	})
	return &n, err
}

func hasReceipt(ctx context.Context, tx Tx) bool {
	id, found := receipt.ID(ctx)
	if found {
		_, found = tx.Receipt(id)
	}
	return found
}

func admit(caller access.Caller, field, namespace string) error {
	if err := access.CheckName(field, namespace); err != nil {
		return err
	}
	if !caller.Admin && !caller.Scope.Namespaces.Cover(namespace) {
		return access.Forbid(fmt.Sprintf("the key is not for the namespace %q", namespace))
	}
	return nil
}

func admitWriter(caller access.Caller, field, namespace string) error {
	if access.IsOwn(namespace) {
		return fault.New(fault.Forbidden, "reserved_namespace",
			"namespaces whose names start with "+access.OwnPrefix+" are Jaunt's own, and cannot be written to")
	}
	return admit(caller, field, namespace)
}
