package name

import (
	"context"
	"sync"

	"github.com/jaunt/jaunt/internal/change"
)

// settledNamespaces holds, by name, those that nothing but another region can change any more.
type settledNamespaces struct {
	byName sync.Map
	// drops keeps a namespace out that was read before a change.
	mu    sync.Mutex
	drops int64
}

func (s *settledNamespaces) find(name string, read func() (Namespace, bool, error)) (*Namespace, bool, error) {
	if known, found := s.byName.Load(name); found {
		return known.(*Namespace), true, nil
	}
	s.mu.Lock()
	drops := s.drops
	s.mu.Unlock()
	n, found, err := read()
	s.mu.Lock()
	defer s.mu.Unlock()
	if found && n.IDs != Unsettled && drops == s.drops {
		s.byName.Store(name, &n)
	}
	return &n, found, err
}

func (s *settledNamespaces) drop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.drops++
	s.byName.Clear()
}

// Changed makes the service a subscriber of the feed.
func (s *Service) Changed(changes []change.Change) {
	for i := range changes {
		if changes[i].Kind == change.NamespaceMerged {
			s.settled.drop()
		}
	}
}

func (s *Service) Lost(context.Context) error {
	s.settled.drop()
	return nil
}
