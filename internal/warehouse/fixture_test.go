package warehouse

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/netip"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/geo"
)

var errInjected = errors.New("injected failure")

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openIn(t testing.TB, dir string) *DuckDB {
	t.Helper()
	d, err := OpenDuckDB(t.Context(), DuckDBOptions{Path: filepath.Join(dir, "clicks.duckdb")})
	must(t, err)
	t.Cleanup(func() { d.Close() })
	return d
}

// A breaker makes a sink fail.
type breaker struct {
	// down fails every call, refusing only writes, and forgetful reports a failure after a write that worked.
	down, refusing, forgetful atomic.Bool
	failures                  atomic.Int64
}

func (b *breaker) fail(now bool) error {
	if !now {
		return nil
	}
	b.failures.Add(1)
	return errInjected
}

func (b *breaker) write(write func() error) error {
	if err := b.fail(b.down.Load() || b.refusing.Load()); err != nil {
		return err
	}
	return errors.Join(write(), b.fail(b.forgetful.Load()))
}

func (b *breaker) mend() {
	b.down.Store(false)
	b.refusing.Store(false)
	b.forgetful.Store(false)
}

type breakableWarehouse struct {
	*DuckDB
	breaker
}

func (w *breakableWarehouse) StoredTo(ctx context.Context, journal string) (uint64, error) {
	if err := w.fail(w.down.Load()); err != nil {
		return 0, err
	}
	return w.DuckDB.StoredTo(ctx, journal)
}

func (w *breakableWarehouse) Append(ctx context.Context, b *click.Batch) error {
	return w.write(func() error { return w.DuckDB.Append(ctx, b) })
}

// counterStore is click.CounterStore in memory.
type counterStore struct {
	breaker

	mu        sync.Mutex
	positions map[string]uint64
	counts    map[int64]click.Count
}

func newCounterStore() *counterStore {
	return &counterStore{positions: map[string]uint64{}, counts: map[int64]click.Count{}}
}

func (s *counterStore) CountedTo(_ context.Context, journal string) (uint64, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.positions[journal], s.fail(s.down.Load())
}

func (s *counterStore) AddCounts(_ context.Context, journal string, to uint64, counts []click.Count) error {
	return s.write(func() error {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.positions[journal] >= to {
			return nil
		}
		for i, count := range counts {
			if i > 0 && counts[i-1].LinkID >= count.LinkID {
				panic("the counts are not sorted")
			}
			s.counts[count.LinkID] = addCounts(count, s.counts[count.LinkID])
		}
		s.positions[journal] = to
		return nil
	})
}

func addCounts(sum, more click.Count) click.Count {
	sum.Clicks, sum.Bots = sum.Clicks+more.Clicks, sum.Bots+more.Bots
	if more.LastAt.After(sum.LastAt) {
		sum.LastAt = more.LastAt
	}
	return sum
}

func (s *counterStore) Counts(_ context.Context, linkIDs []int64) (map[int64]click.Count, error) {
	return s.saved(linkIDs), s.fail(s.down.Load())
}

func (s *counterStore) saved(linkIDs []int64) map[int64]click.Count {
	s.mu.Lock()
	defer s.mu.Unlock()
	found := map[int64]click.Count{}
	for _, id := range linkIDs {
		if count, ok := s.counts[id]; ok {
			found[id] = count
		}
	}
	return found
}

// A rig is a pipeline on real DuckDB that remembers what it was given.
type rig struct {
	*click.Pipeline
	t         *testing.T
	dir       string
	options   click.Options
	warehouse *breakableWarehouse
	counters  *counterStore
	log       bytes.Buffer // read it only while the pipeline is closed
	visits    []click.Visit
}

func newRig(t *testing.T) *rig {
	return newRigIn(t, t.TempDir())
}

func newRigIn(t *testing.T, dir string) *rig {
	r := &rig{t: t, dir: dir, counters: newCounterStore()}
	r.warehouse = &breakableWarehouse{DuckDB: openIn(t, r.dir)}
	r.options = click.Options{
		Dir: filepath.Join(r.dir, "journal"), HashKey: [16]byte{1, 2, 3}, Warehouse: r.warehouse, Counters: r.counters,
		Places: geo.Embedded(), Log: slog.New(slog.NewTextHandler(&r.log, nil)),
	}
	t.Cleanup(r.halt)
	return r
}

func (r *rig) start() {
	var err error
	r.Pipeline, err = click.Start(r.t.Context(), r.options)
	must(r.t, err)
}

// halt stops with no time to drain, which leaves the sinks as a crash would.
func (r *rig) halt() {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	if r.Pipeline != nil {
		_ = r.Close(ctx)
	}
}

func (r *rig) reopenWarehouse() {
	must(r.t, r.warehouse.Close())
	r.warehouse.DuckDB = openIn(r.t, r.dir)
}

const (
	iPhone = "Mozilla/5.0 (iPhone; CPU iPhone OS 17_4 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) " +
		"Version/17.4 Mobile/15E148 Safari/604.1"
	firefox   = "Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:125.0) Gecko/20100101 Firefox/125.0"
	googlebot = "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"
)

var epoch = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// nthVisit is told from all others by its time.
func nthVisit(n int) click.Visit {
	return click.Visit{
		At: epoch.Add(time.Duration(n) * time.Microsecond), LinkID: int64(1 + n%7), SpaceID: 1, DomainID: 1,
		Address:   netip.AddrFrom4([4]byte{130, 149, byte(n >> 8), byte(n)}),
		UserAgent: []byte([]string{iPhone, firefox, googlebot}[n%3]), Variant: fmt.Sprint(n / 10),
	}
}

func (r *rig) record(visits int) {
	for range visits {
		v := nthVisit(len(r.visits))
		r.Record(uint32(len(r.visits)), &v)
		r.visits = append(r.visits, v)
	}
}

func (r *rig) flush() {
	r.t.Helper()
	must(r.t, r.Flush(r.t.Context()))
}

func (r *rig) totals(f click.Filter) click.Totals {
	r.t.Helper()
	totals, err := r.warehouse.Totals(r.t.Context(), f)
	must(r.t, err)
	return totals
}

// selectTexts runs a query for one column.
func selectTexts(t *testing.T, d *DuckDB, query string) (values []string) {
	t.Helper()
	rows, err := d.engine.db.QueryContext(t.Context(), query)
	must(t, err)
	defer rows.Close()
	for rows.Next() {
		var value string
		must(t, rows.Scan(&value))
		values = append(values, value)
	}
	must(t, rows.Err())
	return values
}

// expectStored checks that the warehouse holds each recorded visit once.
func (r *rig) expectStored() {
	r.t.Helper()
	var want []string
	for _, v := range r.visits {
		want = append(want, fmt.Sprint(v.At.UnixMicro(), v.LinkID, " ", v.Variant))
	}
	got := selectTexts(r.t, r.warehouse.DuckDB, `
		SELECT concat_ws(' ', epoch_us(clicked_at), link_id, text)
		FROM warehouse.clicks LEFT JOIN warehouse.texts ON id = variant_id ORDER BY clicked_at`)
	if !slices.Equal(got, want) {
		r.t.Fatalf("the warehouse's %d clicks are not the %d recorded", len(got), len(want))
	}
}

// expectCounted checks Counts against the recorded visits, and if saved, the counter store alone as well.
func (r *rig) expectCounted(saved bool) {
	r.t.Helper()
	want := map[int64]click.Count{}
	for _, v := range r.visits {
		count := click.Count{LinkID: v.LinkID, Clicks: 1, LastAt: v.At}
		if string(v.UserAgent) == googlebot {
			count = click.Count{LinkID: v.LinkID, Bots: 1}
		}
		want[v.LinkID] = addCounts(count, want[v.LinkID])
	}
	links := slices.Collect(maps.Keys(want))
	got, err := r.Counts(r.t.Context(), links)
	must(r.t, err)
	if !reflect.DeepEqual(got, want) || saved && !reflect.DeepEqual(r.counters.saved(links), want) {
		r.t.Fatalf("counted %v\nsaved %v\nwant %v", got, r.counters.saved(links), want)
	}
}
