package test

import (
	"errors"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/testkit/process"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

func TestAReplicaThatLagsOrDiesCostsOnlySpeed(t *testing.T) {
	eachPrimaryAndReplica(t, func(t *testing.T, _, replica *servers.Server, urls []string) {
		const unvisited, old = 600, "https://example.com/old"
		network := servers.NewProxy(t, urls[1])
		withReplica := func(s *config.Settings) { s.DatabaseReplicas = network.URL }
		p := pair{a: apitest.Start(t, urls[0], withReplica), b: apitest.Start(t, urls[0], withReplica)}
		head := func(node int, code string) apitest.Answer {
			return p.node(node).Send(t, http.MethodHead, "/"+code, nil)
		}
		// A preload that came later would cache the links.
		for node := range 2 {
			_, err := process.NewClient(p.node(node).URL, p.node(node).Key).WaitWarm(t.Context())
			check(t, err)
		}
		for _, code := range []string{"edited", "deleted", "Similar"} {
			p.a.Create(t, `{"url": %s, "code": %s}`, old, code)
		}
		bulk := `{"links": [{"url": "` + old + `", "code": "spare-0"}`
		for i := 1; i < unvisited; i++ {
			bulk += fmt.Sprintf(`, {"url": %q, "code": "spare-%d"}`, old, i)
		}
		p.a.Call(t, "POST /bulk/links", bulk+"]}").Has(t, http.StatusOK)
		head(1, "unknown").Has(t, http.StatusNotFound)

		// An edit behind the nodes' backs, which only the primary shows, tells who has answered.
		const marked = "https://example.com/primary"
		primary := connectTo(t, urls[0])
		pauseAndMark := func(codes string) {
			check(t, replica.PauseReplay())
			_, err := primary.Exec("UPDATE links SET url = '" + marked + "' WHERE code LIKE '" + codes + "'")
			check(t, err)
		}
		next := 0
		spare := func(node int) apitest.Answer {
			if next++; next >= unvisited {
				t.Fatal("the replica answered no miss")
			}
			return head(node, fmt.Sprint("spare-", next))
		}
		for node := range 2 {
			for used := false; !used; {
				time.Sleep(200 * time.Millisecond)
				pauseAndMark(fmt.Sprint("spare-", next+1))
				used = spare(node).Header.Get("Location") == old
				check(t, replica.ResumeReplay())
			}
		}
		pauseAndMark("spare-%")
		awaitUse := func() {
			for node := range 2 {
				for spare(node).Header.Get("Location") != old {
					time.Sleep(100 * time.Millisecond)
				}
			}
		}

		for node := range 2 {
			code := fmt.Sprint("new-", node)
			head(node+1, code).Has(t, http.StatusNotFound)
			made := p.node(node).Create(t, `{"url": "https://example.com/new", "code": %s}`, code)
			head(node+1, code).LeadsTo(t, made.URL)
			head(node, code).LeadsTo(t, made.URL)
		}
		made := p.a.Create(t, `{"url": "https://example.com/exact", "code": "similar"}`)
		head(1, "similar").LeadsTo(t, made.URL)

		p.a.Call(t, "PATCH /links/edited", `{"url": "https://example.com/edited"}`).Has(t, http.StatusOK)
		p.a.Call(t, "DELETE /links/deleted", "").Has(t, http.StatusNoContent)
		for node := range 2 {
			// Asking for an unknown code has the node hear of all changes.
			head(node, "unknown").Has(t, http.StatusNotFound)
			head(node, "edited").LeadsTo(t, "https://example.com/edited")
			head(node, "deleted").Has(t, http.StatusGone)
		}
		// Links that have not changed still come from the replica.
		awaitUse()

		for _, fail := range []func(){network.Hang, network.Cut} {
			fail()
			spare(0).LeadsTo(t, marked)
			spare(1).LeadsTo(t, marked)
			network.Restore()
			awaitUse()
		}

		network.Cut()
		apitest.Start(t, urls[0], withReplica).Visit(t, "/spare-0").LeadsTo(t, marked)
	})
}

func TestAFormerPrimaryServesNoCommitThatWasLostWithIt(t *testing.T) {
	t.Parallel()
	r := servers.Replicate(t, servers.PostgresStandby)
	urls := newReplicatedDatabase(t, r)
	both := servers.JoinHosts(urls...)
	s := apitest.Start(t, both, func(s *config.Settings) { s.DatabaseReplicas = urls[0] })
	// Each code is visited once, so that some visit comes after the node has looked at the old host again.
	var codes []string
	for range 40 {
		codes = append(codes, s.Create(t, `{"url": "https://example.com/kept"}`).Code)
	}
	time.Sleep(2 * time.Second)
	r[1].Crash()
	old, err := connectTo(t, urls[0]).Conn(t.Context())
	check(t, err)
	defer old.Close()
	for _, statement := range []string{"SET synchronous_commit = local", "UPDATE links SET url = 'https://example.com/lost'"} {
		_, err := old.ExecContext(t.Context(), statement)
		check(t, err)
	}
	r[0].Crash()
	check(t, errors.Join(r[1].Resume(), r[1].Promote(), r[0].ResumeReadOnly()))
	eventually(t, "the new primary", func() (bool, error) { return s.Visit(t, "/-/ready").Status == http.StatusOK, nil })
	for _, code := range codes {
		s.Visit(t, "/"+code).LeadsTo(t, "https://example.com/kept")
		time.Sleep(50 * time.Millisecond)
	}
}
