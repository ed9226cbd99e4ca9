package housekeeping_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/housekeeping"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/store"
	"github.com/jaunt/jaunt/internal/store/storetest"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

func TestMain(m *testing.M) { servers.Main(m) }

const day = 24 * time.Hour

var now = time.Now().Truncate(time.Second)

func ago(days time.Duration) time.Time { return now.Add(-days * day) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// storeOld numbers the links from 1, and makes them a year old.
func storeOld(t *testing.T, s *store.Store, links []link.Link) {
	t.Helper()
	must(0, s.WriteLinks(t.Context(), func(link.Prefetch) {}, func(tx link.Tx) error {
		for i, l := range links {
			l.ID, l.SpaceID, l.URL, l.CreatedAt = int64(i+1), 1, "https://example.com/", ago(365)
			tx.AddLink(l, l.Digest())
		}
		return nil
	}))
}

func hotCodes(t *testing.T, s *store.Store) (codes []string) {
	for _, l := range must(s.HotLinksAfter(t.Context(), 0, 5000)) {
		codes = append(codes, l.Code)
	}
	return codes
}

func TestEachPeriodMovesItsOwnLinks(t *testing.T) {
	for policy, want := range map[housekeeping.Policy]string{
		{Expired: 30 * day}:                 "[clicked idle edited just-expired scheduled deleted]",
		{Idle: 90 * day}:                    "[clicked edited expired just-expired scheduled deleted]",
		{Expired: 30 * day, Idle: 90 * day}: "[clicked edited just-expired scheduled deleted]",
	} {
		s := storetest.At(t, "").Open(t)
		storeOld(t, s, []link.Link{
			{Code: "clicked"}, {Code: "idle"}, {Code: "edited", UpdatedAt: ago(89)},
			{Code: "expired", UpdatedAt: ago(40), ExpiresAt: ago(30)}, {Code: "just-expired", UpdatedAt: ago(40), ExpiresAt: ago(29)},
			{Code: "scheduled", Details: link.Details{Behaviour: &link.Behaviour{StartsAt: now.Add(day)}}},
			{Code: "deleted", ExpiresAt: ago(200), DeletedAt: ago(200)},
		})
		must(0, s.AddCounts(t.Context(), "j", 1, []click.Count{{LinkID: 1, Clicks: 1, LastAt: ago(89)}, {LinkID: 2, Clicks: 1, LastAt: ago(90)}}))
		_, _, err := (&housekeeping.Mover{Store: s, Policy: policy}).Step(t.Context(), now)
		equal(t, fmt.Sprint("hot with ", policy), fmt.Sprint(hotCodes(t, must(s, err))), want)
	}
}

func TestARoundGoesOnWhereItWasAndThenRests(t *testing.T) {
	db := storetest.At(t, "")
	s, links := db.Open(t), make([]link.Link, 1400)
	for i := range 300 {
		links[i].ExpiresAt = ago(50)
	}
	links[1399].ExpiresAt = ago(29)
	storeOld(t, s, links)
	for _, step := range []struct {
		at   time.Time
		want string
	}{
		{now, "256 moved, after 256"}, {now, "44 moved, after 1280"}, {now, "0 moved, finished"},
		{now.Add(day - time.Second), "0 moved, finished"},
		{now.Add(day), "0 moved, after 1324"}, {now.Add(day), "1 moved, finished"},
		{ago(1), "0 moved, after 1324"},
	} {
		must(0, s.Close())
		s = db.Open(t)
		moved, round, err := (&housekeeping.Mover{Store: s, Policy: housekeeping.Policy{Expired: 30 * day}}).Step(t.Context(), step.at)
		got := fmt.Sprint(must(moved, err), " moved, after ", round.AfterID)
		if round.Finished {
			got = fmt.Sprint(moved, " moved, finished")
		}
		equal(t, fmt.Sprint("a step after ", step.at.Sub(now)), got, step.want)
	}
}
