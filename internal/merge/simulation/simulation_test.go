package simulation

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/cryptotest"
	"time"

	"github.com/jaunt/jaunt/internal/merge/mergetest"
	"github.com/jaunt/jaunt/internal/region"
)

const (
	plainSeeds, allSeeds = 40, 2000
	writesPerSeed        = 18
	maxFailures          = 5
	seedVariable         = "JAUNT_TEST_SEED"
)

func seeds(t *testing.T) (first, last uint64) {
	chosen := os.Getenv(seedVariable)
	if chosen == "" && os.Getenv("JAUNT_TEST_ALL") == "1" {
		return 1, allSeeds
	} else if chosen == "" {
		return 1, plainSeeds
	}
	from, to, _ := strings.Cut(chosen, "-")
	first, fromErr := strconv.ParseUint(from, 10, 64)
	last, toErr := strconv.ParseUint(cmp.Or(to, from), 10, 64)
	mergetest.Check(t, cmp.Or(fromErr, toErr))
	return first, last
}

func TestRegionsConverge(t *testing.T) {
	// The heap is tiny, so that collecting at the usual pace would take much of the time.
	defer debug.SetGCPercent(debug.SetGCPercent(1000))
	// Only one goroutine has work at a time, and waking another core for it costs more than it does.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	var sites []*site
	for id := range region.ID(3) {
		sites = append(sites, openSite(t, id+1))
	}
	counts := map[string]int{}
	first, last := seeds(t)
	for seed, failures := first, 0; seed <= last; seed++ {
		held := t.Run(fmt.Sprint(seed), func(t *testing.T) {
			cryptotest.SetGlobalRandom(t, seed)
			w := &world{t: t, ctx: context.Background(), seed: seed, rand: rand.New(rand.NewPCG(seed, 0)), counts: counts, ledger: newLedger()}
			for _, s := range sites {
				s.empty(t)
				w.nodes = append(w.nodes, &node{site: s})
			}
			w.run()
		})
		if !held {
			if failures++; failures == maxFailures {
				return
			}
		}
	}
	for _, what := range slices.Sorted(maps.Keys(counts)) {
		t.Logf("%7d %s", counts[what], what)
	}
	if last-first+1 < allSeeds {
		return
	}
	// A simulation that no longer gets this far would pass whatever the code did.
	for _, what := range slices.Concat(rareEvents, operationNames()) {
		if counts[what] == 0 {
			t.Errorf("no seed has had this: %s", what)
		}
	}
}

var rareEvents = []string{
	"conflict over code", "conflict over handle", "conflict over username", "conflict over name", "conflict over namespace",
	"conflict over domain", "conflict over identity", "conflict over email", "conflict over owner",
	"gap", "duplicate", "split", "loss", "grant asked", "write during a join", "settled name kept", "ban that outlived a lifting",
}

// world is one seed's run.
type world struct {
	t      *testing.T
	ctx    context.Context
	seed   uint64
	rand   *rand.Rand
	counts map[string]int
	trace  []string

	// now is the true time, from which each node's clock is off.
	now    int64
	nodes  []*node
	flying []parcel
	*ledger
}

func (w *world) run() {
	w.now = time.Now().UnixMicro()
	var mix []operation
	// A seed that keeps to a few themes makes their operations meet far more often.
	for range 1 + w.rand.IntN(2) {
		mix = append(mix, pick(w, themes)...)
	}
	w.setClocks()
	founder := w.nodes[0]
	w.must(founder.Serve(w.ctx))
	w.writeSome(founder, mix, 2+w.rand.IntN(4))
	_, err := founder.Replica.Enter(w.ctx, region.First)
	w.must(err)
	founder.stage = serving
	w.writeSome(founder, mix, w.rand.IntN(2))
	w.askHomes()
	// The others join at once, or while the writes go on.
	w.join(w.nodes[1 : 1+pick(w, []int{0, 1, 2, 2, 2})])

	talk := pick(w, []int{1, 3, 6})
	for range writesPerSeed {
		if n := pick(w, w.nodes); n.stage == serving {
			w.writeSome(n, mix, 1)
		} else {
			w.joinStep(n)
			w.writeSome(founder, mix, 1)
			w.counts["write during a join"]++
		}
		for range w.rand.IntN(talk + 1) {
			w.tick()
			w.networkStep()
		}
	}
	w.heal()
	w.check()
}

func (w *world) tick() {
	w.now += w.rand.Int64N(pick(w, []int64{2, 1000, 100_000, 400_000}))
	for _, n := range w.nodes {
		n.Clock.Store(w.now + n.skew)
	}
}

// setClocks keeps them within what regions accept of each other.
func (w *world) setClocks() {
	reach := pick(w, []time.Duration{time.Microsecond, time.Second, region.MaxSkew / 3}).Microseconds()
	for _, n := range w.nodes {
		n.skew = w.rand.Int64N(2*reach) - reach
	}
	w.tick()
}

func pick[T any](w *world, among []T) (picked T) {
	if len(among) > 0 {
		picked = among[w.rand.IntN(len(among))]
	}
	return picked
}

func (w *world) oneIn(n int) bool { return w.rand.IntN(n) == 0 }

func (w *world) note(format string, args ...any) {
	w.trace = append(w.trace, fmt.Sprintf(format, args...))
}

// fail names the promise that is broken.
func (w *world) fail(promise, format string, args ...any) {
	w.t.Helper()
	w.t.Fatalf("%s\nbroken with %s=%d: %s: %s", strings.Join(w.trace, "\n"), seedVariable, w.seed, promise, fmt.Sprintf(format, args...))
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.fail("nothing fails", "%v", err)
	}
}
