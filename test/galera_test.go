package test

import (
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/sequence"
	"github.com/jaunt/jaunt/internal/store"
	"github.com/jaunt/jaunt/internal/store/storetest"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

// galera is one database, with a store on each member.
type galera struct {
	urls   []string
	stores [3]*store.Store
}

func TestGalera(t *testing.T) {
	t.Parallel()
	members := servers.Replicate(t, servers.Galera)
	g := &galera{urls: newReplicatedDatabase(t, members)}
	g.openAtOnce(t)
	t.Run("a row that was only read stays as it was", g.readRowsHold)
	t.Run("a commit that arrives late counts once", g.lateCommit)

	// Each node prefers another member, which is the hardest case.
	first, second := servers.JoinHosts(g.urls...), servers.JoinHosts(g.urls[1], g.urls[2], g.urls[0])
	p := pair{apitest.Start(t, first), apitest.Start(t, second), first}

	// This start takes a while, so it runs beside the next tests.
	_, err := connectTo(t, g.urls[1]).Exec("UPDATE galera_turns SET holder = 7 WHERE id = 2")
	check(t, err)
	afterADeadMigrator := make(chan error, 1)
	go func() {
		_, err := storetest.At(t, g.urls[1]).TryOpen(t)
		afterADeadMigrator <- err
	}()

	t.Run("owners who leave at once reclaim once", p.ownersLeave)
	t.Run("fifty callers have one winner", p.fiftyCallers)
	t.Run("new links work at once", p.newLinks)
	t.Run("a click limit is exact", p.clickLimit)
	t.Run("quotas are exact", p.quotas)
	t.Run("a member that is behind denies no link", func(t *testing.T) {
		frozen, err := connectTo(t, g.urls[2]).Conn(t.Context())
		check(t, err)
		defer frozen.Close()
		_, err = frozen.ExecContext(t.Context(), "FLUSH TABLES WITH READ LOCK")
		check(t, err)
		p.a.Create(t, `{"url": "https://example.com/", "code": "unapplied"}`)
		if err := g.stores[2].CatchUp()(); err == nil {
			t.Error("a catch-up succeeded on a member that lacks a commit")
		}
		_, err = frozen.ExecContext(t.Context(), "UNLOCK TABLES")
		check(t, err)
	})
	t.Run("the kill of a member loses nothing", func(t *testing.T) {
		writes := p.writeSteadily(t)
		outlastTheKillOfAMember(t, members, func() {
			writes.awaitProgress(t)
			writes.stopAndCheck(t)
		})
	})
	check(t, <-afterADeadMigrator)
}

func (g *galera) openAtOnce(t *testing.T) {
	var failures [3]error
	var opening sync.WaitGroup
	for i, url := range g.urls {
		opening.Go(func() { g.stores[i], failures[i] = storetest.At(t, url).TryOpen(t) })
	}
	opening.Wait()
	check(t, errors.Join(failures[:]...))
	var repeats int
	check(t, connectTo(t, g.urls[0]).QueryRow("SELECT COUNT(*) - COUNT(DISTINCT version_id) FROM schema_versions").Scan(&repeats))
	if repeats != 0 {
		t.Errorf("%d migrations ran again", repeats)
	}
}

// readRowsHold has two writes each read the row that the other adds. Galera by itself would commit both as they are.
func (g *galera) readRowsHold(t *testing.T) {
	surpass := func(s *store.Store, own, other string) error {
		return s.WriteSequences(t.Context(), func(tx sequence.Tx) error {
			seen, _ := tx.Sequence(other)
			tx.PutSequence(sequence.Sequence{Name: own, Next: seen.Next + 1})
			return nil
		})
	}
	network, s := g.withNextCommitHeld(t)
	held := make(chan error, 1)
	go func() { held <- surpass(s, "left", "right") }()
	eventually(t, "the commit", func() (bool, error) { return !network.Armed(), nil })
	check(t, surpass(g.stores[2], "right", "left"))
	network.Restore()
	check(t, <-held)
	wantCounter(t, g.stores[2], "right", 1)
	wantCounter(t, g.stores[2], "left", 2)
}

// withNextCommitHeld returns a store that uses the first member for as long as that answers, and then the second.
func (g *galera) withNextCommitHeld(t *testing.T) (*servers.Proxy, *store.Store) {
	network := servers.NewProxy(t, g.urls[0])
	s := storetest.At(t, servers.JoinHosts(network.URL, g.urls[1])).Open(t)
	network.LoseNextCommit(servers.Loss{Hangs: true})
	return network, s
}

// lateCommit lets a commit reach one member after its sender has asked another about it.
func (g *galera) lateCommit(t *testing.T) {
	network, s := g.withNextCommitHeld(t)
	tries := 0
	check(t, raise(t.Context(), s, "late", func() {
		if tries++; tries == 2 {
			network.Restore()
			time.Sleep(500 * time.Millisecond)
		}
	}))
	if wantCounter(t, g.stores[2], "late", 1); tries < 2 {
		t.Error("no commit was held back")
	}
}
