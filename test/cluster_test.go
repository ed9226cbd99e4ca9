package test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/testkit"
	"github.com/jaunt/jaunt/internal/testkit/process"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

// cluster is three nodes behind nginx, on a real server of each engine.
type cluster struct {
	nodes   []*process.Server
	front   *process.Client
	engines map[string]stoppable
	load    *clusterLoad
}

type stoppable interface {
	Crash()
	Resume() error
}

func startCluster(t *testing.T, databases []string) *cluster {
	const key = "the-key-of-the-whole-cluster"
	clickHouse, warehouse := servers.OwnWarehouse(t)
	bus, redis := servers.OwnNATS(t), servers.OwnRedis(t)
	c := &cluster{engines: map[string]stoppable{"Redis": redis, "NATS": bus, "ClickHouse": clickHouse}}
	addresses := []string{freeAddress(t), freeAddress(t), freeAddress(t)}
	for _, address := range addresses {
		c.nodes = append(c.nodes, start(t, process.Options{Key: key, Args: []string{
			"--listen", address, "--base-url", "https://go.example.com", "--drain-time", "1s", "--memory", "256MiB",
			"--database", servers.JoinHosts(databases...), "--database-replicas", servers.JoinHosts(databases[1:]...),
			"--warehouse", warehouse, "--nats", bus.URL, "--redis", redis.URL,
		}}))
	}
	c.front = process.NewClient(startExampleProxy(t, addresses, addresses), key)
	c.load = startClusterLoad(t, c.front)
	c.awaitService(t, "the start")
	return c
}

// awaitService returns once every node has had more visitors, and every writer more answers. It then checks that a new
// link works at once on every node, and that an edit reaches all.
func (c *cluster) awaitService(t *testing.T, after string) {
	t.Helper()
	for _, node := range c.nodes {
		recorded := func() int64 {
			// A node cannot check the key while it has no database.
			status, _ := node.Status()
			return status.Clicks.Recorded
		}
		before := recorded()
		testkit.Until(t, "each node has visitors after "+after, func() bool { return recorded() > before+100 })
	}
	c.load.awaitWrites(t)
	for _, node := range c.nodes {
		eventually(t, "a ready node after "+after, func() (bool, error) {
			answer, err := node.Visit(http.MethodGet, "-/ready", nil)
			return answer.Status == http.StatusOK, err
		})
	}

	w := &writer{name: fmt.Sprint("probe-", len(c.load.probes)), links: 1}
	c.load.probes = append(c.load.probes, w)
	check(t, c.load.create(w))
	link := &w.writes[0].link
	for _, node := range c.nodes {
		check(t, node.CheckRedirect(link.Code, link.URL))
	}
	link.URL += "/edited"
	check(t, c.load.retry(func() error {
		_, err := c.front.Edit(link.Code, link.URL)
		return err
	}))
	for _, node := range c.nodes {
		testkit.Until(t, "an edit shows after "+after, func() bool { return node.CheckRedirect(link.Code, link.URL) == nil })
	}
}

func (c *cluster) killANode(t *testing.T) {
	killed, others := c.nodes[0], c.nodes[1:]
	// The node has run for longer than the tolerated loss, or losing all of its clicks would pass.
	time.Sleep(time.Until(c.load.began.Add(2 * toleratedLoss)))
	c.load.killing = time.Now()
	killed.Kill()
	c.load.killed = time.Now()
	c.nodes = others
	c.awaitService(t, "the kill of a node")
	c.nodes = append(others, start(t, killed.Options))
	c.awaitService(t, "its return")
}

func (c *cluster) restartInTurn(t *testing.T) {
	for i, node := range c.nodes {
		c.nodes[i] = restart(t, node)
		c.awaitService(t, "a restart")
	}
}

func (c *cluster) stopEachEngine(t *testing.T) {
	for name, engine := range c.engines {
		engine.Crash()
		c.awaitService(t, "the stop of "+name)
		check(t, engine.Resume())
		for _, node := range c.nodes {
			testkit.Until(t, "a node uses "+name+" again", func() bool {
				s, err := process.Call[client.ServerStatus](node.Client, process.Request{Method: http.MethodGet, Path: "/status"})
				return err == nil && s.Redis.Caching && s.NATS.Connected && s.NATS.Error == "" && s.Clicks.Error == ""
			})
		}
	}
	c.awaitService(t, "the engines' return")
}

func TestAClusterOutlastsItsFaults(t *testing.T) {
	t.Parallel()
	databases := servers.Replicate(t, servers.PostgresStandby)
	c := startCluster(t, newReplicatedDatabase(t, databases))
	c.killANode(t)
	c.restartInTurn(t)
	c.stopEachEngine(t)
	databases[0].Crash()
	c.load.awaitClicks(t, 500)
	check(t, databases[1].Promote())
	c.awaitService(t, "the promotion")
	c.finish(t)
}

// outlastTheKillOfAMember is the last part of TestGalera, whose members are slow to start.
func outlastTheKillOfAMember(t *testing.T, members servers.Replicated, meanwhile func()) {
	c := startCluster(t, newReplicatedDatabase(t, members))
	members[0].Crash()
	c.awaitService(t, "the kill of a member")
	meanwhile()
	c.finish(t)
}
