package test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/testkit/process"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

// patiently keeps a busy machine from being taken for an outage.
const patiently = "?timeout=10s"

func withRedis(url string) func(*config.Settings) {
	return func(s *config.Settings) { s.Redis = url }
}

// redisNode returns once the node uses Redis, and will preload no later link.
func redisNode(t *testing.T, database, url string, adjust ...func(*config.Settings)) *apitest.Server {
	t.Helper()
	node := apitest.Start(t, database, append(adjust, withRedis(url))...)
	_, err := process.NewClient(node.URL, node.Key).WaitWarm(t.Context())
	check(t, err)
	awaitRedis(t, node, "the second cache", caching)
	return node
}

func caching(s client.RedisStatus) bool { return s.Caching }
func away(s client.RedisStatus) bool    { return !s.Connected && s.Failures > 0 && s.Error != "" }

func redisStatus(t *testing.T, node *apitest.Server) client.RedisStatus {
	t.Helper()
	return *apitest.Read[client.ServerStatus](t, node, "/status").Redis
}

func awaitRedis(t *testing.T, node *apitest.Server, what string, done func(client.RedisStatus) bool) {
	t.Helper()
	eventually(t, what, func() (bool, error) { return done(redisStatus(t, node)), nil })
}

func redisDo(t *testing.T, server *servers.Redis, command ...string) string {
	t.Helper()
	output, err := server.Do(command...)
	check(t, err)
	return output
}

// hearAll has the node read the feed, as any unknown code does.
func hearAll(t *testing.T, node *apitest.Server) {
	t.Helper()
	node.Send(t, http.MethodHead, "/unknown", nil).Has(t, http.StatusNotFound)
}

// shareThroughRedis repeats a round until b gets from Redis all that a read, since a busy machine can turn a hit into a miss.
func (p pair) shareThroughRedis(t *testing.T) {
	t.Helper()
	eventually(t, "a link and a space from Redis", func() (bool, error) {
		link := p.a.Create(t, `{"url": "https://example.com/secret-place"}`)
		space := p.a.Register(t, `{"handle": "team-%d", "attributes": {"a": "\u0041<", "n": 1.50}}`, link.ID)
		hearAll(t, p.b)
		awaitRedis(t, p.a, "a fresh feed", caching)
		before := redisStatus(t, p.a)
		p.a.Visit(t, "/"+link.Code).LeadsTo(t, link.URL)
		want := p.a.Call(t, "GET "+space.Path(), "")
		// The fills go out after the next read of the feed.
		for tries := 0; tries < 200 && redisStatus(t, p.a).Writes < before.Writes+2; tries++ {
			hearAll(t, p.a)
			time.Sleep(10 * time.Millisecond)
		}

		was := apitest.Read[client.ServerStatus](t, p.b, "/status")
		p.b.Visit(t, "/"+link.Code).LeadsTo(t, link.URL)
		if got := p.b.Call(t, "GET "+space.Path(), ""); got.Status != http.StatusOK || got.Body != want.Body {
			t.Fatalf("one node has %s\nand the other %s", want.Body, got.Body)
		}
		is := apitest.Read[client.ServerStatus](t, p.b, "/status")
		hit := is.Redis.LinkHits > was.Redis.LinkHits
		if hit && is.LinkCache.StoreReads != was.LinkCache.StoreReads {
			t.Fatal("a hit counts as a read of the database")
		}
		return hit && is.Redis.SpaceHits > was.Redis.SpaceHits, nil
	})
}

func TestRedisServesNodesAndMayBeLost(t *testing.T) {
	t.Parallel()
	for name, start := range map[string]func(*testing.T) []*servers.Redis{
		"single":  func(t *testing.T) []*servers.Redis { return []*servers.Redis{servers.OwnRedis(t)} },
		"cluster": servers.OwnRedisCluster,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			shards, database := start(t), servers.PostgresDatabase(t)
			address := shards[0].URL + patiently
			p := pair{a: redisNode(t, database, address, limited), b: redisNode(t, database, address, limited)}
			if redisStatus(t, p.a).Cluster != (len(shards) > 1) {
				t.Error("the status has the wrong kind")
			}
			p.shareThroughRedis(t)
			p.limitsAreShared(t)
			for _, shard := range shards {
				wantOnlyExpiringAndOpaqueKeys(t, shard, redisStatus(t, p.a).Installation)
			}

			begun := p.a.WithKey(t, `{"name": "begun"}`)
			begun.Call(t, "GET /links", "").Has(t, http.StatusOK)
			lost := shards[len(shards)-1]
			lost.Crash()
			eventually(t, "the breakers to open", func() (bool, error) {
				link := p.a.Create(t, `{"url": "https://example.com/meanwhile"}`)
				p.a.Visit(t, "/"+link.Code).LeadsTo(t, link.URL)
				p.b.Visit(t, "/"+link.Code).LeadsTo(t, link.URL)
				return away(redisStatus(t, p.a)) && away(redisStatus(t, p.b)), nil
			})
			wantAllowed(t, "calls on one node, after one with Redis", sharedLimit-1, func(int) apitest.Answer { return begun.Call(t, "GET /links", "") })

			check(t, lost.Resume())
			awaitRedis(t, p.a, "Redis to be back", caching)
			awaitRedis(t, p.b, "Redis to be back", caching)
			p.shareThroughRedis(t)
		})
	}
}

func wantOnlyExpiringAndOpaqueKeys(t *testing.T, server *servers.Redis, installation string) {
	t.Helper()
	const flawed = `#!lua flags=allow-cross-slot-keys
	local found = {}
	for _, key in ipairs(redis.call('KEYS', '*')) do
		local all = key .. (redis.call('TYPE', key).ok == 'string' and redis.call('GET', key) or '')
		if redis.call('PTTL', key) == -1 or key:find(ARGV[1], 1, true) ~= 1 or all:find('secret%-') or all:find('203%.0%.113') then
			table.insert(found, key)
		end
	end
	return found`
	if keys := redisDo(t, server, "EVAL", flawed, "0", "jaunt:"+installation+":"); keys != "" {
		t.Errorf("these keys never expire, lack the prefix or show a secret:\n%s", keys)
	}
}

func TestRedisThatHangsStopsNothing(t *testing.T) {
	t.Parallel()
	network := servers.NewProxy(t, servers.OwnRedis(t).URL)
	network.Hang()
	node := apitest.Start(t, "", withRedis(network.URL), limited)
	serve := func() {
		link := node.Create(t, `{"url": "https://example.com/"}`)
		node.Visit(t, "/"+link.Code).LeadsTo(t, link.URL)
	}
	serve()
	network.Restore()
	awaitRedis(t, node, "Redis", caching)

	network.Hang()
	eventually(t, "the breaker to open", func() (bool, error) {
		serve()
		return away(redisStatus(t, node)), nil
	})
	// The node's own polls may each have one call left.
	before := redisStatus(t, node).Failures
	for range 20 {
		serve()
	}
	if waited := redisStatus(t, node).Failures - before; waited > 3 {
		t.Errorf("%d more calls waited for Redis", waited)
	}
	network.Restore()
}

func TestRedisKeepsInstallationsAndPasswordsApart(t *testing.T) {
	t.Parallel()
	server := servers.OwnRedis(t)
	var keys []*apitest.Server
	for i := range 2 {
		node := redisNode(t, "", server.URL+patiently, limited)
		link := node.Create(t, `{"url": %s, "code": "same"}`, fmt.Sprint("https://example.com/", i))
		node.Visit(t, "/same").LeadsTo(t, link.URL)
		awaitRedis(t, node, "the fill", func(s client.RedisStatus) bool { return s.Writes > 0 })
		keys = append(keys, node.WithKey(t, `{"name": "first"}`))
	}
	wantAllowed(t, "calls with two installations' first keys", 2*sharedLimit, func(i int) apitest.Answer { return keys[i%2].Call(t, "GET /links", "") })

	wrong, err := url.Parse(server.URL + patiently)
	check(t, err)
	wrong.User = url.UserPassword("", "hush")
	node := start(t, process.Options{Args: []string{"--redis", wrong.String()}})
	eventually(t, "the log to name the cause", func() (bool, error) { return strings.Contains(node.Output(), "WRONGPASS"), nil })
	status, err := process.Call[client.ServerStatus](node.Client, process.Request{Method: http.MethodGet, Path: "/status"})
	check(t, err)
	if shown := status.Redis.Error; !strings.Contains(shown, "WRONGPASS") || strings.Contains(shown+node.Output(), "hush") {
		t.Errorf("the status says %q, and the log:\n%s", shown, node.Output())
	}
}
