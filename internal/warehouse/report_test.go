package warehouse

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/fault"
)

// fill adds clicks to space 1. The expressions follow from n, and every text is the one with the ID n % 3.
func (d *DuckDB) fill(t *testing.T, clicks int, microseconds, link, visitor string) {
	t.Helper()
	d.mustRun(t, fmt.Sprintf(`INSERT INTO warehouse.clicks
		SELECT '00000000-0000-4000-8000-000000000001', n, make_timestamp(%s), %s, 1, 1, %s, hash(n %% 1000), n %% 10 = 9%s FROM range(%d) AS r(n)`,
		microseconds, link, visitor, strings.Repeat(", n % 3", len(click.TextColumns)), clicks))
}

func namesOf(_ context.Context, ids []int64) (map[int64]click.LinkName, error) {
	names := map[int64]click.LinkName{}
	for _, id := range ids {
		names[id] = click.LinkName{Code: fmt.Sprint(`it's "`, id)}
	}
	return names, nil
}

func TestReportsThatOutgrowTheLeastMemory(t *testing.T) {
	d, err := OpenDuckDB(t.Context(), DuckDBOptions{Path: filepath.Join(t.TempDir(), "clicks.duckdb"), MemoryBytes: minMemoryBytes})
	must(t, err)
	defer d.Close()
	// These are more clicks than are gathered, and the visitors fall on four piles, so that those spill.
	const clicks = 350_000
	d.mustRun(t, "INSERT INTO warehouse.texts VALUES (1, 'twice'), (2, 'twice')")
	d.fill(t, clicks, "n * 1000000", "1", "hash(n % 100000) >> 6")
	all := click.Filter{SpaceID: 1, LinkIDs: []int64{1}}
	noScratch := func() {
		if left, _ := os.ReadDir(d.folder); len(left) > 0 {
			t.Errorf("scratch files are left: %v", left)
		}
	}

	t.Run("are exact", func(t *testing.T) {
		got, err := d.Report(t.Context(), all, click.Grouping{By: click.City, Limit: 2})
		must(t, err)
		want := click.Report{
			Totals: click.Totals{Clicks: 315_000, Visitors: 90_000, Addresses: 900, Bots: 35_000},
			Groups: []click.Group{{Text: "twice", Clicks: 210_000, Visitors: 90_000}, {Clicks: 105_000, Visitors: 90_000}},
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v\nwant %+v", got, want)
		}
		if _, err := os.Stat(d.folder); err != nil {
			t.Errorf("nothing was spilled: %v", err)
		}
		noScratch()
	})
	t.Run("refuse too many groups", func(t *testing.T) {
		_, err := d.Report(t.Context(), all, click.Grouping{Period: func(at time.Time) (start, end time.Time) { return at, at.Add(time.Second) }})
		if !fault.Is(err, fault.Invalid) || fault.From(err).Code != "query_too_large" {
			t.Errorf("got %v", err)
		}
	})
	t.Run("let clicks be stored meanwhile, and end when their caller leaves", func(t *testing.T) {
		ctx, leave := context.WithCancel(t.Context())
		defer leave()
		seen := 0
		_, err := d.Report(ctx, all, click.Grouping{Period: func(at time.Time) (start, end time.Time) {
			if seen++; seen == 20_000 {
				must(t, d.Append(t.Context(), batchOf(uuid.NewString(), 0, 10)))
				leave()
			}
			return at, at.Add(time.Second)
		}})
		if !errors.Is(err, context.Canceled) || seen > 20_000+2048 {
			t.Errorf("got %v after %d clicks", err, seen)
		}
		expectClicks(t, d, click.Country, 10)
		noScratch()
	})
	t.Run("are interrupted within DuckDB", func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		err := d.read(ctx, func(tx transaction) error {
			_, err := tx.gather("SELECT range FROM range(1000000000000000) WHERE hash(range) = 1", 1, nil)
			return err
		})
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
	})
	t.Run("are exported", func(t *testing.T) {
		file, err := os.Create(filepath.Join(t.TempDir(), "clicks.parquet"))
		must(t, err)
		some := all
		some.To = time.Unix(50_000, 0)
		next := click.InBatches(click.Scan{Filter: some}, func(scan click.Scan) ([]click.Click, error) {
			clicks, err := d.Clicks(t.Context(), scan)
			return clicks, errors.Join(err, click.Namer(namesOf).Fill(t.Context(), clicks))
		})
		must(t, errors.Join(d.WriteParquet(t.Context(), file, next), file.Close()))
		got := selectTexts(t, d, "SELECT concat_ws(' ', count(*), count(DISTINCT visitor), min(code), max(city)) FROM "+quoted(file.Name()))
		if want := `45000 45000 it's "1 twice`; got[0] != want {
			t.Errorf("got %s, want %s", got[0], want)
		}
		if err := d.WriteParquet(t.Context(), io.Discard, func() ([]click.Click, error) { return nil, errInjected }); !errors.Is(err, errInjected) {
			t.Errorf("a failed batch gave %v", err)
		}
		noScratch()
	})
	t.Run("are archived", func(t *testing.T) {
		if moved, err := d.ArchiveDay(t.Context(), time.Now(), namesOf); err != nil || !moved {
			t.Errorf("moved %v with %v", moved, err)
		}
	})
	t.Run("are moved in parts if a day has too many", func(t *testing.T) {
		must(t, d.read(t.Context(), func(tx transaction) error {
			got, err := tx.movable(time.Unix(86_400, 0), 30_000)
			if want := "clicked_at < " + timestamp((86_400+21_600)*1e6); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
			return err
		}))
	})
}
