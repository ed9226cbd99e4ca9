package click

import (
	"context"
	"time"

	"github.com/jaunt/jaunt/internal/rarely"
)

// keepRoom stops a publisher that is down from filling the journal, which would cost the warehouse its clicks. Once
// the journal is half full, the oldest segments that wait for the publisher alone are given up.
func (p *Pipeline) keepRoom(ctx context.Context) {
	grown := p.journal.Listen()
	var warning rarely.Gate
	for {
		select {
		case <-ctx.Done():
			return
		case <-grown:
		case <-p.outlet.saved:
		}
		surplus := p.journal.Surplus(p.options.MaxJournalBytes/2, p.savedTo())
		if surplus == 0 {
			continue
		}
		err := p.outlet.skipTo(surplus)
		if err == nil {
			err = p.journal.Release(surplus)
		}
		if err != nil && warning.Open(time.Now(), complainEvery) {
			p.options.Log.Error("cannot make room in the journal", "error", err)
		}
	}
}

// skipTo reads the clicks that it passes over, only to count them.
func (o *outlet) skipTo(goal uint64) (err error) {
	o.moving.Lock()
	defer o.moving.Unlock()
	var clicks int64
	position := o.position.Load()
	if position >= goal {
		return nil
	}
	for position < goal {
		if position, err = o.reader.Read(position, goal, func(uint64, []byte) { clicks++ }); err != nil {
			return err
		}
	}
	total := o.skipped.Add(clicks)
	o.moveTo(goal, clicks)
	if clicks > 0 && o.skipWarning.Open(time.Now(), complainEvery) {
		o.log.Error("the journal is half full, so its oldest clicks will not be published; the statistics have them", "skipped", total)
	}
	return nil
}
