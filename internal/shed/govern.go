package shed

import (
	"runtime"
	"time"
)

const (
	probeEvery = 10 * time.Millisecond
	// The processors are crowded when a goroutine that is ready has to wait this long for one.
	crowdedDelay = 2 * time.Millisecond
	// The favoured work counts as present for this long after its count has moved.
	favourFor = time.Second
	// However narrow a gate is, its queue moves this often, since those inside may only be waiting for slow clients.
	moveEvery = 25 * time.Millisecond
)

// governIfNeeded needs mu. A gate with few callers costs no goroutine and no timer.
func (g *Gate) governIfNeeded() {
	if g.Favoured != nil && !g.governed && g.running > g.Fewest {
		g.governed = true
		go g.govern()
	}
}

// govern narrows the gate by measure, since no fixed width suits both callers that compute and those that only wait
// for a commit.
func (g *Gate) govern() {
	count, movedAt := g.Favoured(), time.Time{}
	for needed := true; needed; {
		delay := schedulingDelay()
		if now := g.Favoured(); now != count {
			count, movedAt = now, time.Now()
		}
		needed = g.adjust(delay > crowdedDelay && time.Since(movedAt) < favourFor)
	}
}

// schedulingDelay sleeps, and then goes to the end of the queue in which a connection with a new request waits too.
func schedulingDelay() time.Duration {
	time.Sleep(probeEvery)
	began := time.Now()
	runtime.Gosched()
	return time.Since(began)
}

// adjust reports whether the gate still needs governing.
func (g *Gate) adjust(crowded bool) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if crowded {
		g.width = max(g.Fewest, min(g.width, g.running)/2)
		if g.waiting.Len() > 0 && g.running < g.Most && time.Since(g.movedAt) >= moveEvery {
			g.admitFirst()
		}
	} else {
		g.width = min(g.Most, g.width+g.width/8+1)
		g.admitWaiting()
	}
	g.governed = g.running > g.Fewest || g.width < g.Most
	return g.governed
}
