package warehouse

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/testkit"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

type anyEngine interface {
	click.Warehouse
	Report(context.Context, click.Filter, click.Grouping) (click.Report, error)
	Clicks(context.Context, click.Scan) ([]click.Click, error)
	Seek(context.Context, click.Scan, int64) (*click.Position, int64, error)
	ClicksBetween(context.Context, int64, []int64, []time.Time) (map[int64][]int64, error)
	EachImported(context.Context, int64, int64, time.Time, time.Time, func(int64, int64, uint64) error) error
	AppendImported(context.Context, *click.Batch) error
	CountImported(context.Context, []int64) ([]click.Imported, error)
	BeginErasure(context.Context, int64) error
	FinishErasure(context.Context, int64) error
	EraseSpaces(context.Context, []int64) (bool, error)
}

var oddTexts = []string{"", "a", "A", "a ", `it's \ ü ? $1 @x {y:z}`, "�"}

func someTime(random *rand.Rand) time.Time {
	return epoch.Add(time.Duration(random.Int64N(70*24*3600e6)) * time.Microsecond)
}

// randomBatch has clicks of the links 1 to 9, whose space is 1 or 2, over seventy days.
func randomBatch(random *rand.Rand, journal string, from, to uint64) *click.Batch {
	b := &click.Batch{Journal: journal, To: to, Texts: oddTexts}
	for offset := from; offset < to; offset++ {
		link, person := 1+random.Int64N(9), random.Uint64N(60)*scatter
		row := click.Row{
			Offset: offset, At: someTime(random).UnixMicro(), LinkID: link, SpaceID: 1 + link/8, DomainID: 1 + link%2,
			VisitorHash: person, AddressHash: person % 7 * scatter, Bot: random.IntN(5) == 0,
		}
		for i := range row.Texts {
			row.Texts[i] = random.Uint32N(uint32(len(oddTexts)))
		}
		b.Rows = append(b.Rows, row)
	}
	return b
}

// answers asks the same random questions at every call.
func answers(t *testing.T, e anyEngine) (all []string) {
	t.Helper()
	ctx, random := t.Context(), rand.New(rand.NewPCG(8, 1))
	note := func(question string, answer any, err error) {
		t.Helper()
		must(t, err)
		all = append(all, fmt.Sprintf("%.200s: %+v", question, answer))
	}
	many := []int64{3}
	for id := range int64(20_000) {
		many = append(many, 100+id)
	}
	for i := range 14 {
		f := click.Filter{SpaceID: 1 + int64(i%7/6), LinkIDs: [][]int64{nil, {1, 2}, nil, many, nil, {}, nil}[i%7], DomainID: int64(i % 5 / 4)}
		if random.IntN(2) == 0 {
			f.From = someTime(random).AddDate(0, 0, -20)
		}
		if random.IntN(2) == 0 {
			f.To = someTime(random).AddDate(0, 0, 20)
		}
		if i%4 == 2 {
			f.Dimensions = map[click.Dimension]string{click.City: oddTexts[(i+2)%len(oddTexts)]}
		}
		for _, g := range []click.Grouping{
			{By: []click.Dimension{"", click.ByLink, click.ByDomain}[i%3], Limit: 4},
			{By: click.Variant, Limit: 4, Undated: func(visit func(click.Undated)) error { visit(click.Undated{Clicks: 2, Bots: 1}); return nil }},
			{Period: func(at time.Time) (start, end time.Time) {
				start = time.Date(at.UTC().Year(), at.UTC().Month(), 1, 0, 0, 0, 0, time.UTC)
				return start, start.AddDate(0, 1, 0)
			}},
		} {
			report, err := e.Report(ctx, f, g)
			note(fmt.Sprint("report ", i, g.By), report, err)
		}
		scan := click.Scan{Filter: f, Audience: []click.Audience{click.People, click.Everyone, click.Bots}[i%3], Limit: 1 + i*i}
		after, total, err := e.Seek(ctx, scan, int64(i*3))
		note(fmt.Sprint("seek ", i), []any{fmt.Sprint(after), total}, err)
		scan.After, scan.OldestFirst = after, i%2 == 1
		clicks, err := e.Clicks(ctx, scan)
		note(fmt.Sprint("clicks ", i), clicks, err)
	}
	day := func(n int) time.Time { return epoch.AddDate(0, 0, n) }
	counts, err := e.ClicksBetween(ctx, 1, []int64{1, 2, 3, 99}, []time.Time{day(1), day(2), day(3), day(3), day(20).Add(time.Hour), day(50)})
	note("sparklines", counts, err)
	imported, err := e.CountImported(ctx, []int64{1, 2, 3, 8})
	note("imported counts", imported, err)
	var each []string
	err = e.EachImported(ctx, 2, 8, day(3), day(60), func(link, at int64, visitor uint64) error {
		each = append(each, fmt.Sprint(link, at, visitor))
		return nil
	})
	slices.Sort(each)
	note("imported clicks", each, err)
	return all
}

func expectAlike(t *testing.T, when string, d *DuckDB, c *ClickHouse) {
	t.Helper()
	want, got := answers(t, d), answers(t, c)
	for i := range want {
		if got[i] != want[i] {
			t.Fatalf("%s\nClickHouse: %.900s\nDuckDB:     %.900s", when, got[i], want[i])
		}
	}
}

func TestACopyInClickHouseAnswersAsItsDuckDBDoes(t *testing.T) {
	t.Parallel()
	network := servers.NewProxy(t, servers.NewWarehouse(t))
	ctx, random, d, c := t.Context(), rand.New(rand.NewPCG(8, 2)), openIn(t, t.TempDir()), openClickHouse(t, network.URL)
	one, other := uuid.NewString(), uuid.NewString()
	must(t, errors.Join(d.Append(ctx, randomBatch(random, one, 5, 900)), d.Append(ctx, randomBatch(random, other, 1<<32, 1<<32+300)),
		d.AppendImported(ctx, randomBatch(random, "", 0, 400))))
	for range 6 {
		_, err := d.ArchiveDay(ctx, time.Now(), namesOf)
		must(t, err)
	}
	must(t, d.BeginErasure(ctx, 4))
	if _, err := Copy(ctx, d, "ours", c, nil); err == nil || !strings.Contains(err.Error(), "erasure") {
		t.Fatalf("an unfinished erasure gave %v", err)
	}
	must(t, d.FinishErasure(ctx, 4))

	if _, err := Copy(ctx, d, "ours", c, func(string, int64) { network.Cut() }); err == nil {
		t.Fatal("a copy without a network worked")
	}
	network.Restore()
	c = openClickHouse(t, network.URL)
	for range 2 {
		copied, err := Copy(ctx, d, "ours", c, func(string, int64) {})
		if err != nil || copied["clicks"] < 1000 || copied["summaries"] == 0 || copied["archived_imports"] == 0 {
			t.Fatalf("copied %v with %v", copied, err)
		}
	}
	expectAlike(t, "after the copy", d, c)

	later, imported := randomBatch(random, one, 800, 1000), randomBatch(random, "", 0, 50)
	for _, e := range []anyEngine{d, c} {
		must(t, errors.Join(e.BeginErasure(ctx, 2), e.BeginErasure(ctx, 77), e.FinishErasure(ctx, 2), e.FinishErasure(ctx, 77),
			e.Append(ctx, later), e.AppendImported(ctx, imported)))
	}
	c.mustRun(t, "OPTIMIZE TABLE positions FINAL")
	if next, err := c.StoredTo(ctx, importJournal); err != nil || next != 450 {
		t.Errorf("the next import starts at %d, %v", next, err)
	}
	expectAlike(t, "while erased clicks are hidden", d, c)
	if _, err := Copy(ctx, d, "ours", c, func(string, int64) {}); err == nil || !strings.Contains(err.Error(), "are not this folder's") {
		t.Errorf("a warehouse with other clicks gave %v", err)
	}

	must(t, c.RecountErased(ctx, &counted{positions: map[string]uint64{one: 1000, other: 1<<32 + 300}}))
	purge(t, c)
	for _, e := range []anyEngine{d, c} {
		testkit.Until(t, "the space's rows are gone", func() bool {
			more, err := e.EraseSpaces(ctx, []int64{2, 5})
			must(t, err)
			return !more
		})
	}
	expectAlike(t, "after they are gone", d, c)
}

func TestClicksOfAWildClockAreKept(t *testing.T) {
	t.Parallel()
	c, b := openClickHouse(t, servers.NewWarehouse(t)), batchOf(uuid.NewString(), 0, 3)
	b.Rows[0].At, b.Rows[1].At, b.Rows[2].At = math.MinInt64/2, math.MaxInt64/2, epoch.UnixMicro()
	must(t, c.Append(t.Context(), b))
	for from, want := range map[time.Time]int64{{}: 3, epoch: 2, epoch.AddDate(7000, 0, 0): 1} {
		if got, err := c.Report(t.Context(), click.Filter{SpaceID: 1, From: from}, click.Grouping{}); err != nil || got.Clicks != want {
			t.Errorf("from %v: got %+v and %v, want %d", from, got, err, want)
		}
	}
}

func TestACopyNoticesClicksThatItsSourceHasLostSince(t *testing.T) {
	t.Parallel()
	ctx, d, c := t.Context(), openIn(t, t.TempDir()), openClickHouse(t, servers.NewWarehouse(t))
	must(t, d.Append(ctx, batchOf(uuid.NewString(), 0, 10)))
	_, err := Copy(ctx, d, "ours", c, func(string, int64) {})
	must(t, err)
	_, err = d.ArchiveDay(ctx, time.Now(), namesOf)
	must(t, err)
	if _, err := Copy(ctx, d, "ours", c, func(string, int64) {}); err == nil || !strings.Contains(err.Error(), "10 clicks") {
		t.Errorf("got %v", err)
	}
}
