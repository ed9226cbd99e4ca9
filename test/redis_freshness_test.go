package test

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"reflect"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/cache"
	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/proxy"
	"github.com/jaunt/jaunt/internal/redis"
	"github.com/jaunt/jaunt/internal/space"
	"github.com/jaunt/jaunt/internal/store"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/testkit/servers"
	"github.com/jaunt/jaunt/internal/throttle"
)

var quietLog = slog.New(slog.DiscardHandler)

func connectToRedis(t *testing.T, server *servers.Redis) *redis.Client {
	t.Helper()
	address, err := redis.ParseAddress(server.URL + patiently)
	check(t, err)
	remote := redis.Start(t.Context(), address, "test", quietLog)
	t.Cleanup(func() { remote.Close() })
	eventually(t, "Redis", func() (bool, error) { return remote.Status().Connected, nil })
	return remote
}

// forgetful is a node without a memory, so that Redis is asked each time.
type forgetful struct {
	*store.Store
	second *cache.Second
	// afterRead runs once, between a read of the database and its fill.
	afterRead func()
}

func startForgetful(t *testing.T, database string, server *servers.Redis, release string) *forgetful {
	t.Helper()
	records, err := store.Open(t.Context(), store.Options{URL: database, Log: quietLog})
	check(t, err)
	n := &forgetful{Store: records}
	n.second = cache.NewSecond(connectToRedis(t, server), records, []byte("secret"), release)
	records.Subscribe(n.second)
	n.second.Start(t.Context(), quietLog)
	t.Cleanup(n.stop)
	eventually(t, "an era", func() (bool, error) { return n.second.Stats().Ready, nil })
	return n
}

func (n *forgetful) stop() {
	n.second.Close()
	n.Close()
}

func (n *forgetful) RoutesAsHeard(ctx context.Context, domainID int64, folded string) ([]link.Route, error) {
	routes, err := n.Store.RoutesAsHeard(ctx, domainID, folded)
	if run := n.afterRead; run != nil {
		n.afterRead = nil
		run()
	}
	return routes, err
}

// wantStored looks a code up, and reports whether Redis answered. The answer must be the database's.
func (n *forgetful) wantStored(t *testing.T, code string) (hit bool) {
	t.Helper()
	check(t, n.CatchUp()())
	want, err := n.Routes(t.Context(), domain.DefaultID, code)
	check(t, err)
	before := n.second.Stats().LinkHits
	got, err := n.second.Routes(n).RoutesAsHeard(t.Context(), domain.DefaultID, code)
	if check(t, err); !reflect.DeepEqual(got, want) {
		t.Fatalf("/%s gives %+v, but the database has %+v", code, got, want)
	}
	return n.second.Stats().LinkHits > before
}

func (n *forgetful) awaitHits(t *testing.T, codes ...string) {
	t.Helper()
	eventually(t, "hits", func() (bool, error) {
		all := true
		for _, code := range codes {
			all = n.wantStored(t, code) && all
		}
		return all, nil
	})
}

// spaceName also reports whether Redis answered.
func (n *forgetful) spaceName(t *testing.T, id int64) (name string, hit bool) {
	t.Helper()
	check(t, n.CatchUp()())
	before := n.second.Stats().SpaceHits
	check(t, n.second.Spaces(n.Store).Spaces(t.Context(), []int64{id}, func(s *space.Space) { name = s.Name }))
	return name, n.second.Stats().SpaceHits > before
}

func createCodes(t *testing.T, writer *apitest.Server, codes ...string) {
	t.Helper()
	for _, code := range codes {
		writer.Create(t, `{"url": "https://example.com/old", "code": %s}`, code)
	}
}

// In these tests the writer has no Redis, so nothing is ever invalidated.
func TestRedisNeverBringsAnOldValueBack(t *testing.T) {
	t.Parallel()
	server, database := servers.OwnRedis(t), servers.PostgresDatabase(t)
	writer := apitest.Start(t, database)
	changed := []string{"edited", "deleted", "banned", "similar"}
	createCodes(t, writer, append(changed, "kept", "raced")...)
	writer.Create(t, `{"url": "https://example.com/", "code": "smart", "password": "secret-word", "external_id": "x", "max_clicks": 3,
		"expires_at": "2100-01-01T00:00:00Z", "variants": [{"name": "a", "url": "https://example.com/a", "weight": 1},
		{"name": "b", "url": "https://example.com/b", "weight": 2}]}`)
	team := writer.Register(t, `{"handle": "team", "name": "old"}`)
	first := startForgetful(t, database, server, "1")
	first.awaitHits(t, append(changed, "kept", "smart")...)
	eventually(t, "the space", func() (bool, error) {
		_, hit := first.spaceName(t, team.ID)
		return hit, nil
	})
	redisDo(t, server, "SAVE")

	// A read is overtaken by an edit, which the node hears of before the fill.
	first.afterRead = func() {
		writer.Edit(t, "raced", `{"url": "https://example.com/new"}`)
		check(t, first.CatchUp()())
	}
	_, err := first.second.Routes(first).RoutesAsHeard(t.Context(), domain.DefaultID, "raced")
	check(t, err)
	// Fills keep their order, so the raced one is through once a later one is.
	createCodes(t, writer, "later")
	first.awaitHits(t, "later")
	first.awaitHits(t, "raced")

	writer.Edit(t, "edited", `{"url": "https://example.com/new"}`)
	writer.Delete(t, "deleted")
	post(t, writer, "/review/verdicts", `{"verdict": "ban_link", "url": "banned"}`)
	writer.Create(t, `{"url": "https://example.com/new", "code": "Similar"}`)
	writer.Call(t, "PATCH "+team.Path(), `{"name": "new"}`).Has(t, http.StatusOK)
	wantNew := func(n *forgetful) {
		t.Helper()
		for _, code := range changed {
			n.wantStored(t, code)
		}
		if name, _ := n.spaceName(t, team.ID); name != "new" {
			t.Fatalf("the space is named %q", name)
		}
	}
	wantNew(first)
	first.awaitHits(t, "edited", "banned", "similar")

	// Redis comes back with the old entries, to a node that heard none of the changes.
	first.stop()
	server.Crash()
	check(t, server.Resume())
	late := startForgetful(t, database, server, "1")
	// With its fills cut off, the node can only hit what was there before its start.
	late.second.Close()
	late.awaitHits(t, "kept")
	wantNew(late)
	if startForgetful(t, database, server, "2").wantStored(t, "kept") {
		t.Error("another release read the entry")
	}
}

func TestRedisServesANodeThatStartsAmidEdits(t *testing.T) {
	t.Parallel()
	server, database := servers.OwnRedis(t), servers.PostgresDatabase(t)
	writer := apitest.Start(t, database)
	createCodes(t, writer, "busy")
	first := startForgetful(t, database, server, "1")
	first.awaitHits(t, "busy")

	var enough atomic.Bool
	var edits sync.WaitGroup
	edits.Go(func() {
		for i := 0; !enough.Load() && i < 2000; i++ {
			if answer := writer.Call(t, "PATCH /links/busy", fmt.Sprintf(`{"url": "https://example.com/%d"}`, i)); answer.Status != http.StatusOK {
				t.Error(answer)
				return
			}
		}
	})
	finish := func() {
		enough.Store(true)
		edits.Wait()
	}
	defer finish()
	late := startForgetful(t, database, server, "1")
	finish()

	// The other node's entry opens only if this one has counted each edit once.
	late.second.Close()
	first.awaitHits(t, "busy")
	late.awaitHits(t, "busy")
}

func TestRedisForgetsWhatARestoreUndid(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name                               string
		eraIsUndone, writerGoesOn, trimmed bool
	}{
		{"within an era", false, false, false}, {"to before the era", true, false, false},
		{"under a running writer", true, true, false}, {"of a quiet installation", true, false, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			server, database := servers.OwnRedis(t), servers.PostgresDatabase(t)
			writer, db := apitest.Start(t, database), connectTo(t, database)
			eachTable := func(format string) {
				var statements string
				for _, table := range []string{"links", "lanes", "changes"} {
					statements += fmt.Sprintf(format, table)
				}
				_, err := db.Exec("BEGIN; LOCK lanes IN EXCLUSIVE MODE; " + statements + "COMMIT")
				check(t, err)
			}
			createCodes(t, writer, "undone")
			var node *forgetful
			if !c.eraIsUndone {
				node = startForgetful(t, database, server, "1")
			}
			eachTable("CREATE TABLE saved_%[1]s AS TABLE %[1]s; ")
			writer.Edit(t, "undone", `{"url": "https://example.com/undone"}`)
			if c.trimmed {
				_, err := db.Exec("DELETE FROM lanes; DELETE FROM changes")
				check(t, err)
			}
			if c.eraIsUndone {
				node = startForgetful(t, database, server, "1")
			}
			node.awaitHits(t, "undone")
			node.stop()

			eachTable("DELETE FROM %[1]s; INSERT INTO %[1]s TABLE saved_%[1]s; ")
			if c.writerGoesOn {
				createCodes(t, writer, "afterwards")
			}
			startForgetful(t, database, server, "1").awaitHits(t, "undone")
		})
	}
}

func TestRedisIsNotBelievedWithoutTheFeed(t *testing.T) {
	t.Parallel()
	server, database := servers.OwnRedis(t), servers.PostgresDatabase(t)
	writer, network := apitest.Start(t, database), servers.NewProxy(t, database)
	createCodes(t, writer, "edited")
	node := startForgetful(t, network.URL, server, "1")
	node.awaitHits(t, "edited")
	network.Cut()
	writer.Edit(t, "edited", `{"url": "https://example.com/new"}`)
	time.Sleep(time.Second)
	if routes, err := node.second.Routes(node).RoutesAsHeard(t.Context(), domain.DefaultID, "edited"); err == nil {
		t.Errorf("a second after the edit, a node that is cut off got %+v", routes)
	}
}

func TestRedisBlocksCostVisitorsNothing(t *testing.T) {
	remote := connectToRedis(t, servers.OwnRedis(t))
	strikes := throttle.NewShared(remote, []byte("secret")).Strikes("misses",
		throttle.NewStrikes(throttle.Rate{Count: 1, Per: time.Minute}, time.Hour, new(proxy.Trust), quietLog))
	guesser, now := netip.MustParseAddr("203.0.113.1"), time.Now()
	strikes.Note(guesser, now)
	allocations := testing.AllocsPerRun(10000, func() {
		if strikes.Blocked(guesser, now) <= time.Minute || strikes.Blocked(guesser.Next(), now) != 0 {
			t.Fatal("the wrong address is blocked, or without the penalty")
		}
	})
	if allocations > 0 {
		t.Errorf("a check takes %v allocations", allocations)
	}
}
