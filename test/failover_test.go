package test

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/receipt"
	"github.com/jaunt/jaunt/internal/sequence"
	"github.com/jaunt/jaunt/internal/store"
	"github.com/jaunt/jaunt/internal/store/storetest"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

func newReplicatedDatabase(t *testing.T, r servers.Replicated) []string {
	t.Helper()
	urls, err := r.NewDatabase()
	check(t, err)
	return urls
}

// connectTo takes a URL with one host.
func connectTo(t *testing.T, database string) *sql.DB {
	t.Helper()
	address, err := url.Parse(database)
	check(t, err)
	driver := "pgx"
	if password, _ := address.User.Password(); address.Scheme == "mysql" {
		driver, database = "mysql", address.User.Username()+":"+password+"@tcp("+address.Host+")"+address.Path
	}
	db, err := sql.Open(driver, database)
	check(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}

// steadyWrites makes links and takes IDs on both nodes. It repeats a link that gets 503 on the other node.
type steadyWrites struct {
	pair
	stop    context.CancelFunc
	running sync.WaitGroup

	mu     sync.Mutex
	titles []string
	ids    []int64
	// made counts the links of each node.
	made [2]int
}

func (p pair) writeSteadily(t *testing.T) *steadyWrites {
	const writers, mostEach = 4, 2000
	// With so small a step, nearly every request leases IDs anew.
	post(t, p.a, "/sequences", `{"name": "steady", "step": 2}`)
	ctx, stop := context.WithCancel(t.Context())
	w := &steadyWrites{pair: p, stop: stop}
	t.Cleanup(w.running.Wait)
	for writer := range writers {
		w.running.Go(func() {
			for i := 0; i < mostEach && ctx.Err() == nil; i++ {
				w.writeOne(t, writer, fmt.Sprintf("w%d-%d", writer, i))
				time.Sleep(10 * time.Millisecond)
			}
		})
	}
	w.awaitProgress(t)
	return w
}

func (w *steadyWrites) writeOne(t *testing.T, node int, title string) {
	for ; t.Context().Err() == nil; node++ {
		answer := createOnce(t, w.node(node), title, "")
		if answer.Status == http.StatusCreated {
			break
		}
		answer.Has(t, http.StatusServiceUnavailable)
		time.Sleep(50 * time.Millisecond)
	}
	var taken struct{ IDs []int64 }
	if answer := w.node(node).Call(t, "POST /sequences/steady/next?count=3", ""); answer.Status != http.StatusServiceUnavailable {
		if err := json.Unmarshal([]byte(answer.Body), &taken); err != nil || len(taken.IDs) != 3 {
			t.Errorf("%v; want three IDs", answer)
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.titles, w.ids = append(w.titles, title), append(w.ids, taken.IDs...)
	w.made[node%2]++
}

// awaitProgress returns once each node has made more links.
func (w *steadyWrites) awaitProgress(t *testing.T) {
	t.Helper()
	made := func() [2]int {
		w.mu.Lock()
		defer w.mu.Unlock()
		return w.made
	}
	before := made()
	eventually(t, "writes on both nodes", func() (bool, error) {
		now := made()
		return now[0] > before[0]+20 && now[1] > before[1]+20, nil
	})
}

func (w *steadyWrites) stopAndCheck(t *testing.T) {
	t.Helper()
	w.stop()
	w.running.Wait()
	var stored []string
	for i, l := range w.b.List(t, "limit=1000") {
		if strings.HasPrefix(l.Title, "w") {
			stored = append(stored, l.Title)
			w.node(i).Visit(t, "/"+l.Code).LeadsTo(t, l.URL)
		}
	}
	slices.Sort(stored)
	if slices.Sort(w.titles); !slices.Equal(stored, w.titles) {
		t.Errorf("%d links are stored, want each of %d once", len(stored), len(w.titles))
	}
	slices.Sort(w.ids)
	if distinct := len(slices.Compact(slices.Clone(w.ids))); distinct != len(w.ids) || distinct == 0 {
		t.Errorf("of %d IDs, %d are distinct", len(w.ids), distinct)
	}
}

func eachPrimaryAndReplica(t *testing.T, test func(t *testing.T, primary, replica *servers.Server, urls []string)) {
	t.Parallel()
	for _, topology := range []servers.Topology{servers.PostgresStandby, servers.MariaDBReplica} {
		t.Run(string(topology), func(t *testing.T) {
			t.Parallel()
			r := servers.Replicate(t, topology)
			test(t, r[0], r[1], newReplicatedDatabase(t, r))
		})
	}
}

func TestAPromotionAfterACrashLosesNothing(t *testing.T) {
	eachPrimaryAndReplica(t, func(t *testing.T, primary, replica *servers.Server, urls []string) {
		p := pair{a: apitest.Start(t, servers.JoinHosts(urls[0], urls[1])), b: apitest.Start(t, servers.JoinHosts(urls[1], urls[0]))}
		writes := p.writeSteadily(t)
		// The replica has these commits, but shows them only after its promotion.
		check(t, replica.PauseReplay())
		writes.awaitProgress(t)
		primary.Crash()
		check(t, primary.ResumeReadOnly())
		// Both hosts answer, but neither can say that a code is unknown.
		for range 20 {
			p.a.Visit(t, "/unknown").Has(t, http.StatusServiceUnavailable)
			time.Sleep(50 * time.Millisecond)
		}
		_, err := storetest.At(t, servers.JoinHosts(urls...)).TryOpen(t)
		if err == nil || strings.Count(err.Error(), "takes no writes") != 2 {
			t.Errorf("a start without a primary gave %v", err)
		}

		check(t, replica.Promote())
		writes.awaitProgress(t)
		writes.stopAndCheck(t)
	})
}

func TestAPromotionDuringAHangLosesNothing(t *testing.T) {
	eachPrimaryAndReplica(t, func(t *testing.T, _, replica *servers.Server, urls []string) {
		network := servers.NewProxy(t, urls[0])
		database := servers.JoinHosts(network.URL, urls[1])
		p := pair{a: apitest.Start(t, database), b: apitest.Start(t, database)}
		writes := p.writeSteadily(t)
		network.LoseNextCommit(servers.Loss{Hangs: true})
		eventually(t, "the hang", func() (bool, error) { return !network.Armed(), nil })
		check(t, replica.Promote())
		writes.awaitProgress(t)

		// The old primary is back, and knows nothing of the promotion.
		network.Restore()
		late, err := storetest.At(t, database).TryOpen(t)
		writes.awaitProgress(t)
		writes.stopAndCheck(t)
		if strings.HasPrefix(database, "mysql") {
			if err == nil || !strings.Contains(err.Error(), "set read_only") {
				t.Errorf("a start with two primaries gave %v", err)
			}
			return
		}
		check(t, err)
		post(t, p.a, "/sequences", `{"name": "after"}`)
		if _, found, err := late.Sequence(t.Context(), "after"); !found {
			t.Errorf("a node that started late is on the old primary (%v)", err)
		}
	})
}

// raise adds one to a counter, and calls meanwhile in each try.
func raise(ctx context.Context, s *store.Store, name string, meanwhile func()) error {
	return s.WriteSequences(ctx, func(tx sequence.Tx) error {
		counter, _ := tx.Sequence(name)
		meanwhile()
		counter.Name, counter.Next = name, counter.Next+1
		tx.PutSequence(counter)
		return nil
	})
}

func wantCounter(t *testing.T, s *store.Store, name string, want int64) {
	t.Helper()
	if counter, _, err := s.Sequence(t.Context(), name); counter.Next != want || err != nil {
		t.Errorf("the counter %s is at %d (%v), want %d", name, counter.Next, err, want)
	}
}

func TestWritesNeitherSucceedNorPileUpWithoutTheSynchronousStandby(t *testing.T) {
	t.Parallel()
	r := servers.Replicate(t, servers.PostgresStandby)
	urls := newReplicatedDatabase(t, r)
	db, admin := storetest.At(t, urls[0]), connectTo(t, urls[0])
	s, other := db.Open(t), db.Open(t)
	answers := make(chan error, 2)
	raiseOnce := func(s *store.Store) {
		answers <- s.WriteSequences(t.Context(), func(tx sequence.Tx) error {
			if _, done := tx.(*store.Tx).Receipt("once"); !done {
				tx.PutSequence(sequence.Sequence{Name: "counter", Next: 1})
				tx.(*store.Tx).AddReceipt(receipt.Receipt{ID: "once", Sealed: []byte{1}})
			}
			return nil
		})
	}
	r[1].Crash()
	go raiseOnce(s)
	// After this the primary shows the commit, though no other server has it.
	eventually(t, "a commit that waits for the standby", func() (ended bool, err error) {
		err = admin.QueryRow("SELECT COUNT(pg_terminate_backend(pid)) > 0 FROM pg_stat_activity WHERE wait_event = 'SyncRep'").Scan(&ended)
		return ended, err
	})
	go raiseOnce(other)

	if err := raise(t.Context(), s, "counter", func() {}); !fault.Is(err, fault.Unavailable) || !strings.Contains(err.Error(), "nothing was stored") {
		t.Errorf("a write behind the stuck one gave %v", err)
	}
	if len(answers) > 0 {
		t.Error("the write or its repetition was answered without the standby")
	}
	check(t, r[1].Resume())
	check(t, errors.Join(<-answers, <-answers))
	check(t, raise(t.Context(), s, "counter", func() {}))
	wantCounter(t, s, "counter", 2)
}
