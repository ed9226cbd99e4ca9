package miss

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/page"
	"github.com/jaunt/jaunt/internal/stamp"
)

type Service struct {
	Store   Store
	Guard   access.Guard
	Domains *domain.Directory
	Tally   *Tally

	// writing gives each write a transaction without another of this service, whose rows it would not see.
	writing sync.Mutex
	// unsaved is what the store could not take, by domain.
	unsaved map[int64]byPath
}

type position struct {
	Count int64  `json:"count"`
	Path  string `json:"path"`
}

// List gives a domain's misses, the most frequent first. Those of other nodes show once they have saved them.
func (s *Service) List(ctx context.Context, caller access.Caller, host string, request page.Request) (found page.Of[Miss], err error) {
	domainID, err := s.enter(ctx, caller, host, access.Viewer)
	if err != nil {
		return found, err
	}
	var after position
	limit, err := page.Open(request, &after)
	if err != nil {
		return found, err
	}
	if request.Cursor == "" {
		// If nothing can be saved now, a list that is a little old beats none.
		_ = s.Save(ctx)
	}
	if found.Items, err = s.Store.Misses(ctx, domainID); err != nil {
		return found, err
	}
	if request.Cursor != "" {
		shown := Miss{Count: after.Count, Path: after.Path}
		found.Items = slices.DeleteFunc(found.Items, func(m Miss) bool { return mostFrequentFirst(m, shown) <= 0 })
	}
	if slices.SortFunc(found.Items, mostFrequentFirst); len(found.Items) > limit {
		last := found.Items[limit-1]
		found.Items, found.Next = found.Items[:limit], page.Cursor(position{last.Count, last.Path})
	}
	return found, nil
}

// Clear forgets a domain's misses, also those that any node has yet to save.
func (s *Service) Clear(ctx context.Context, caller access.Caller, host string) error {
	domainID, err := s.enter(ctx, caller, host, access.Editor)
	if err != nil {
		return err
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	now := stamp.Now()
	s.gather()
	err = s.Store.WriteMisses(ctx, func(tx Tx) error {
		tx.ClearMisses(domainID, now)
		return nil
	})
	if err == nil {
		delete(s.unsaved, domainID)
	}
	return err
}

func (s *Service) enter(ctx context.Context, caller access.Caller, host string, need access.Role) (domainID int64, err error) {
	home, err := s.Domains.Named(host)
	if err != nil {
		return 0, err
	}
	owner := home.Holder()
	if owner == 0 || caller.Admin {
		return home.ID, caller.RequireAdmin("see or clear the misses of a domain that all spaces share")
	}
	if _, err = s.Guard.Enter(ctx, caller, access.SpaceRef{ID: owner}, need); fault.Is(err, fault.NotFound) {
		err = fault.New(fault.NotFound, "domain_not_found", fmt.Sprintf("no space of this key has the domain %s", home.Host)).On("domain")
	}
	return home.ID, err
}
