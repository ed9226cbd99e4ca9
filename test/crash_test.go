package test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/internal/testkit"
	"github.com/jaunt/jaunt/internal/testkit/process"
)

const kills = 7

// An acknowledged write survives, no ID or code is issued twice, no click counts twice, a kill loses only the last
// moment's clicks, and a clean stop loses none.
func TestKillsUnderLoadKeepThePromises(t *testing.T) {
	testkit.Slow(t)
	load := &workload{writers: newWriters()}
	server := start(t, process.Options{})
	for run := 0; run <= kills && !t.Failed(); run++ {
		load.endUnderLoad(t, server, run < kills)
		server = start(t, server.Options)
		load.resume(t, server)
	}
	h := load.history()
	s := wantSound(t, server, h)
	for i, r := range h.runs {
		stored := s.stats[r.code].Clicks
		t.Logf("run %d: %d clicks answered, %d stored, the last %v lost", i, len(r.answered), stored, r.loss(stored))
	}
	t.Logf("%d acknowledged links", len(h.writes))
	if !t.Failed() {
		t.Run("planted fault", func(t *testing.T) { plantFaults(t, h, s) })
	}
}

func TestSIGTERMUnderLoadExitsCleanlyAndLosesNothing(t *testing.T) {
	load := &workload{writers: newWriters()}
	server := start(t, process.Options{})
	load.endUnderLoad(t, server, false)
	server = start(t, server.Options)

	// A request that was taken in was also finished and answered, so nothing waits for a retry to be acknowledged.
	wantSound(t, server, load.history())
}

func wantSound(t *testing.T, server *process.Server, h history) state {
	t.Helper()
	s := observe(t, server, h.runs)
	if found := judge(h, s); len(found) > 0 {
		t.Errorf("%d violations, first:\n%s", len(found), strings.Join(found[:min(len(found), 20)], "\n"))
	}
	return s
}

func observe(t *testing.T, server *process.Server, runs []run) state {
	t.Helper()
	waitStored(t, server)
	links, err := server.Links()
	check(t, err)
	s := state{links: links, locations: map[string]string{}, stats: map[string]process.Stats{}}
	for _, link := range links {
		answer, err := server.Visit(http.MethodHead, link.Code, nil)
		check(t, err)
		if answer.Status == http.StatusFound {
			s.locations[link.Code] = answer.Header.Get("Location")
		}
	}
	for _, r := range runs {
		s.stats[r.code], err = server.Stats(r.code)
		check(t, err)
	}
	return s
}
