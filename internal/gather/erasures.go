package gather

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/exchange"
	"github.com/jaunt/jaunt/internal/pause"
	"github.com/jaunt/jaunt/internal/region"
)

const (
	askEvery       = 2 * time.Second
	erasuresAtOnce = 1000
	// recountedMark is the position of the last erasure for which any node has set this region's counter.
	recountedMark = "recounted"
)

// readErasures takes a position. Erasures are asked for and not streamed, so that no absence is too long for them.
var readErasures = &exchange.Method[int64, []click.Erasure]{Name: "click-erasures", Within: 10 * time.Second}

func (g *Gatherer) serveErasures() {
	readErasures.Serve(g.Exchange, func(ctx context.Context, _ region.ID, after int64) ([]click.Erasure, error) {
		return g.Store.ClickErasuresAfter(ctx, after, erasuresAtOnce)
	})
}

// Announce has all other warehouses erase what this node's has erased.
func (g *Gatherer) Announce(ctx context.Context, linkID int64, before time.Time) error {
	warehouse, err := g.identity(ctx)
	if err != nil {
		return err
	}
	_, err = g.Store.AddClickErasures(ctx, []click.Erasure{{LinkID: linkID, Before: before, Region: g.here, Warehouse: warehouse}})
	return err
}

func (g *Gatherer) keepHearingErasures(ctx context.Context, of region.ID) {
	const job = "hear the erasures of"
	for again := true; again; again = pause.For(ctx, askEvery) {
		g.note(ctx, &g.state.hearing[of], job, of, g.hearErasures(ctx, of))
	}
	g.note(ctx, &g.state.hearing[of], job, of, nil)
}

func (g *Gatherer) hearErasures(ctx context.Context, of region.ID) error {
	heard := fmt.Sprint("erasures/", of)
	marks, err := g.Store.GatherMarks(ctx, heard)
	for more := true; more && err == nil; {
		var erasures []click.Erasure
		if erasures, err = readErasures.Call(ctx, g.Exchange, of, marks[heard]); err != nil || len(erasures) == 0 {
			break
		}
		marks[heard], more = erasures[len(erasures)-1].Position, len(erasures) == erasuresAtOnce
		if _, err = g.Store.AddClickErasures(ctx, erasures); err == nil {
			err = g.Store.AddGathered(ctx, nil, marks)
		}
	}
	return err
}

func (g *Gatherer) keepTidy(ctx context.Context) {
	const job = "erase and rank the clicks in"
	for again := true; again; again = pause.For(ctx, askEvery) {
		g.note(ctx, &g.state.tidying, job, g.here, errors.Join(g.repeatErasures(ctx), g.Store.RankEarlyCounts(ctx)))
	}
	g.note(ctx, &g.state.tidying, job, g.here, nil)
}

// repeatErasures carries out those that this region has heard of, and this node's warehouse has not.
func (g *Gatherer) repeatErasures(ctx context.Context) error {
	done := g.prefix + "erased"
	marks, err := g.Store.GatherMarks(ctx, done, recountedMark)
	if err != nil {
		return err
	}
	if _, known := marks[done]; !known {
		// A new warehouse has none of the clicks that were erased before, and may have later imports.
		return g.Store.AddGathered(ctx, nil, map[string]int64{done: marks[recountedMark]})
	}
	erasures, err := g.Store.ClickErasuresAfter(ctx, marks[done], erasuresAtOnce)
	if err != nil || len(erasures) == 0 {
		return err
	}
	ours, err := g.identity(ctx)
	if err != nil {
		return err
	}
	for _, e := range erasures {
		reached, first := map[string]int64{done: e.Position}, e.Position > marks[recountedMark]
		if first {
			reached[recountedMark] = e.Position
		}
		if e.Region != g.here || e.Warehouse != ours {
			if err := g.Erase(ctx, e, e.Warehouse == ours, first && e.Region != g.here); err != nil {
				return err
			}
		}
		if err := g.Store.AddGathered(ctx, nil, reached); err != nil {
			return err
		}
	}
	return nil
}
