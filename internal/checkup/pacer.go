package checkup

import (
	"context"
	"slices"
	"sync"
	"time"
)

const maxVisitsAtOnce = 8

// Pacer lets one visit at a time go to a host, with a pause after each. A slow or busy host holds up only its own line.
type Pacer struct {
	pause time.Duration
	slots chan struct{}

	mu sync.Mutex
	// lines has an entry for each host that is being visited or is resting.
	lines map[string][]*waiter
}

type waiter struct {
	urgent bool
	turn   chan struct{}
}

func NewPacer(pause time.Duration) *Pacer {
	return &Pacer{pause: pause, slots: make(chan struct{}, maxVisitsAtOnce), lines: map[string][]*waiter{}}
}

// do runs visit in its turn, unless ctx ends first. Urgent visits go before others to the same host. visit reports
// whether it sent anything, which earns the host its pause.
func (p *Pacer) do(ctx context.Context, host string, urgent bool, visit func() (sent bool)) {
	w := p.join(host, urgent)
	select {
	case <-w.turn:
	case <-ctx.Done():
		if p.leave(host, w) {
			return
		}
	}
	sent := false
	select {
	case p.slots <- struct{}{}:
		sent = ctx.Err() == nil && visit()
		<-p.slots
	case <-ctx.Done():
	}
	if sent {
		time.AfterFunc(p.pause, func() { p.callNext(host) })
	} else {
		p.callNext(host)
	}
}

func (p *Pacer) join(host string, urgent bool) *waiter {
	p.mu.Lock()
	defer p.mu.Unlock()
	w := &waiter{urgent: urgent, turn: make(chan struct{})}
	if line, busy := p.lines[host]; busy {
		p.lines[host] = append(line, w)
	} else {
		p.lines[host] = nil
		close(w.turn)
	}
	return w
}

// leave reports false if the waiter's turn has come after all.
func (p *Pacer) leave(host string, w *waiter) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	at := slices.Index(p.lines[host], w)
	if at >= 0 {
		p.lines[host] = slices.Delete(p.lines[host], at, at+1)
	}
	return at >= 0
}

func (p *Pacer) callNext(host string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	line := p.lines[host]
	if len(line) == 0 {
		delete(p.lines, host)
		return
	}
	at := max(slices.IndexFunc(line, func(w *waiter) bool { return w.urgent }), 0)
	close(line[at].turn)
	p.lines[host] = slices.Delete(line, at, at+1)
}
