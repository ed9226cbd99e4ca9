package warehouse

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/journal"
	"github.com/jaunt/jaunt/internal/testkit"
)

func TestACleanStopLosesNoClick(t *testing.T) {
	r := newRig(t)
	for _, clicks := range []int{5000, 0, 1} {
		r.start()
		r.record(clicks)
		must(t, r.Close(t.Context()))
		if got, want := r.Status(), (click.Status{Recorded: int64(clicks), Stored: int64(clicks)}); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
		r.reopenWarehouse()
		r.expectStored()
		r.expectCounted(true)
	}
}

// The clock is simulated, so this checks the schedule and not the machine's speed.
func TestAClickShowsWithinTwoSeconds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		r.start()
		for range 3 {
			r.record(4)
			time.Sleep(2 * time.Second)
			if got := r.totals(click.Filter{SpaceID: 1}); got.Clicks+got.Bots != int64(len(r.visits)) {
				t.Fatalf("recorded %d clicks, got %+v", len(r.visits), got)
			}
			r.expectCounted(false)
		}
		time.Sleep(30 * time.Second)
		r.expectCounted(true)

		r.warehouse.down.Store(true)
		r.counters.down.Store(true)
		time.Sleep(time.Hour)
		if calls := r.warehouse.failures.Load() + r.counters.failures.Load(); calls > 0 {
			t.Errorf("the idle pipeline called its sinks %d times", calls)
		}
	})
}

func TestEachClickCountsOnceThroughOutages(t *testing.T) {
	for name, outage := range map[string]func(*rig) *atomic.Bool{
		"warehouse down":        func(r *rig) *atomic.Bool { return &r.warehouse.down },
		"warehouse answer lost": func(r *rig) *atomic.Bool { return &r.warehouse.forgetful },
		"counters down":         func(r *rig) *atomic.Bool { return &r.counters.down },
		"counters refusing":     func(r *rig) *atomic.Bool { return &r.counters.refusing },
		"counters answer lost":  func(r *rig) *atomic.Bool { return &r.counters.forgetful },
	} {
		for _, crash := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s, crash %v", name, crash), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) { surviveOutage(newRig(t), outage, crash) })
			})
		}
	}
}

func surviveOutage(r *rig, outage func(*rig) *atomic.Bool, crash bool) {
	r.start()
	r.record(100)
	r.flush()
	outage(r).Store(true)
	for range 2 {
		r.record(100)
		if err := r.Flush(r.t.Context()); !errors.Is(err, errInjected) || !errors.Is(r.Status().Err, errInjected) {
			r.t.Fatalf("Flush gave %v, and Status %+v", err, r.Status())
		}
		// The sink that works is not held up.
		if !r.warehouse.down.Load() {
			r.expectStored()
		}
		if !r.counters.down.Load() {
			r.expectCounted(false)
		}
		if crash {
			r.halt()
			r.start()
		}
	}
	r.record(100)
	time.Sleep(time.Second)
	r.warehouse.mend()
	r.counters.mend()
	time.Sleep(time.Minute)
	if status := r.Status(); status.Err != nil || status.BacklogBytes != 0 || status.Dropped != 0 {
		r.t.Errorf("after the outage: %+v", status)
	}
	r.expectStored()
	r.expectCounted(true)
}

func TestCountsLostWithMemoryAreRebuiltFromTheJournal(t *testing.T) {
	r := newRig(t)
	for range 3 {
		r.start()
		r.record(300)
		testkit.Until(t, "some clicks are stored", func() bool { return r.Status().Stored > 0 })
		r.record(300)
		r.halt()
		r.reopenWarehouse()
	}
	r.start()
	r.flush()
	r.expectStored()
	r.expectCounted(true)
}

func TestAnOlderCopyOfTheJournalRepeatsNothing(t *testing.T) {
	r, backup := newRig(t), t.TempDir()
	for run := range 3 {
		r.start()
		r.record(50)
		r.halt()
		if run == 0 {
			must(t, os.CopyFS(backup, os.DirFS(r.options.Dir)))
		}
	}
	for _, dir := range []string{r.options.Dir, backup} {
		r.options.Dir = dir
		r.start()
		r.record(50)
		must(t, r.Close(t.Context()))
	}
	r.expectStored()
	r.expectCounted(true)
}

func TestAFullJournalDropsAndCounts(t *testing.T) {
	r := newRig(t)
	r.options.MaxJournalBytes = 32 << 10
	r.warehouse.down.Store(true)
	r.start()
	r.record(1000)
	_ = r.Flush(t.Context()) // Status has the same errors
	full := r.Status()
	if full.Dropped == 0 || !errors.Is(full.Err, journal.ErrFull) || full.BacklogBytes > 32<<10 {
		t.Fatalf("got %+v", full)
	}
	r.warehouse.mend()
	r.flush()
	r.record(10)
	r.flush()
	want := click.Status{Recorded: 1010, Stored: 1010 - full.Dropped, Dropped: full.Dropped}
	if got := r.totals(click.Filter{SpaceID: 1}); r.Status() != want || got.Clicks+got.Bots != want.Stored {
		t.Errorf("got %+v and %+v, want %+v", r.Status(), got, want)
	}
}

// recordUntilKilled prints how many visits are in the journal, and goes on.
func recordUntilKilled(r *rig, first int) {
	r.warehouse.forgetful.Store(true) // so that the next run finds stored clicks still in the journal
	r.start()
	for n := first; n < first+1_000_000; {
		for end := n + 500; n < end; n++ {
			v := nthVisit(n)
			r.Record(0, &v)
		}
		_ = r.Flush(r.t.Context()) // it fails on purpose, after the journal is synced
		fmt.Println(n)
	}
}

func TestAKilledProcessLosesNoWrittenClickAndRepeatsNone(t *testing.T) {
	if dir := os.Getenv("VICTIM_DIR"); dir != "" {
		first, err := strconv.Atoi(os.Getenv("VICTIM_FIRST"))
		must(t, err)
		recordUntilKilled(newRigIn(t, dir), first)
		return
	}
	dir, written := t.TempDir(), map[int]int{}
	for run := range 3 {
		first := run * 1_000_000
		victim := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		victim.Env = append(os.Environ(), "VICTIM_DIR="+dir, "VICTIM_FIRST="+strconv.Itoa(first))
		output, err := victim.StdoutPipe()
		must(t, errors.Join(err, victim.Start()))
		for lines := bufio.NewScanner(output); written[first] < first+2000; {
			lines.Scan()
			written[first], err = strconv.Atoi(lines.Text())
			must(t, err)
		}
		time.Sleep(time.Duration(run) * 3 * time.Millisecond) // to vary where the kill lands
		must(t, victim.Process.Kill())
		_ = victim.Wait() // it reports the kill
	}
	if _, err := os.Stat(filepath.Join(dir, "clicks.duckdb.wal")); err != nil {
		t.Fatalf("the warehouse was closed cleanly: %v", err)
	}

	r := newRigIn(t, dir)
	r.start()
	r.flush()
	for first, end := range written {
		got := r.totals(click.Filter{SpaceID: 1, From: nthVisit(first).At, To: nthVisit(end).At})
		if got.Clicks+got.Bots != int64(end-first) {
			t.Errorf("visits %d to %d: got %+v", first, end, got)
		}
	}
	repeats := selectTexts(t, r.warehouse.DuckDB, "SELECT clicked_at::VARCHAR FROM warehouse.clicks GROUP BY ALL HAVING count(*) > 1")
	if len(repeats) > 0 {
		t.Errorf("%d clicks are stored twice", len(repeats))
	}
}
