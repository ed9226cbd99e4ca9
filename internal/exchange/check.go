package exchange

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/jaunt/jaunt/internal/merge"
	"github.com/jaunt/jaunt/internal/region"
)

// summariseFor is how long one call reads before it answers.
const summariseFor = time.Second

type (
	summaryRequest struct {
		From merge.Place `json:"from"`
		Mend bool        `json:"mend"`
	}
	fetched struct {
		News int64       `json:"news"`
		Next merge.Place `json:"next"`
		Done bool        `json:"done"`
	}
)

var (
	summarise = &Method[summaryRequest, merge.Summary]{Name: "summarise", Within: pageWithin}
	// fetch has the called region take a page from the caller, since only answers may be large.
	fetch = &Method[walkRequest, fetched]{Name: "fetch", Within: 2 * pageWithin}
)

func (e *Exchange) serveChecks() {
	summarise.Serve(e, func(ctx context.Context, _ region.ID, r summaryRequest) (merge.Summary, error) {
		return e.summarise(ctx, r)
	})
	fetch.Serve(e, e.fetch)
}

// Finding is what a check learnt of one region.
type Finding struct {
	Region  region.ID
	Records int64
	// Rows counts those that did not say what the region's own records do.
	Rows int64
	// Buckets counts those, of merge.Buckets, in which its records differ from this region's.
	Buckets int
	// Repaired counts the records that it lacked, or had an older version of. It is 0 without repair.
	Repaired int64
	Err      error
}

// Check compares the records of all regions, and each region's tables with its records. This region's finding is first.
// A write that is on its way counts as a difference.
func (e *Exchange) Check(ctx context.Context, repair bool) ([]Finding, error) {
	roster, err := e.Store.Roster(ctx)
	if err != nil {
		return nil, err
	}
	ids := slices.Concat([]region.ID{e.here}, roster.Others(e.here))
	findings, summaries := make([]Finding, len(ids)), make([]merge.Summary, len(ids))
	var reading sync.WaitGroup
	for i, id := range ids {
		reading.Go(func() {
			s := &summaries[i]
			err := e.summariseAll(ctx, id, repair, s)
			findings[i] = Finding{Region: id, Records: s.Records, Rows: s.Mended, Err: err}
		})
	}
	if reading.Wait(); findings[0].Err != nil {
		return nil, findings[0].Err
	}
	var differing []int
	for i := 1; i < len(ids); i++ {
		if f := &findings[i]; f.Err == nil {
			buckets := summaries[0].Differences(&summaries[i])
			if f.Buckets, differing = len(buckets), append(differing, buckets...); repair {
				findings[0].Repaired += fetchAll(buckets, &f.Err, func(r walkRequest) (fetched, error) { return e.fetch(ctx, f.Region, r) })
			}
		}
	}
	// This region now has all that any has.
	slices.Sort(differing)
	differing = slices.Compact(differing)
	for i := 1; i < len(ids) && repair; i++ {
		f := &findings[i]
		f.Repaired = fetchAll(differing, &f.Err, func(r walkRequest) (fetched, error) { return fetch.Call(ctx, e, f.Region, r) })
	}
	return findings, ctx.Err()
}

func (e *Exchange) summariseAll(ctx context.Context, id region.ID, mend bool, whole *merge.Summary) (err error) {
	for !whole.Done && err == nil {
		var part merge.Summary
		if r := (summaryRequest{From: whole.Next, Mend: mend}); id == e.here {
			part, err = e.summarise(ctx, r)
		} else {
			part, err = summarise.Call(ctx, e, id, r)
		}
		whole.Add(&part)
	}
	return err
}

func (e *Exchange) summarise(ctx context.Context, r summaryRequest) (sum merge.Summary, err error) {
	sum.Next = r.From
	for began := time.Now(); !sum.Done && err == nil && time.Since(began) < summariseFor; {
		var page merge.Summary
		page, err = e.Summarise(ctx, sum.Next, r.Mend)
		sum.Add(&page)
	}
	return sum, err
}

func fetchAll(buckets []int, failure *error, fetch func(walkRequest) (fetched, error)) (news int64) {
	for step := (fetched{Done: len(buckets) == 0}); !step.Done && *failure == nil; news += step.News {
		step, *failure = fetch(walkRequest{From: step.Next, Buckets: buckets})
	}
	return news
}

func (e *Exchange) fetch(ctx context.Context, from region.ID, r walkRequest) (fetched, error) {
	page, err := walk.Call(ctx, e, from, r)
	if err != nil {
		return fetched{}, err
	}
	news, err := e.Absorb(ctx, from, page.Records)
	return fetched{News: int64(news), Next: page.Next, Done: page.Done}, err
}
