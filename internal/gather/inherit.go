package gather

import (
	"context"
	"errors"
	"time"

	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/exchange"
	"github.com/jaunt/jaunt/internal/pause"
	"github.com/jaunt/jaunt/internal/region"
)

const (
	// maxInherited bounds the one answer and the one transaction in which totals move.
	maxInherited = 250_000
	inheritTries = 4
	// inheritedMark says that the one chance to inherit has passed.
	inheritedMark = "inherited"
)

type totals struct {
	Positions map[string]uint64 `json:"positions"`
	// Each of Counts is a link's ID, its clicks, its bots, and the microsecond of its last click.
	Counts [][4]int64 `json:"counts"`
}

var readTotals = &exchange.Method[int, totals]{Name: "click-totals", Within: 30 * time.Second}

func (g *Gatherer) serveTotals() {
	readTotals.Serve(g.Exchange, func(ctx context.Context, _ region.ID, limit int) (totals, error) {
		positions, counts, err := g.Store.Totals(ctx, min(limit, maxInherited))
		t := totals{positions, make([][4]int64, len(counts))}
		for i, c := range counts {
			if t.Counts[i] = [4]int64{c.LinkID, c.Clicks, c.Bots}; !c.LastAt.IsZero() {
				t.Counts[i][3] = c.LastAt.UnixMicro()
			}
		}
		return t, err
	})
}

// Inherit gives a region that has just joined the counts of the lowest other one, and the streams go on from their
// positions. It must come before Run and the first visitor, whose click could otherwise be among them.
// during surrounds the wait for that region.
func (g *Gatherer) Inherit(ctx context.Context, during func(wait func() error) error) error {
	marks, err := g.Store.GatherMarks(ctx, inheritedMark)
	if err != nil || marks[inheritedMark] != 0 {
		return err
	}
	if g.Others {
		err = during(func() (err error) {
			for range inheritTries {
				if err = g.inherit(ctx); err == nil || !pause.For(ctx, retryEvery) {
					break
				}
			}
			return err
		})
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return errors.Join(err, g.Store.AddGathered(ctx, nil, map[string]int64{inheritedMark: 1}))
}

func (g *Gatherer) inherit(ctx context.Context) error {
	roster, err := g.Exchange.Store.Roster(ctx)
	others := roster.Others(g.here)
	if err != nil || len(others) == 0 {
		return err
	}
	// The totals heed the erasures so far, and repeating those would count again from a warehouse that lacks the clicks.
	if err := g.hearErasures(ctx, others[0]); err != nil {
		return err
	}
	erased, err := g.Store.AddClickErasures(ctx, nil)
	if err != nil {
		return err
	}
	t, err := readTotals.Call(ctx, g.Exchange, others[0], maxInherited)
	if err != nil {
		return err
	}
	counts := make([]click.Count, len(t.Counts))
	for i, c := range t.Counts {
		if counts[i] = (click.Count{LinkID: c[0], Clicks: c[1], Bots: c[2]}); c[3] != 0 {
			counts[i].LastAt = time.UnixMicro(c[3]).UTC()
		}
	}
	if len(counts) == maxInherited {
		g.Log.Warn("this region gets the earlier counts of only the most clicked links", "links", maxInherited)
	}
	return g.Store.InheritTotals(ctx, t.Positions, counts, map[string]int64{recountedMark: erased})
}
