package shed

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/testkit"
)

func (g *Gate) state() (width, running, waiting int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.width, g.running, g.waiting.Len()
}

func enter(t *testing.T, g *Gate, callers int) {
	t.Helper()
	for range callers {
		if err := g.Enter(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAGateQueuesInOrderAndRefusesTheRest(t *testing.T) {
	g := NewGate(Options{Most: 3, Patience: time.Hour})
	enter(t, g, 3)
	entered := make(chan int)
	for caller := range 3 {
		go func() {
			if g.Enter(t.Context()) == nil {
				entered <- caller
			}
		}()
		testkit.Until(t, "the caller waits", func() bool { _, _, waiting := g.state(); return waiting == caller+1 })
	}
	if err := g.Enter(t.Context()); !errors.Is(err, ErrOverloaded) {
		t.Fatalf("a caller beyond the queue got %v", err)
	}
	for want := range 3 {
		g.Leave()
		if got := <-entered; got != want {
			t.Errorf("caller %d entered in the turn of %d", got, want)
		}
	}
}

func TestCallersWhoGiveUpLeaveNoPlaceTaken(t *testing.T) {
	const most = 4
	g := NewGate(Options{Most: most, Patience: 200 * time.Microsecond})
	enter(t, g, most)
	gone, cancel := context.WithCancel(t.Context())
	cancel()
	for _, ctx := range []context.Context{t.Context(), gone} {
		if err := g.Enter(ctx); !errors.Is(err, ErrOverloaded) {
			t.Errorf("a full gate gave %v", err)
		}
	}
	for range most {
		g.Leave()
	}

	var inside atomic.Int64
	var callers sync.WaitGroup
	for range 3 * most {
		callers.Go(func() {
			for range 100 {
				if g.Enter(t.Context()) != nil {
					continue
				}
				if inside.Add(1) > most {
					t.Error("too many are inside")
				}
				time.Sleep(200 * time.Microsecond)
				inside.Add(-1)
				g.Leave()
			}
		})
	}
	callers.Wait()
	if _, running, waiting := g.state(); running+waiting != 0 {
		t.Errorf("%d still run, and %d wait", running, waiting)
	}
}

func TestAGateNarrowsOnlyForFavouredWorkOnCrowdedProcessors(t *testing.T) {
	testkit.Slow(t)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	var looks, visits atomic.Int64
	var visited, calm atomic.Bool
	g := NewGate(Options{Most: 16, Fewest: 2, Patience: time.Minute, Favoured: func() int64 {
		if looks.Add(1); visited.Load() {
			visits.Add(1)
		}
		return visits.Load()
	}})
	enter(t, g, 8)
	defer calm.Store(true)
	for range 2 {
		go func() {
			for !calm.Load() {
				continue
			}
		}()
	}
	hasWidth := func(want int) func() bool {
		return func() bool { width, _, _ := g.state(); return width == want }
	}

	testkit.Until(t, "the gate has measured a few times", func() bool { return looks.Load() > 4 })
	if !hasWidth(16)() {
		t.Fatal("the gate narrowed with nobody to favour")
	}
	visited.Store(true)
	testkit.Until(t, "the gate is at its narrowest", hasWidth(2))
	// Those inside never leave, and yet the queue moves.
	enter(t, g, 3)
	calm.Store(true)
	testkit.Until(t, "the gate is wide again", hasWidth(16))
}
