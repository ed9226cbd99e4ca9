package webhook

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"
)

const (
	// A node calls so many receivers at once, and beside them so many of those that have stalled.
	mainWidth, stalledWidth = 512, 256
	// An owner who has this many turns gets no more from the last quarter of a lane.
	fairShare = 4
	// A turn that has lasted this long has spent at least half of it on one call.
	overdueAfter = 2 * turnFor
)

// applicant is a webhook that is due.
type applicant struct {
	id int64
	interest
	// ahead counts its owner's turns that run, or come before it.
	ahead int
}

type place struct {
	applicant
	since time.Time
	cut   context.CancelFunc
}

// lane bounds the turns that run at once, and shares them out among the webhooks' owners.
type lane struct {
	width  int
	places map[int64]place
}

func newLane(width int) *lane { return &lane{width: width, places: map[int64]place{}} }

func (l *lane) holds(id int64) bool {
	_, found := l.places[id]
	return found
}

func (l *lane) turnsByOwner() map[int64]int {
	turns := map[int64]int{}
	for _, p := range l.places {
		turns[p.Owner]++
	}
	return turns
}

// admit starts the turns that there is room for, and returns the rest, the most deserving first.
func (l *lane) admit(due []applicant, now time.Time, start func(applicant) context.CancelFunc) (waiting []applicant) {
	turns := l.turnsByOwner()
	for i := range due {
		due[i].ahead = turns[due[i].Owner]
		turns[due[i].Owner]++
	}
	slices.SortStableFunc(due, func(a, b applicant) int { return cmp.Compare(a.ahead, b.ahead) })
	for i, a := range due {
		if len(l.places) == l.width || a.ahead >= fairShare && len(l.places) >= l.width*3/4 {
			return due[i:]
		}
		l.places[a.id] = place{applicant: a, since: now, cut: start(a)}
	}
	return nil
}

// makeRoom cuts off an overdue turn for each that waits, though never for an owner who has more turns.
func (l *lane) makeRoom(waiting []applicant, now time.Time) {
	if len(waiting) == 0 {
		return
	}
	turns := l.turnsByOwner()
	overdue := slices.DeleteFunc(slices.Collect(maps.Values(l.places)), func(p place) bool { return now.Sub(p.since) < overdueAfter })
	// The order is total, so that asking again picks the turns that are already ending.
	slices.SortFunc(overdue, func(a, b place) int {
		return cmp.Or(cmp.Compare(turns[b.Owner], turns[a.Owner]), a.since.Compare(b.since), cmp.Compare(a.id, b.id))
	})
	for i := range min(len(waiting), len(overdue)) {
		if turns[overdue[i].Owner] >= turns[waiting[i].Owner] {
			overdue[i].cut()
		}
	}
}
