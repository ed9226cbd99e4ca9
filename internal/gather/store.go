package gather

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/region"
)

// store writes the warehouse first, and then the counters together with the marks. Each of the two leaves out what it
// has, so after any failure the group is simply read again.
func (g *Gatherer) store(ctx context.Context, of region.ID, next group, passGaps bool) error {
	ctx, cancel := context.WithTimeout(ctx, writeWithin)
	defer cancel()
	journals, err := g.progressOf(ctx, next.parcels)
	if err != nil {
		return err
	}
	parcels, missing := join(next.parcels, journals)
	if missing > 0 && !passGaps {
		return errGap
	}
	marks := map[string]int64{g.streamMark(of): next.last}
	var counted []*click.Batch
	for _, p := range parcels {
		to, clicks := g.journalMarks(p.Journal)
		marks[to], marks[clicks] = int64(journals[p.Journal].to), int64(journals[p.Journal].clicks)
		// This region's nodes count their own.
		if of != g.here {
			counted = append(counted, &p.Batch)
		}
	}
	err = g.Pipeline.Gather(ctx, func() error {
		if err := g.dropErased(ctx, parcels); err != nil {
			return err
		}
		for _, p := range parcels {
			if err := g.appendParcel(ctx, of, p); err != nil {
				return fmt.Errorf("store clicks: %w", err)
			}
		}
		return g.Store.AddGathered(ctx, counted, marks)
	})
	if err != nil {
		return err
	}
	for _, p := range parcels {
		g.Pipeline.Show(&p.Batch)
		g.state.gathered.Add(int64(len(p.Rows)))
	}
	if missing > 0 {
		g.state.skipped.Add(missing)
		g.Log.Warn("some of a region's clicks are not in its stream, and will not be gathered", "region", of, "clicks", missing)
	}
	return nil
}

func (g *Gatherer) journalMarks(journal string) (to, clicks string) {
	return g.prefix + journal + "/to", g.prefix + journal + "/clicks"
}

func (g *Gatherer) progressOf(ctx context.Context, parcels []*parcel) (map[string]progress, error) {
	journals := map[string]progress{}
	for _, p := range parcels {
		if _, known := journals[p.Journal]; known {
			continue
		}
		to, clicks := g.journalMarks(p.Journal)
		marks, err := g.Store.GatherMarks(ctx, to, clicks)
		if err != nil {
			return nil, err
		}
		journals[p.Journal] = progress{uint64(marks[to]), uint64(marks[clicks])}
	}
	return journals, nil
}

// dropErased takes out the clicks that were erased while they were on their way.
func (g *Gatherer) dropErased(ctx context.Context, parcels []*parcel) error {
	spaces, links := map[int64]bool{}, map[int64]bool{}
	for _, p := range parcels {
		for i := range p.Rows {
			spaces[p.Rows[i].SpaceID], links[p.Rows[i].LinkID] = true, true
		}
	}
	deleted, err := g.Store.DeletedAmong(ctx, slices.Collect(maps.Keys(spaces)))
	if err != nil {
		return err
	}
	erased, err := g.Store.ClicksErasedBefore(ctx, slices.Collect(maps.Keys(links)))
	if err != nil || len(deleted)+len(erased) == 0 {
		return err
	}
	for _, p := range parcels {
		p.Rows = slices.DeleteFunc(p.Rows, func(r click.Row) bool {
			before, some := erased[r.LinkID]
			return deleted[r.SpaceID] || some && r.At < before.UnixMicro()
		})
		p.dropUnusedTexts()
	}
	return nil
}

// dropUnusedTexts is needed because DuckDB keeps every text of a batch, such as the referrers of erased clicks.
func (p *parcel) dropUnusedTexts() {
	renumbered, texts := make([]uint32, len(p.Texts)), []string{""}
	for i := range p.Rows {
		for column, text := range p.Rows[i].Texts {
			if text != 0 && renumbered[text] == 0 {
				renumbered[text], texts = uint32(len(texts)), append(texts, p.Texts[text])
			}
			p.Rows[i].Texts[column] = renumbered[text]
		}
	}
	p.Texts = texts
}

func (g *Gatherer) appendParcel(ctx context.Context, of region.ID, p *parcel) error {
	if g.Shared == nil {
		return g.Warehouse.Append(ctx, &p.Batch)
	}
	// In a warehouse that it shares with this region, the journal's own node stores them.
	if ours, err := g.Shared.Identity(ctx); err != nil || ours == p.warehouse {
		return err
	}
	// Another region may gather into the same warehouse.
	if stored, err := g.Warehouse.StoredTo(ctx, p.Journal); err != nil || stored >= p.To {
		return err
	}
	return g.leases.Hold(ctx, fmt.Sprint("gather-", of), func(ctx context.Context) error { return g.Shared.AppendGathered(ctx, &p.Batch) })
}
