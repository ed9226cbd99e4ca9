package store_test

import (
	"bytes"
	"errors"
	"fmt"
	"net/url"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/store"
	"github.com/jaunt/jaunt/internal/store/storetest"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

// So many links have rows on both shards.
const linksPerWrite = 16

// watchedShards is a database whose shards are behind proxies.
type watchedShards struct {
	*storetest.Database
	url     string
	proxies []*servers.Proxy
}

func watchShards(t *testing.T, sharded *servers.Sharded) (w watchedShards) {
	var addresses []string
	for _, shard := range sharded.Shards {
		proxy := servers.NewProxy(t, "mysql://"+shard.Address())
		w.proxies, addresses = append(w.proxies, proxy), append(addresses, must(url.Parse(proxy.URL)).Host)
	}
	w.url = must(sharded.NewDatabaseVia(addresses...))
	w.Database = storetest.At(t, w.url)
	return w
}

// before calls act just before the nth such statement from now reaches a shard.
func (w watchedShards) before(nth int64, statement string, act func(shard int)) {
	var seen atomic.Int64
	for shard, proxy := range w.proxies {
		proxy.Watch(func(sent []byte) {
			if bytes.Contains(sent, []byte(statement)) && seen.Add(1) == nth {
				act(shard)
			}
		})
	}
}

func (w watchedShards) wantWholeLinks(t *testing.T, sharded *servers.Sharded, count int64, moment string) {
	t.Helper()
	for _, table := range []string{"links", "codes", "link_marks", "link_ranks", "link_digests"} {
		if rows := must(sharded.RowsPerShard(w.url, table)); rows[0]+rows[1] != count {
			t.Fatalf("%s: the shards have %v rows of %s for %d links", moment, rows, table, count)
		}
	}
}

// touch is a write that may be repeated, and that reaches every shard.
func touch(tx *store.Tx) error {
	tx.Defer("DELETE FROM links WHERE id < 0")
	return nil
}

func touchFirstShard(tx *store.Tx) error {
	tx.Defer("DELETE FROM leases WHERE name = ''")
	return nil
}

func persistently(t *testing.T, step func() error) {
	t.Helper()
	for began := time.Now(); ; time.Sleep(20 * time.Millisecond) {
		if err := step(); err == nil {
			return
		} else if time.Since(began) > time.Minute {
			t.Fatal(err)
		}
	}
}

func await[T any](t *testing.T, came <-chan T, moment string) (value T) {
	t.Helper()
	select {
	case value = <-came:
	case <-time.After(30 * time.Second):
		t.Fatalf("%s: the moment never came", moment)
	}
	return value
}

func nothingIsUnfinished(sharded *servers.Sharded) error {
	var listed int
	if err := sharded.Node.Admin().QueryRow("SELECT COUNT(*) FROM mysql.spider_xa").Scan(&listed); err != nil || listed > 0 {
		return errors.Join(err, fmt.Errorf("the Spider node lists %d commits", listed))
	}
	for i, shard := range sharded.Shards {
		rows, err := shard.Admin().Query("XA RECOVER")
		if err != nil {
			return err
		}
		prepared := rows.Next()
		if err := errors.Join(rows.Err(), rows.Close()); err != nil || prepared {
			return errors.Join(err, fmt.Errorf("shard %d has a prepared transaction", i+1))
		}
	}
	return nil
}

func TestACrashInMidCommitLeavesNoHalfWrittenRecord(t *testing.T) {
	servers.OnShards(t, func(t *testing.T, sharded *servers.Sharded) {
		db := watchShards(t, sharded)
		s, other, heard, heardByOther := db.Open(t), db.Open(t), &recorder{}, &recorder{}
		s.Subscribe(heard)
		other.Subscribe(heardByOther)
		target := func(shard int) []*servers.Server { return sharded.Shards[shard : shard+1] }
		check(t, s.Write(t.Context(), addingRange(1, 1)))
		var next, stored int64 = 2, 1
		for _, c := range []struct {
			moment    string
			nth       int64
			statement string
			victims   func(shard int) []*servers.Server
			commits   bool
		}{
			{"one shard has prepared, and the other dies", 2, "xa prepare", target, false},
			{"one shard has prepared, and both die", 2, "xa prepare", func(int) []*servers.Server { return sharded.Shards }, false},
			{"both have prepared, and one dies", 1, "xa commit", target, true},
			{"one has committed, and the other dies", 2, "xa commit", target, true},
			{"one has committed, and dies with the other and the Spider node", 2, "xa commit",
				func(int) []*servers.Server { return append([]*servers.Server{sharded.Node}, sharded.Shards...) }, true},
		} {
			crashed := make(chan []*servers.Server, 1)
			db.before(c.nth, c.statement, func(shard int) {
				for _, victim := range c.victims(shard) {
					victim.Crash()
				}
				crashed <- c.victims(shard)
			})
			err := s.Write(t.Context(), addingRange(next, linksPerWrite))
			if !fault.Is(err, fault.Unavailable) || c.commits && !errors.Is(err, store.ErrInDoubt) {
				t.Errorf("%s: the write gave %v", c.moment, err)
			}
			victims := await(t, crashed, c.moment)
			if c.commits && other.CatchUp()() == nil {
				t.Errorf("%s: another node takes itself to be up to date", c.moment)
			}
			for began := time.Now(); c.commits && other.Write(t.Context(), touchFirstShard) == nil; time.Sleep(20 * time.Millisecond) {
				if time.Since(began) > 30*time.Second {
					t.Errorf("%s: another node goes on with writes of which nobody can hear", c.moment)
					break
				}
			}
			for _, victim := range victims {
				check(t, victim.Resume())
			}
			persistently(t, func() error { return nothingIsUnfinished(sharded) })
			persistently(t, func() error { return s.Write(t.Context(), touch) })
			check(t, s.Write(t.Context(), addingRange(next+linksPerWrite, 1)))
			persistently(t, other.CatchUp())

			if stored++; c.commits {
				stored += linksPerWrite
			}
			db.wantWholeLinks(t, sharded, stored, c.moment)
			for _, r := range []*recorder{heard, heardByOther} {
				if changes, lost := r.heard(); int64(len(changes)) != stored || changes[stored-1].Number != stored || lost > 0 {
					t.Fatalf("%s: a node heard of %d of %d links, and lost its place %d times", c.moment, len(changes), stored, lost)
				}
			}
			next += linksPerWrite + 1
		}
	})
}

// A shard that is back at once could be given the rest of a transaction whose start it has lost.
func TestABrokenConnectionToAShardNeverPartsAWrite(t *testing.T) {
	servers.OnShards(t, func(t *testing.T, sharded *servers.Sharded) {
		db := watchShards(t, sharded)
		s := db.Open(t)
		// Spider repeats for a second the error of a table that it failed to open, so have it open them all.
		check(t, s.Write(t.Context(), addingRange(1, linksPerWrite)))
		var next, stored int64 = 1 + linksPerWrite, linksPerWrite
		for _, statement := range []string{"insert into", "xa end", "xa prepare", "xa commit"} {
			for victim, proxy := range db.proxies {
				cut := make(chan int, 1)
				db.before(2, statement, func(int) {
					proxy.Cut()
					proxy.Restore()
					cut <- victim
				})
				err := s.Write(t.Context(), addingRange(next, linksPerWrite))
				moment := fmt.Sprintf("shard %d was cut off at %q, and the write gave %v", victim+1, statement, err)
				if await(t, cut, moment); err != nil && !fault.Is(err, fault.Unavailable) {
					t.Fatal(moment)
				}
				persistently(t, func() error { return nothingIsUnfinished(sharded) })
				// Only a node that is no longer in doubt writes.
				persistently(t, func() error { return s.Write(t.Context(), touch) })
				var found bool
				persistently(t, func() (err error) {
					_, found, err = s.LinkByCode(t.Context(), 1, fmt.Sprint("c", next))
					return err
				})
				if err == nil || found && errors.Is(err, store.ErrInDoubt) {
					stored += linksPerWrite
				}
				db.wantWholeLinks(t, sharded, stored, moment)
				next += linksPerWrite
			}
		}
	})
}

func TestNobodyHearsOfACommitBeforeEveryShardHasIt(t *testing.T) {
	servers.OnShards(t, func(t *testing.T, sharded *servers.Sharded) {
		db := watchShards(t, sharded)
		s, other, heard := db.Open(t), db.Open(t), &recorder{}
		other.Subscribe(heard)
		held, release, written := make(chan struct{}), make(chan struct{}), make(chan error)
		db.before(2, "xa commit", func(int) {
			close(held)
			<-release
		})
		go func() { written <- s.Write(t.Context(), addingRange(1, linksPerWrite)) }()
		await(t, held, "between two commits")
		err := other.CatchUp()()
		early, _ := heard.heard()
		close(release)
		check(t, <-written)
		if err == nil || len(early) > 0 {
			t.Errorf("with a shard yet to commit, another node heard %d changes, and catching up gave %v", len(early), err)
		}
		persistently(t, other.CatchUp())
		if changes, _ := heard.heard(); len(changes) != linksPerWrite {
			t.Errorf("in the end it heard %d changes", len(changes))
		}
	})
}

func TestACommitWaitsForItsOwnShardEvenIfThatMoves(t *testing.T) {
	servers.OnShards(t, func(t *testing.T, sharded *servers.Sharded) {
		db, neighbour := watchShards(t, sharded), storetest.At(t, must(sharded.NewDatabase())).Open(t)
		s := db.Open(t)
		check(t, s.Write(t.Context(), addingRange(1, linksPerWrite)))
		db.before(2, "xa commit", func(shard int) { db.proxies[shard].Cut() })
		if err := s.Write(t.Context(), addingRange(1+linksPerWrite, linksPerWrite)); !errors.Is(err, store.ErrInDoubt) {
			t.Errorf("the write gave %v", err)
		}
		// The neighbour's shards have the same hosts, but other ports.
		time.Sleep(3 * time.Second)
		var listed int
		if check(t, sharded.Node.Admin().QueryRow("SELECT COUNT(*) FROM mysql.spider_xa").Scan(&listed)); listed != 1 {
			t.Errorf("%d commits are listed, want the one that waits", listed)
		}
		check(t, neighbour.Close())

		must(sharded.SetUp(must(url.Parse(db.url)).Path[1:], sharded.Shards[0].Address(), sharded.Shards[1].Address()))
		sharded.Node.Crash()
		check(t, sharded.Node.Resume())
		persistently(t, func() error { return nothingIsUnfinished(sharded) })
		persistently(t, func() error { return s.Write(t.Context(), touch) })
		db.wantWholeLinks(t, sharded, 2*linksPerWrite, "after the move")
	})
}
