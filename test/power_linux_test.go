package test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/testkit"
	"github.com/jaunt/jaunt/internal/testkit/powercut"
	"github.com/jaunt/jaunt/internal/testkit/process"
	"github.com/jaunt/jaunt/internal/testkit/wallclock"
)

func TestPowerCutsUnderLoadKeepThePromises(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	load := &workload{writers: newWriters(), allowance: powerCutAllowance}
	disk := powercut.Mount(t, powercut.Options{})
	server := start(t, process.Options{Data: filepath.Join(disk.Path, "data")})
	for _, luck := range powercut.Lucks {
		load.endUnderLoad(t, server, true)
		disk = powercut.Mount(t, powercut.Options{From: disk.Cut(luck)})
		server = start(t, process.Options{Data: filepath.Join(disk.Path, "data"), Key: server.Key})
		load.resume(t, server)
	}
	h := load.history()
	s := wantSound(t, server, h)
	for i, r := range h.runs {
		stored := s.stats[r.code].Clicks
		t.Logf("%s: %d clicks answered, %d stored, the last %v lost", powercut.Lucks[i], len(r.answered), stored, r.loss(stored))
	}
	t.Logf("%d acknowledged links", len(h.writes))
}

// A kill seldom comes between a write and its sync, so this takes each such moment of a first start, of writes and
// clicks, of a stop and of archiving.
func TestAPowerCutBeforeEachSync(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	type cut struct {
		name  string
		image powercut.Image
		told  promised
	}
	var cuts []cut
	life, turn := newShortLife(), rand.IntN(len(powercut.Lucks))
	disk := powercut.Mount(t, powercut.Options{BeforeSync: func(path string, remains func(powercut.Luck) powercut.Image) {
		lucks := []powercut.Luck{powercut.Lucks[(turn+len(cuts))%len(powercut.Lucks)]}
		// A checkpoint of DuckDB is rare, and overwrites blocks that are in use.
		if filepath.Base(path) == "clicks.duckdb" {
			lucks = []powercut.Luck{powercut.Torn, powercut.Scattered}
		}
		for _, luck := range lucks {
			cuts = append(cuts, cut{fmt.Sprintf("%d %s %s", len(cuts), filepath.Base(path), luck), remains(luck), *life.told.Load()})
		}
	}})
	clock := wallclock.New(t)
	clock.Move(-72 * time.Hour)
	check(t, life.serve(t, disk, clock.Wrapper).Stop())
	server := start(t, process.Options{Data: filepath.Join(disk.Path, "data"), OwnKey: true, Args: []string{"--click-retention", "1d"}})
	eventually(t, "the clicks to be archived", func() (bool, error) {
		return strings.Contains(server.Output(), "moved old clicks to the archive"), nil
	})
	check(t, server.Stop())
	last := cut{"after the stop", disk.Cut(powercut.Dropped), *life.told.Load()}

	for _, c := range append(cuts, last) {
		t.Run(c.name, func(t *testing.T) {
			if found := c.told.judge(t, c.image); len(found) > 0 {
				t.Error(strings.Join(found, "\n"))
			}
		})
	}
}

func TestAPowerCutShowsEachSkippedSync(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	for _, c := range []struct{ name, skips, violation string }{
		{"none", "", ""},
		{"SQLite", "data/jaunt.db*", "lost link"},
		{"DuckDB", "data/clicks.duckdb.wal", "clean stop lost clicks"},
		{"the journal", "data/journal/*", "counter disagrees"},
		{"the journal's folder", "data/journal", "counter disagrees"},
		{"the key", "data/.admin.key-*", "lost key"},
	} {
		t.Run(c.name, func(t *testing.T) {
			life := newShortLife()
			disk := powercut.Mount(t, powercut.Options{Skips: func(path string) bool {
				// A first run that kept no records would leave a folder that is refused as a whole.
				matches, _ := filepath.Match(c.skips, path)
				return matches && c.skips != "" && (c.name != "SQLite" || life.told.Load().stored > 0)
			}})
			life.serve(t, disk, nil).Kill()
			found := life.told.Load().judge(t, disk.Cut(powercut.Dropped))
			named := slices.ContainsFunc(found, func(v string) bool { return strings.HasPrefix(v, c.violation) })
			if named != (c.skips != "") {
				t.Errorf("the judge found %q, want %q", found, c.violation)
			}
		})
	}
}

// promised is what callers have been told up to some moment.
type promised struct {
	key    string
	writes []write
	// Of the clicks of the first link, stored are those that the statistics have shown.
	sent, stored int64
}

type shortLife struct{ told atomic.Pointer[promised] }

func newShortLife() *shortLife {
	life := new(shortLife)
	life.told.Store(&promised{})
	return life
}

func savedKey(t *testing.T, data string) string {
	t.Helper()
	key, err := os.ReadFile(filepath.Join(data, "admin.key"))
	check(t, err)
	return strings.TrimSpace(string(key))
}

// serve leaves some clicks that only the warehouse and the counters hold, and some that only the warehouse and the
// journal do.
func (l *shortLife) serve(t *testing.T, disk *powercut.Disk, wrapper []string) *process.Server {
	t.Helper()
	var told promised
	tell := func() { l.told.Store(new(told)) }
	server := start(t, process.Options{Data: filepath.Join(disk.Path, "data"), OwnKey: true, Wrapper: wrapper})
	told.key = savedKey(t, server.Data)
	server.Client = process.NewClient(server.URL, told.key)
	tell()
	w := &writer{name: "short", links: 2}
	const rounds, clicks = 4, 40
	for round := range rounds {
		check(t, w.step(server.Client))
		told.writes, told.sent = slices.Clone(w.writes), told.sent+clicks
		tell()
		clickTimes(t, server, w.writes[0].link, told.stored, clicks)
		if round == 0 {
			// A clean stop removes the databases' logs, so the next run has to make them again.
			server = restart(t, server)
			server.Client = process.NewClient(server.URL, told.key)
		} else if round < rounds-1 {
			// This order makes the server save its counters, and so empty its journal.
			_, err := process.Call[struct{}](server.Client, process.Request{Method: http.MethodGet, Path: "/links?sort=-clicks"})
			check(t, err)
		}
		waitStored(t, server)
		told.stored = told.sent
		tell()
	}
	return server
}

// judge starts a server on what a cut has left.
func (p promised) judge(t *testing.T, image powercut.Image) (found violations) {
	t.Helper()
	dir := t.TempDir()
	check(t, image.Save(dir))
	if saved := string(image.Folders["data"].Files["admin.key"]); !strings.Contains(saved, p.key) {
		found.add("lost key")
		return found
	}
	server := start(t, process.Options{Data: filepath.Join(dir, "data"), OwnKey: true})
	defer server.Kill()
	server.Client = process.NewClient(server.URL, savedKey(t, server.Data))
	next := &writer{name: "next", links: 1}
	check(t, next.step(server.Client))
	h := history{writes: slices.Concat(p.writes, next.writes)}
	if len(p.writes) > 0 && server.CheckRedirect(p.writes[0].link.Code, p.writes[0].link.URL) == nil {
		h.runs = []run{{code: p.writes[0].link.Code, sent: p.sent, answered: make([]time.Duration, p.stored)}}
	}
	found = judge(h, observe(t, server, h.runs))
	wantArchiveSettled(t, server)
	// The create that the cut interrupted is not sent again.
	return slices.DeleteFunc(found, func(v string) bool { return strings.HasPrefix(v, "unacknowledged link") })
}

// wantArchiveSettled waits until the archive has a file if, and only if, the warehouse has given up its clicks.
func wantArchiveSettled(t *testing.T, server *process.Server) {
	t.Helper()
	stats, err := process.Call[struct{ Archived *struct{} }](server.Client, process.Request{Method: http.MethodGet, Path: "/stats"})
	check(t, err)
	var files []string
	eventually(t, "the archive's drafts to go", func() (bool, error) {
		files, err = filepath.Glob(filepath.Join(server.Data, "archive", "*"))
		return !slices.ContainsFunc(files, func(file string) bool { return strings.HasSuffix(file, ".draft") }), err
	})
	if archived := stats.Archived != nil; archived != (len(files) > 0) {
		t.Errorf("the archive holds %q, and that clicks are archived is %v", files, archived)
	}
}
