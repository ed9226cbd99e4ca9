package integration_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/cache"
	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/miss"
	"github.com/jaunt/jaunt/internal/page"
	"github.com/jaunt/jaunt/internal/store"
	"github.com/jaunt/jaunt/internal/store/storetest"
)

var admin = access.Caller{Admin: true}

// watchedStore counts writes, and refuses them during an outage.
type watchedStore struct {
	*store.Store
	writes int
	outage error
}

func (w *watchedStore) WriteMisses(ctx context.Context, apply func(miss.Tx) error) error {
	if w.writes++; w.outage != nil {
		return w.outage
	}
	return w.Store.WriteMisses(ctx, apply)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, db *storetest.Database) (*miss.Service, *watchedStore) {
	records := &watchedStore{Store: db.Open(t)}
	domains, err := domain.NewDirectory(records, cache.NewStandings(records), "https://go.example.com", false)
	check(t, err)
	return &miss.Service{Store: records, Domains: domains, Tally: &miss.Tally{}}, records
}

func counts(t *testing.T, s *miss.Service) map[string]int64 {
	t.Helper()
	found, err := s.List(t.Context(), admin, "", page.Request{Limit: page.MaxItems})
	if check(t, err); found.Next != "" {
		t.Fatal("there are more than 1,000 rows")
	}
	counts := map[string]int64{}
	for _, m := range found.Items {
		counts[m.Path] = m.Count
	}
	return counts
}

func note(s *miss.Service, path string, times int) {
	for range times {
		s.Tally.Note(domain.DefaultID, []byte(path), nil, time.Now())
	}
}

func TestAFloodLeavesTheFrequentPathsAndRoomForNewOnes(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db *storetest.Database) {
		s, _ := open(t, db)
		note(s, "before", 5)
		s.Tally.Note(domain.DefaultID, []byte("forgotten"), nil, time.Now().AddDate(0, 0, -91))
		if got := counts(t, s); len(got) != 1 {
			t.Errorf("got %v", got)
		}
		for i := range 1000 {
			note(s, fmt.Sprint("twice", i), 2)
		}
		check(t, s.Save(t.Context()))
		for i := range 100_000 {
			if note(s, fmt.Sprint("once", i), 1); i%100 == 0 {
				note(s, "during", 1)
			}
		}
		check(t, s.Save(t.Context()))
		note(s, "after", 1)
		got := counts(t, s)
		if len(got) != 1000 || got["/before"] != 5 || got["/during"] < 990 || got["/during"] > 1000 || got["/after"] != 1 {
			t.Errorf("of %d rows, got %d before, %d during and %d after", len(got), got["/before"], got["/during"], got["/after"])
		}
	})
}

func TestAnOutageLosesNothingAndIdlenessWritesNothing(t *testing.T) {
	s, records := open(t, storetest.At(t, ""))
	records.outage = errors.New("down")
	for range 3 {
		if note(s, "a", 1); s.Save(t.Context()) == nil {
			t.Error("the outage went unreported")
		}
	}
	records.outage = nil
	if got := counts(t, s); got["/a"] != 3 {
		t.Errorf("got %v", got)
	}
	before := records.writes
	if check(t, s.Save(t.Context())); records.writes != before {
		t.Error("an idle save wrote")
	}
}

func TestNodesAddUpAndClearTogether(t *testing.T) {
	storetest.RunShared(t, func(t *testing.T, db *storetest.Database) {
		first, _ := open(t, db)
		second, _ := open(t, db)
		var nodes sync.WaitGroup
		for _, s := range []*miss.Service{first, second} {
			nodes.Go(func() {
				for range 10 {
					note(s, "a", 1)
					if err := s.Save(t.Context()); err != nil {
						t.Error(err)
					}
				}
			})
		}
		nodes.Wait()
		if got := counts(t, first); got["/a"] != 20 {
			t.Errorf("got %v", got)
		}
		note(second, "unsaved", 1)
		check(t, first.Clear(t.Context(), admin, ""))
		if got := counts(t, second); len(got) > 0 {
			t.Errorf("after clearing, got %v", got)
		}
	})
}
