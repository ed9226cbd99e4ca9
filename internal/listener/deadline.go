package listener

import (
	"sync"
	"time"
)

// longAgo, as a deadline, interrupts a read.
var longAgo = time.Unix(1, 0)

// deadline is one direction's deadline on a socket. The listener has its own limit, and others (net/http, a
// handler, Shutdown) may ask for one. The earlier holds, and the timer is touched only when that changes.
type deadline struct {
	mu                sync.Mutex
	set               func(time.Time) error
	own, asked, armed time.Time
	// yields lets a later deadline that was asked for hold too.
	yields bool
}

// limit sets the listener's own limit. The zero time lifts it.
func (d *deadline) limit(t time.Time) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.own = t
	_ = d.arm() // This fails only on a closed socket, which the next read or write reports.
}

// allow sets the listener's limit to the timeout from now, or up to a sixteenth later, so that most calls
// change nothing.
func (d *deadline) allow(timeout time.Duration) {
	d.mu.Lock()
	defer d.mu.Unlock()
	longest := timeout + timeout/16
	if left := time.Until(d.own); left < timeout || left > longest {
		d.own = time.Now().Add(longest)
		_ = d.arm()
	}
}

func (d *deadline) ask(t time.Time) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.asked = t
	return d.arm()
}

// exceeded reports whether the listener's own limit has passed.
func (d *deadline) exceeded() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return !d.own.IsZero() && time.Until(d.own) <= 0
}

func (d *deadline) arm() error {
	t := d.own
	if t.IsZero() || !d.asked.IsZero() && (d.yields || d.asked.Before(t)) {
		t = d.asked
	}
	if t.Equal(d.armed) {
		return nil
	}
	d.armed = t
	return d.set(t)
}
