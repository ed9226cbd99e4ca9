package webhook

import (
	"context"
	"sync"
	"time"

	"github.com/jaunt/jaunt/internal/pause"
)

// dispatcher gives webhooks their turns. Those whose last call hung have a lane of their own, where they hold up
// only each other.
type dispatcher struct {
	service       *Service
	main, stalled *lane
	// stalledAt has the version at which a webhook stalled, so that an edit gives it a fresh start.
	stalledAt map[int64]int64
	ended     chan ending
	workers   sync.WaitGroup
}

type ending struct {
	applicant
	stalled bool
}

func newDispatcher(s *Service) *dispatcher {
	return &dispatcher{
		service: s, main: newLane(mainWidth), stalled: newLane(stalledWidth),
		stalledAt: map[int64]int64{}, ended: make(chan ending, mainWidth+stalledWidth),
	}
}

// dispatch looks at every webhook that is due, since any number of dead ones may have been due for longer.
func (d *dispatcher) dispatch(ctx context.Context) error {
	began := time.Now()
	due, err := d.service.Store.DueWebhooks(ctx, began)
	var sound, stalled []applicant
	for _, id := range due {
		a := applicant{id: id, interest: d.service.roster.of(id)}
		switch version, found := d.stalledAt[id]; {
		case d.main.holds(id) || d.stalled.holds(id):
		case found && version == a.Version:
			stalled = append(stalled, a)
		default:
			sound = append(sound, a)
		}
	}
	now, start := time.Now(), func(a applicant) context.CancelFunc { return d.start(ctx, a) }
	d.main.makeRoom(d.main.admit(sound, now, start), now)
	d.stalled.admit(stalled, now, start)
	if len(due) > mainWidth {
		// Going through a long list again after every turn would take a whole core.
		pause.For(ctx, min(3*time.Since(began), pollEvery))
	}
	return err
}

func (d *dispatcher) start(ctx context.Context, a applicant) context.CancelFunc {
	wanted, cut := context.WithCancel(ctx)
	d.workers.Go(func() {
		defer cut()
		stalled, err := d.service.serve(ctx, a.id, wanted.Done())
		if err != nil {
			d.service.warn(ctx, "cannot work through a webhook's queue", err)
			pause.For(ctx, pollEvery)
		}
		d.ended <- ending{a, stalled}
	})
	return cut
}

func (d *dispatcher) release(e ending) {
	delete(d.main.places, e.id)
	delete(d.stalled.places, e.id)
	if delete(d.stalledAt, e.id); e.stalled {
		d.stalledAt[e.id] = e.Version
	}
}
