package warehouse

import (
	"testing"

	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/fault"
)

func TestAWatcherThatNeverReadsHoldsUpNothing(t *testing.T) {
	r := newRig(t)
	r.start()
	slow, err := r.Watch(click.Filter{SpaceID: 1}, click.Everyone)
	must(t, err)
	r.record(5000)
	r.flush()
	r.expectStored()
	if clicks, missed := slow.Take(); len(clicks) != 4096 || missed != 5000-4096 {
		t.Errorf("got %d clicks and missed %d", len(clicks), missed)
	}

	for range 31 {
		_, err = r.Watch(click.Filter{SpaceID: 1}, click.People)
		must(t, err)
	}
	if _, err = r.Watch(click.Filter{SpaceID: 1}, click.People); !fault.Is(err, fault.Unavailable) {
		t.Errorf("one watcher too many got %v", err)
	}
	slow.Close()
	_, err = r.Watch(click.Filter{SpaceID: 1}, click.People)
	must(t, err)
}
