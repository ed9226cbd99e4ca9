// Package shed bounds the work that runs at once, so that overload ends in quick refusals, and not in slow redirects.
package shed

import (
	"container/list"
	"context"
	"sync"
	"time"

	"github.com/jaunt/jaunt/internal/fault"
)

const defaultPatience = 2 * time.Second

// ErrOverloaded comes before any of the work is done.
var ErrOverloaded = fault.Outage("overloaded", "the server is too busy, so it did nothing; try again in a moment", nil)

type Options struct {
	// Most is how many may run at once. As many again may wait.
	Most int
	// Patience is the longest wait. The default is two seconds.
	Patience time.Duration
	// Favoured counts the work that comes first. While that count moves and the processors are crowded, the gate
	// narrows, as far as Fewest. If it is nil, the gate keeps its width.
	Favoured func() int64
	Fewest   int
}

// Gate lets callers in, in the order of their coming. It is safe for concurrent use.
type Gate struct {
	Options

	mu             sync.Mutex
	width, running int
	// waiting holds a channel for each caller, which is closed to let it in.
	waiting  list.List
	governed bool
	// movedAt is when a caller that had waited last got in.
	movedAt time.Time
}

func NewGate(o Options) *Gate {
	if o.Patience == 0 {
		o.Patience = defaultPatience
	}
	o.Fewest = min(max(o.Fewest, 1), o.Most)
	return &Gate{Options: o, width: o.Most}
}

// Enter must be followed by Leave, unless it fails.
func (g *Gate) Enter(ctx context.Context) error {
	g.mu.Lock()
	if g.running < g.width {
		g.running++
		g.governIfNeeded()
		g.mu.Unlock()
		return nil
	}
	// A narrow gate takes as many in all as a wide one, so a burst only lasts longer.
	if g.running+g.waiting.Len() >= 2*g.Most {
		g.mu.Unlock()
		return ErrOverloaded
	}
	admitted := make(chan struct{})
	place := g.waiting.PushBack(admitted)
	g.mu.Unlock()

	select {
	case <-admitted:
		return nil
	case <-ctx.Done():
	case <-time.After(g.Patience):
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	select {
	case <-admitted:
		return nil
	default:
		g.waiting.Remove(place)
		return ErrOverloaded
	}
}

func (g *Gate) Leave() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.running--
	g.admitWaiting()
}

// admitWaiting needs mu.
func (g *Gate) admitWaiting() {
	for g.running < g.width && g.waiting.Len() > 0 {
		g.admitFirst()
	}
}

// admitFirst needs mu.
func (g *Gate) admitFirst() {
	g.running, g.movedAt = g.running+1, time.Now()
	close(g.waiting.Remove(g.waiting.Front()).(chan struct{}))
}
