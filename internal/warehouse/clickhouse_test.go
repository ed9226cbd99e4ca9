package warehouse

import (
	"context"
	"fmt"
	"log/slog"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/google/uuid"

	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/testkit"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

func tryClickHouse(t *testing.T, address, installation string) (*ClickHouse, error) {
	c, err := OpenClickHouse(t.Context(), ClickHouseOptions{
		URL: address, Installation: installation, Scratch: t.TempDir(), Log: slog.New(slog.DiscardHandler),
	})
	if err == nil {
		t.Cleanup(func() { c.Close() })
	}
	return c, err
}

func openClickHouse(t *testing.T, address string) *ClickHouse {
	t.Helper()
	c, err := tryClickHouse(t, address, "ours")
	must(t, err)
	return c
}

func (c *ClickHouse) mustRun(t *testing.T, statements ...string) {
	t.Helper()
	for _, statement := range statements {
		must(t, c.conn.Exec(t.Context(), statement))
	}
}

func (c *ClickHouse) expect(t *testing.T, query, want string) {
	t.Helper()
	got, err := session{t.Context(), c}.texts(query)
	if err != nil || strings.Join(got, " ") != want {
		t.Errorf("%s gave %q and %v, want %s", query, got, err, want)
	}
}

func (c *ClickHouse) expectOnce(t *testing.T, clicks int) {
	t.Helper()
	c.expect(t, "SELECT toString((count(), uniqExact(journal, journal_offset))) FROM clicks", fmt.Sprintf("(%d,%[1]d)", clicks))
}

// spread puts a batch's clicks a week apart, so that it takes several inserts into many partitions.
func spread(b *click.Batch) *click.Batch {
	for i := range b.Rows {
		b.Rows[i].At = int64(b.Rows[i].Offset) * 7 * dayMicroseconds
	}
	return b
}

func TestARedeliveredBatchCountsOnce(t *testing.T) {
	t.Parallel()
	address, journal := servers.NewWarehouse(t), uuid.NewString()
	c := openClickHouse(t, address)
	must(t, c.Append(t.Context(), spread(batchOf(journal, 0, 10))))
	must(t, c.Append(t.Context(), spread(batchOf(journal, 0, 10))))
	c.expectOnce(t, 10)

	// The clicks land, and saving their position fails.
	failAfterInsert := func(c *ClickHouse, b *click.Batch) {
		c.mustRun(t, "RENAME TABLE positions TO elsewhere")
		if err := c.Append(t.Context(), b); !fault.Is(err, fault.Unavailable) {
			t.Fatalf("got %v", err)
		}
		c.mustRun(t, "RENAME TABLE elsewhere TO positions")
	}
	failAfterInsert(c, spread(batchOf(journal, 10, 80)))
	c.expectOnce(t, 80)
	for _, to := range []uint64{30, 70, 90} {
		must(t, c.Append(t.Context(), spread(batchOf(journal, 0, to))))
	}
	c.expectOnce(t, 90)

	// The same, but the process dies. The next one cuts its batches elsewhere.
	failAfterInsert(c, spread(batchOf(journal, 90, 120)))
	c = openClickHouse(t, address)
	if stored, err := c.StoredTo(t.Context(), journal); err != nil || stored != 90 {
		t.Errorf("stored to %d with %v", stored, err)
	}
	for _, to := range []uint64{100, 130} {
		must(t, c.Append(t.Context(), spread(batchOf(journal, 90, to))))
	}
	c.expectOnce(t, 130)

	// A new segment lies beyond what may be sent, so nothing of it goes out until that is saved.
	far := batchOf(journal, 1<<32, 1<<32+5)
	failAfterInsert(c, far)
	c.expectOnce(t, 130)
	must(t, c.Append(t.Context(), far))
	c.expectOnce(t, 135)
}

func TestAnInsertThatIsStillRunningIsWaitedFor(t *testing.T) {
	t.Parallel()
	address, journal := servers.NewWarehouse(t), uuid.NewString()
	earlier, next := openClickHouse(t, address), openClickHouse(t, address)
	must(t, earlier.Append(t.Context(), batchOf(journal, 0, 1)))
	id := clickhouse.WithQueryID("jaunt-" + earlier.database + "-" + journal)
	var late interface{ Send() error }
	testkit.Until(t, "the insert has begun", func() bool {
		batch, err := earlier.conn.PrepareBatch(clickhouse.Context(t.Context(), id), "INSERT INTO clicks (journal, journal_offset, clicked_at, space_id)")
		late = batch
		return err == nil && batch.Append(uuid.MustParse(journal), uint64(1), int64(0), int64(1)) == nil
	})
	if err := next.Append(t.Context(), batchOf(journal, 1, 3)); !hasCode(err, queryIDInUse) {
		t.Errorf("got %v", err)
	}
	must(t, late.Send())
	must(t, next.Append(t.Context(), batchOf(journal, 1, 3)))
	next.expectOnce(t, 3)
}

func TestClickHouseMayBeAwayAtAnyTime(t *testing.T) {
	t.Parallel()
	network, journal := servers.NewProxy(t, servers.NewWarehouse(t)), uuid.NewString()
	network.Cut()
	c := openClickHouse(t, network.URL)
	for round := range uint64(2) {
		for range failuresToTrip + 1 {
			if _, err := c.Report(t.Context(), click.Filter{}, click.Grouping{}); !fault.Is(err, fault.Unavailable) {
				t.Fatalf("got %v", err)
			}
		}
		if state := c.breaker.State().String(); state == "closed" {
			t.Error("the breaker is still closed")
		}
		network.Restore()
		testkit.Until(t, "clicks are stored", func() bool { return c.Append(t.Context(), batchOf(journal, 0, 10+round)) == nil })
		c.expectOnce(t, int(10+round))
		network.Cut()
	}
}

func TestAForeignDatabaseIsRefusedUnchanged(t *testing.T) {
	t.Parallel()
	address := servers.NewWarehouse(t)
	c := openClickHouse(t, address)
	refused := func(address, installation, want string) {
		t.Helper()
		if _, err := tryClickHouse(t, address, installation); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("got %v, want an error about %q", err, want)
		}
	}
	refused(address, "theirs", "another installation")
	refused(strings.Replace(address, "/jaunt_", "/absent_", 1), "ours", "absent_")
	refused("clickhouse://jaunt:secret@127.0.0.1:1,127.0.0.1:2/jaunt", "ours", "several hosts")
	wrong, err := url.Parse(address)
	must(t, err)
	wrong.User = url.UserPassword("jaunt", "secret")
	refused(wrong.String(), "ours", "password")
	c.mustRun(t, "INSERT INTO jaunt_facts SELECT 'ours', toUInt32(2)")
	refused(address, "ours", "newer release")
	c.expect(t, "SELECT installation FROM jaunt_facts", "ours ours")
	c.mustRun(t, "DROP TABLE jaunt_facts")
	refused(address, "ours", "no warehouse of Jaunt")
}

func TestNodesMayMakeTheTablesAtOnce(t *testing.T) {
	t.Parallel()
	address, failures := servers.NewWarehouse(t), make(chan error)
	for range 6 {
		go func() {
			c, err := tryClickHouse(t, address, "ours")
			if err == nil {
				err = c.Append(t.Context(), batchOf(uuid.NewString(), 0, 10))
			}
			failures <- err
		}()
	}
	for range 6 {
		if err := <-failures; err != nil {
			t.Error(err)
		}
	}
	openClickHouse(t, address).expectOnce(t, 60)
}

// counted is click.Recounter for nodes whose counts a test saves by hand.
type counted struct {
	positions map[string]uint64
	counts    []int64
	meanwhile func()
}

func (c *counted) CountedPositions(context.Context) (map[string]uint64, error) {
	positions := map[string]uint64{}
	for journal, position := range c.positions {
		positions[journal] = position
	}
	return positions, nil
}

func (c *counted) Recount(_ context.Context, count click.Count) error {
	c.counts = append(c.counts, count.Clicks)
	if c.meanwhile != nil {
		c.meanwhile()
	}
	return nil
}

func TestAnErasureWaitsForEveryNodesCounts(t *testing.T) {
	t.Parallel()
	c, one, other := openClickHouse(t, servers.NewWarehouse(t)), uuid.NewString(), uuid.NewString()
	must(t, c.Append(t.Context(), batchOf(one, 0, 10)))
	must(t, c.Append(t.Context(), batchOf(other, 0, 10)))
	must(t, c.BeginErasure(t.Context(), 0))
	must(t, c.FinishErasure(t.Context(), 0))
	must(t, c.Append(t.Context(), batchOf(other, 10, 15)))
	counters := &counted{positions: map[string]uint64{one: 10, other: 4}}
	advance := func(want string) {
		t.Helper()
		must(t, c.RecountErased(t.Context(), counters))
		if got := fmt.Sprint(counters.counts); got != want {
			t.Errorf("the counter was set to %s, want %s", got, want)
		}
	}
	advance("[]")
	counters.positions[other] = 20 // The counts are ahead of the warehouse.
	advance("[]")
	counters.positions[other], counters.meanwhile = 12, func() { counters.positions[other] = 14 }
	advance("[2]")
	advance("[2 4]")
	advance("[2 4]")
	purge(t, c)
	c.expectOnce(t, 5)

	// A node that never comes back is given up.
	must(t, session{t.Context(), c}.saveStage(erasureFinished, erasure{
		begunAt: time.Now().Add(-awaitCountsFor).UnixMicro(), journals: []string{other}, ends: []uint64{15},
	}))
	advance("[2 4 0]")
}

func purge(t *testing.T, c *ClickHouse) {
	t.Helper()
	testkit.Until(t, "the erasures have ended", func() bool {
		must(t, c.PurgeErased(t.Context()))
		_, unswept, err := c.Erasures(t.Context())
		return err == nil && !unswept
	})
}
