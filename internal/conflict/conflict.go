// Package conflict shows owners what a region granted them and had to take back.
package conflict

import (
	"context"
	"fmt"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/page"
	"github.com/jaunt/jaunt/internal/region"
	"github.com/jaunt/jaunt/internal/stamp"
)

// Position is a conflict's place in a list. The zero Position is before the newest.
type Position struct {
	CreatedAt int64 `json:"at"`
	ID        int64 `json:"id"`
}

// Filter selects the conflicts of a space, of an account or of either. With neither it selects all.
type Filter struct {
	SpaceID, AccountID int64
	WithDismissed      bool
}

type Store interface {
	// WriteConflicts runs apply in a durable transaction, perhaps more than once.
	WriteConflicts(ctx context.Context, apply func(Tx) error) error
	Conflict(ctx context.Context, id int64) (region.Conflict, bool, error)
	// ConflictsBefore returns the newest first.
	ConflictsBefore(ctx context.Context, f Filter, before Position, limit int) ([]region.Conflict, error)
	// NamespaceName is empty if there is none with the ID.
	NamespaceName(ctx context.Context, id int64) (string, error)
}

type Tx interface {
	change.Log
	Conflict(id int64) (region.Conflict, bool)
	PutConflict(region.Conflict)
}

type Service struct {
	Store Store
	Guard access.Guard
	// Host is empty for a domain that is gone.
	Host func(domainID int64) string
}

// View is a conflict with the names of its domain and its namespace, if it has them.
type View struct {
	region.Conflict
	Domain, Namespace string
}

// Query selects conflicts. Without a space or an account it selects all for an administrator, and otherwise those of
// the key's space and its account.
type Query struct {
	Space         access.SpaceRef
	AccountID     int64
	WithDismissed bool
	Page          page.Request
}

func (s *Service) filter(ctx context.Context, caller access.Caller, q *Query) (f Filter, err error) {
	f = Filter{AccountID: q.AccountID, WithDismissed: q.WithDismissed}
	named := q.Space != access.SpaceRef{}
	switch {
	case named && q.AccountID != 0:
		err = fault.Field("account", "give either space or account")
	case q.AccountID != 0:
		if !caller.Is(q.AccountID) {
			err = caller.RequireAdmin("list the conflicts of another account")
		}
	case !named && caller.Admin:
	case !named && caller.Kind == access.AccountKey:
		if f.AccountID = caller.AccountID; caller.SpaceID != 0 {
			// An account that has left its key's space still has conflicts of its own.
			if f.SpaceID, err = s.Guard.Enter(ctx, caller, q.Space, access.Viewer); fault.Is(err, fault.NotFound) {
				err = nil
			}
		}
	default:
		f.SpaceID, err = s.Guard.Enter(ctx, caller, q.Space, access.Viewer)
	}
	return f, err
}

// List gives the newest first.
func (s *Service) List(ctx context.Context, caller access.Caller, q Query) (page.Of[View], error) {
	f, err := s.filter(ctx, caller, &q)
	if err != nil {
		return page.Of[View]{}, err
	}
	found, err := page.Filtered(q.Page,
		func(before Position, limit int) ([]region.Conflict, error) {
			return s.Store.ConflictsBefore(ctx, f, before, limit)
		},
		func(c *region.Conflict) (Position, bool) { return Position{c.CreatedAt.UnixMicro(), c.ID}, true })
	if err != nil {
		return page.Of[View]{}, err
	}
	views, err := s.views(ctx, found.Items)
	return page.Of[View]{Items: views, Next: found.Next}, err
}

func (s *Service) views(ctx context.Context, conflicts []region.Conflict) (_ []View, err error) {
	views, namespaces := make([]View, len(conflicts)), map[int64]string{0: ""}
	for i, c := range conflicts {
		if _, known := namespaces[c.NamespaceID]; !known {
			if namespaces[c.NamespaceID], err = s.Store.NamespaceName(ctx, c.NamespaceID); err != nil {
				return nil, err
			}
		}
		views[i] = View{Conflict: c, Namespace: namespaces[c.NamespaceID]}
		if c.Contest == region.OverCode || c.Contest == region.OverDomain {
			views[i].Domain = s.Host(c.DomainID)
		}
	}
	return views, nil
}

// Describe is for webhooks, which have been admitted already. It gives nil for a conflict that has been erased.
func (s *Service) Describe(ctx context.Context, id int64) (*View, error) {
	c, found, err := s.Store.Conflict(ctx, id)
	if err != nil || !found {
		return nil, err
	}
	views, err := s.views(ctx, []region.Conflict{c})
	if err != nil {
		return nil, err
	}
	return &views[0], nil
}

func notFound(id int64) error {
	return fault.New(fault.NotFound, "conflict_not_found", fmt.Sprintf("there is no conflict %d", id))
}

func (s *Service) admitDismissal(ctx context.Context, caller access.Caller, c *region.Conflict) error {
	switch {
	case caller.Admin, c.AccountID != 0 && caller.Is(c.AccountID):
		return nil
	case c.SpaceID == 0, caller.Kind == access.ServiceKey:
		return notFound(c.ID)
	}
	_, err := s.Guard.Enter(ctx, caller, access.SpaceRef{ID: c.SpaceID}, access.Editor)
	if fault.Is(err, fault.NotFound) {
		return notFound(c.ID)
	}
	return err
}

// Dismiss takes a conflict off everyone's list. It may be repeated.
func (s *Service) Dismiss(ctx context.Context, caller access.Caller, id int64) (View, error) {
	view, err := s.Describe(ctx, id)
	if err != nil {
		return View{}, err
	} else if view == nil {
		return View{}, notFound(id)
	}
	if err := s.admitDismissal(ctx, caller, &view.Conflict); err != nil {
		return View{}, err
	}
	err = s.Store.WriteConflicts(ctx, func(tx Tx) error {
		c, found := tx.Conflict(id)
		if !found {
			return notFound(id)
		}
		if c.DismissedAt.IsZero() {
			c.DismissedAt = stamp.Now()
			tx.PutConflict(c)
			tx.Record(change.Change{
				Kind: change.ConflictDismissed, ID: id, SpaceID: c.SpaceID, AccountID: c.AccountID, Actor: caller.AccountID,
			})
		}
		view.Conflict = c
		return nil
	})
	return *view, err
}
