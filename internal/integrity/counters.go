package integrity

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/pause"
)

const (
	// Each batch is a scan of the warehouse, so they are large.
	countersAtOnce, suspectsAtOnce = 50_000, 1000
	// The clicks that another node has counted get this long to reach the warehouse.
	storingPatience, storingPoll = 3 * time.Second, 100 * time.Millisecond
)

// Counter is a link's stored count, and what it brought along from another shortener.
type Counter struct {
	click.Count
	Imported click.Imported
}

// Counted is some counters, and how far they hold each journal.
type Counted struct {
	Positions map[string]uint64
	Counters  map[int64]Counter
}

// TallyQuery selects the first links of a range, or else those that are listed.
type TallyQuery struct {
	After, UpTo int64
	Limit       int
	LinkIDs     []int64
	// Positions leaves out the clicks that the counters do not have yet.
	Positions map[string]uint64
}

// Tally is what the warehouse has of a link. Count holds the summaries, but no imported click.
type Tally struct {
	click.Count
	Imported int64
	// Summarised says that some of the clicks are archived, and Erasing that an erasure has yet to set the counter.
	Summarised, Erasing bool
}

type CounterStore interface {
	// CountersAfter takes no lock, and returns the highest ID that it has covered.
	CountersAfter(ctx context.Context, linkID int64, limit int) (_ Counted, upTo int64, _ error)
	// CountersOf reads counters and positions as of one moment.
	CountersOf(ctx context.Context, linkIDs []int64) (Counted, error)
	// CorrectCounters adds the differences, but to no link that has been erased.
	CorrectCounters(ctx context.Context, differences []click.Count) error
	LinksByID(ctx context.Context, ids []int64) (map[int64]link.Link, error)
	DeletedAmong(ctx context.Context, spaceIDs []int64) (map[int64]bool, error)
}

// Counters compares the links' counters with the warehouse. Later clicks add the same to both, so a difference that is
// found at one position still holds at the next.
type Counters struct {
	Store     CounterStore
	Warehouse Warehouse
	// Flush brings this node's clicks to both. It is nil on a stopped server.
	Flush func(context.Context) error
	// InTurn keeps erasures, archiving and other checks away.
	InTurn func(context.Context, func(context.Context) error) error
	// Shared says that all nodes write to the warehouse, and MayHaveSiblings that others may each have their own.
	Shared, MayHaveSiblings, Regions bool
	// Unread says that a stopped server has left clicks in its journal.
	Unread bool
}

// comparison is one run of Counters.
type comparison struct {
	*Counters
	report *Report
	// excused says that counters may be higher than the warehouse, and that the report has said why.
	excused bool
}

func (c *Counters) check(ctx context.Context, r *Report) error {
	run := &comparison{Counters: c, report: r}
	if err := c.flush(ctx); err != nil {
		return err
	}
	for after := int64(0); after < math.MaxInt64; {
		suspects, upTo, err := run.suspectsAfter(ctx, after)
		if err != nil {
			return err
		}
		for some := range slices.Chunk(suspects, suspectsAtOnce) {
			if err := c.InTurn(ctx, func(ctx context.Context) error { return run.confirm(ctx, some) }); err != nil {
				return err
			}
		}
		after = upTo
	}
	return nil
}

func (c *Counters) flush(ctx context.Context) error {
	if c.Flush == nil {
		return nil
	}
	return c.Flush(ctx)
}

// difference is what a counter lacks.
func difference(counter Counter, t Tally) click.Count {
	brought := counter.Imported.Count()
	t.Clicks, t.Bots = t.Clicks+brought.Clicks-counter.Clicks, t.Bots+brought.Bots-counter.Bots
	if brought.LastAt.After(t.LastAt) {
		t.LastAt = brought.LastAt
	}
	return t.Count
}

func lacksImported(counter Counter, t Tally) bool {
	return t.Imported < counter.Imported.LoggedClicks+counter.Imported.LoggedBots
}

func byLink(tallies []Tally) map[int64]Tally {
	found := make(map[int64]Tally, len(tallies))
	for _, t := range tallies {
		found[t.LinkID] = t
	}
	return found
}

func (c *comparison) suspectsAfter(ctx context.Context, after int64) (suspects []int64, upTo int64, err error) {
	counted, upTo, err := c.Store.CountersAfter(ctx, after, countersAtOnce)
	if err != nil {
		return nil, 0, err
	}
	list, err := c.Warehouse.Tallies(ctx, TallyQuery{After: after, UpTo: upTo, Limit: countersAtOnce, Positions: counted.Positions})
	if err != nil {
		return nil, 0, err
	}
	if len(list) == countersAtOnce {
		upTo = list[len(list)-1].LinkID
	}
	tallies := byLink(list)
	ids := slices.AppendSeq(slices.Collect(maps.Keys(tallies)), maps.Keys(counted.Counters))
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		if id > upTo {
			break
		}
		c.report.Examine(1)
		counter, t := counted.Counters[id], tallies[id]
		d := difference(counter, t)
		if d.Clicks > 0 || d.Bots > 0 || !c.excused && (d.Clicks < 0 || d.Bots < 0 || lacksImported(counter, t)) {
			suspects = append(suspects, id)
		}
	}
	return suspects, upTo, nil
}

// standing is how far the warehouse has come, against the counters.
type standing struct {
	// behind and ahead speak of the journals that it knows, and strangers says that there are others.
	behind, ahead, strangers bool
}

func (c *comparison) awaitWarehouse(ctx context.Context, counted map[string]uint64) (s standing, err error) {
	if err := c.flush(ctx); err != nil {
		return s, err
	}
	for deadline := time.Now().Add(storingPatience); ; {
		stored, err := c.Warehouse.StoredPositions(ctx)
		s = standing{}
		for journal, position := range counted {
			_, known := stored[journal]
			s.behind, s.strangers = s.behind || known && stored[journal] < position, s.strangers || !known
		}
		for journal, position := range stored {
			s.ahead = s.ahead || position > counted[journal]
		}
		if err != nil || !c.Shared || c.excused || !s.behind && !s.strangers || time.Now().After(deadline) || !pause.For(ctx, storingPoll) {
			return s, err
		}
	}
}

func (c *comparison) hasSiblings(s standing) bool {
	return c.MayHaveSiblings && (s.strangers || c.Regions)
}

// excuse says why a counter may rightly be higher than the warehouse, if it may.
func (c *comparison) excuse(s standing) string {
	switch {
	case c.Regions:
		return "a region's counters may include clicks from before it joined, and those in other warehouses"
	case c.hasSiblings(s):
		return "other nodes keep their clicks in a DuckDB of their own"
	case s.behind && c.Shared, (s.behind || s.strangers) && c.Unread:
		return "some clicks are counted, and still wait in a journal for the warehouse"
	}
	return ""
}

func (c *comparison) confirm(ctx context.Context, ids []int64) error {
	// A summary has no position, so the counters must have all that is archived.
	if err := c.flush(ctx); err != nil {
		return err
	}
	counted, err := c.Store.CountersOf(ctx, ids)
	if err != nil {
		return err
	}
	reached, err := c.awaitWarehouse(ctx, counted.Positions)
	if err != nil {
		return err
	}
	list, err := c.Warehouse.Tallies(ctx, TallyQuery{LinkIDs: ids, Limit: len(ids), Positions: counted.Positions})
	if err != nil {
		return err
	}
	links, err := c.keptLinks(ctx, ids)
	if err != nil {
		return err
	}
	tallies := byLink(list)
	var findings []Finding
	var corrections []click.Count
	for _, l := range links {
		t := tallies[l.ID]
		t.LinkID = l.ID
		f, found := c.judge(counted.Counters[l.ID], t, reached)
		if f.Subject = LinkSubject(&l); found {
			findings = append(findings, f)
		}
		if f.Outcome == Repaired {
			corrections = append(corrections, difference(counted.Counters[l.ID], t))
		}
	}
	if len(corrections) > 0 {
		if err := c.Store.CorrectCounters(ctx, corrections); err != nil {
			return err
		}
	}
	for _, f := range findings {
		c.report.Add(f)
	}
	return nil
}

// keptLinks leaves out those that have yet to come from another region, and those of deleted spaces, whose clicks and
// counters go at different times.
func (c *comparison) keptLinks(ctx context.Context, ids []int64) (kept []link.Link, err error) {
	links, err := c.Store.LinksByID(ctx, ids)
	if err != nil {
		return nil, err
	}
	var spaceIDs []int64
	for _, l := range links {
		spaceIDs = append(spaceIDs, l.SpaceID)
	}
	deleted, err := c.Store.DeletedAmong(ctx, spaceIDs)
	for _, id := range ids {
		if l, found := links[id]; found && !l.IsErased() && !deleted[l.SpaceID] {
			kept = append(kept, l)
		}
	}
	return kept, err
}

func (c *comparison) judge(counter Counter, t Tally, reached standing) (f Finding, found bool) {
	d, excuse := difference(counter, t), c.excuse(reached)
	high, low := d.Clicks < 0 || d.Bots < 0, d.Clicks > 0 || d.Bots > 0
	f.Detail = fmt.Sprintf("its counter has %d clicks and %d bots, and the warehouse accounts for %d and %d",
		counter.Clicks, counter.Bots, counter.Clicks+d.Clicks, counter.Bots+d.Bots)
	say := func(outcome Outcome, code, more string) (Finding, bool) {
		return Finding{Outcome: outcome, Code: code, Detail: f.Detail + more}, true
	}
	switch {
	case t.Erasing:
		return f, false
	case excuse != "" && (high || !low && lacksImported(counter, t)):
		if c.excused {
			return f, false
		}
		c.excused = true
		return say(Noted, "counter_high", "; "+excuse+", so no other such link is listed")
	case high && c.Shared && reached.strangers:
		return say(Damaged, "counter_high", "; the warehouse has no click at all from some node, which may be new, so nothing is lowered")
	case high && c.report.LowerCounters:
		return say(c.report.Mended(), "counter_high", "")
	case high:
		return say(Damaged, "counter_high", "; the warehouse may have lost clicks, so only --lower-counters changes it")
	case low && c.hasSiblings(reached):
		return say(Noted, "counter_low", "; another node may have erased its clicks, and not reached this node's DuckDB")
	case low && c.Flush == nil && reached.ahead && t.Summarised:
		return say(Noted, "counter_low", "; the next start may count the rest from the journal")
	case low:
		return say(c.report.Mended(), "counter_low", "")
	case lacksImported(counter, t):
		return Finding{Outcome: Noted, Code: "imported_clicks_missing", Detail: fmt.Sprintf(
			"the warehouse has %d of its %d imported clicks; importing them again brings the rest back",
			t.Imported, counter.Imported.LoggedClicks+counter.Imported.LoggedBots)}, true
	}
	return f, false
}

// LinkSubject names a link in a finding.
func LinkSubject(l *link.Link) string { return fmt.Sprintf("link %d %q", l.ID, l.Code) }
