package test

import (
	"context"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/bus"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/install"
	"github.com/jaunt/jaunt/internal/store"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

// watchedFeed counts the reads that NATS asks for, which from outside only their speed tells from polls.
type watchedFeed struct {
	*store.Store
	earlyReads atomic.Int64
}

func (f *watchedFeed) ReadFeedNow() {
	f.earlyReads.Add(1)
	f.Store.ReadFeedNow()
}

func openFeed(t *testing.T, database string) *watchedFeed {
	t.Helper()
	s, err := store.Open(t.Context(), store.Options{URL: database})
	check(t, err)
	t.Cleanup(func() { s.Close() })
	return &watchedFeed{Store: s}
}

func (f *watchedFeed) record(t *testing.T, changes int) {
	t.Helper()
	check(t, f.WriteInstallation(t.Context(), func(tx install.Tx) error {
		// Only a write that stores a row is committed.
		tx.PutSecrets(install.Secrets{})
		for range changes {
			tx.Record(change.Change{Kind: change.SequenceMoved})
		}
		return nil
	}))
}

func (f *watchedFeed) startBus(t *testing.T, broker *servers.NATS) *bus.Bus {
	t.Helper()
	b := bus.Start(t.Context(), bus.Options{
		URLs: broker.URL, Installation: strings.Repeat("0", 32), Feed: f, Log: slog.New(slog.NewTextHandler(t.Output(), nil)),
	})
	t.Cleanup(func() { check(t, b.Close(context.Background())) })
	eventually(t, "the streams", func() (bool, error) { return b.Status().Err == nil, nil })
	return b
}

func TestNATSWakesTheOtherNodes(t *testing.T) {
	t.Parallel()
	broker, database := servers.OwnNATS(t), servers.PostgresDatabase(t)
	writer, reader := openFeed(t, database), openFeed(t, database)
	reader.startBus(t, broker)
	writer.startBus(t, broker)
	// A busy machine may let the reader publish a change first, and it does not hear itself.
	eventually(t, "the reader to be woken", func() (bool, error) {
		writer.record(t, 1)
		return reader.earlyReads.Load() > 0, nil
	})
}

func TestNATSCountsChangesThatLeftTheFeed(t *testing.T) {
	t.Parallel()
	broker, feed := servers.OwnNATS(t), openFeed(t, servers.PostgresDatabase(t))
	feed.record(t, 3)
	check(t, feed.Trim(t.Context(), time.Now().Add(2*change.Retention)))
	feed.record(t, 2)

	b := feed.startBus(t, broker)
	eventually(t, "the position to be saved", func() (bool, error) {
		lanes, err := feed.LaneProgress(t.Context())
		return len(lanes) == 1 && lanes[0].Published == 5, err
	})
	if s := b.Status(); s.ChangesSkipped != 3 || s.ChangesPublished != 2 {
		t.Errorf("of 3 trimmed and 2 kept changes: %+v", s)
	}
}
