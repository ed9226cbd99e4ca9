package store

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/pause"
)

var (
	errUnheard    = errors.New("it has not answered yet")
	errReadOnly   = errors.New("it takes no writes")
	errSuperseded = errors.New("another host was promoted in its place")
)

// role is what a server says of itself.
type role struct {
	writable bool
	// timeline sorts later after each promotion, and serverID tells servers apart. Either may be empty.
	timeline, serverID string
	// A Galera member that is not synced, such as one that sends its data to another, may be slow.
	galera, synced bool
}

// candidate is a host as its last probe found it.
type candidate struct {
	*host
	role role
	err  error
	// term is nil unless the host is in use.
	term *term
}

// primary connects to the host that takes writes. While there is none that answers, it refuses at once.
type primary struct {
	dialect *dialect
	log     *slog.Logger
	// galera says that a connection has reached a Galera member.
	galera atomic.Bool
	// moves counts the times that another host came into use.
	moves atomic.Int64

	stop     context.CancelFunc
	watchers sync.WaitGroup

	mu         sync.Mutex
	candidates []*candidate
	started    bool
	// timeline is the latest that any host has shown.
	timeline string
	// current is nil while no host can be used, and outage then says why. last stays.
	current, last *candidate
	outage        error
}

func findPrimary(ctx context.Context, d *dialect, hosts []*host, log *slog.Logger) (*primary, error) {
	p := &primary{dialect: d, log: log}
	for _, h := range hosts {
		p.candidates = append(p.candidates, &candidate{host: h, err: errUnheard})
	}
	watching, stop := context.WithCancel(context.WithoutCancel(ctx))
	p.stop = stop
	for _, c := range p.candidates {
		p.watchers.Go(func() { p.watch(watching, c) })
	}
	for began := time.Now(); ; {
		done, err := p.start(time.Since(began) > connectTimeout)
		if !done && pause.For(ctx, 10*time.Millisecond) {
			continue
		}
		if err = errors.Join(err, ctx.Err()); err != nil {
			p.stopWatching()
			return nil, err
		}
		return p, nil
	}
}

// start makes the first choice once all hosts have answered, or if it is late, as soon as one will do.
func (p *primary) start(late bool) (done bool, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	all := !slices.ContainsFunc(p.candidates, func(c *candidate) bool { return errors.Is(c.err, errUnheard) })
	best, err := p.best()
	if err != nil || !all && !late && !p.alone() {
		return all, err
	}
	p.use(best, nil)
	p.started = true
	return true, nil
}

// alone says that there is no choice to make, so the host is used whatever its role.
func (p *primary) alone() bool { return len(p.candidates) == 1 }

func (p *primary) watch(ctx context.Context, c *candidate) {
	var said role
	silences := uint32(silencesToTrip)
	if p.alone() {
		silences = silencesToTripAlone
	}
	c.watch(ctx, silences, func(ctx context.Context, conn driver.Conn) (err error) {
		if p.alone() {
			return conn.(driver.Pinger).Ping(ctx)
		}
		said, err = p.dialect.role(ctx, conn)
		return err
	}, func(err error) {
		p.mu.Lock()
		defer p.mu.Unlock()
		if c.role, c.err = said, err; err == nil {
			p.timeline = max(p.timeline, said.timeline)
		}
		if p.started {
			p.use(p.best())
		}
	})
}

// objection says why a server cannot be used, given its answer to a probe.
func (p *primary) objection(r role, err error) error {
	switch {
	case p.alone() && !errors.Is(err, errSilent):
		return nil
	case err != nil:
		return err
	case !r.writable:
		return errReadOnly
	case r.timeline < p.timeline:
		return errSuperseded
	}
	return nil
}

func (p *primary) best() (*candidate, error) {
	var fit []*candidate
	var objections []string
	for _, c := range p.candidates {
		if err := p.objection(c.role, c.err); err != nil {
			objections = append(objections, fmt.Sprintf("%s: %v", c.name, err))
		} else {
			fit = append(fit, c)
		}
	}
	switch {
	case len(fit) == 0:
		return nil, fmt.Errorf("no host can be used: %s", strings.Join(objections, "; "))
	case fit[0].role.galera:
		// Nodes that meet on one member wait for each other, where on several they would undo each other's work.
		return fit[max(0, slices.IndexFunc(fit, func(c *candidate) bool { return c.role.synced }))], nil
	case slices.Contains(fit, p.current):
		return p.current, nil
	}
	for _, other := range fit {
		if other.role.serverID != fit[0].role.serverID {
			return nil, fmt.Errorf("both %s and %s take writes; set read_only on all but the primary", fit[0].name, other.name)
		}
	}
	return fit[0], nil
}

func (p *primary) use(best *candidate, outage error) {
	for _, c := range p.candidates {
		// Work on a sound Galera member may finish there.
		stays := c == best || c.role.galera && p.objection(c.role, c.err) == nil
		if c == best && c.term == nil {
			c.term = c.beginTerm()
		} else if !stays && c.term != nil {
			c.term.end(outage)
			c.term = nil
		}
	}
	switch {
	case best == p.current:
	case best == nil:
		p.log.Warn("the database is unavailable; requests that need it are refused", "error", outage)
	case p.started || !p.alone():
		p.log.Info("using a database host", "host", best.name)
	}
	if best != nil && best != p.last {
		p.last = best
		p.moves.Add(1)
	}
	p.current, p.outage = best, outage
}

func (p *primary) Connect(ctx context.Context) (driver.Conn, error) {
	p.mu.Lock()
	if p.current == nil {
		defer p.mu.Unlock()
		return nil, unavailable(p.outage)
	}
	t := p.current.term
	p.mu.Unlock()
	return t.connect(ctx, p.admit)
}

// admit asks each new connection again, since a host may have restarted in another role since its last probe.
func (p *primary) admit(ctx context.Context, conn driver.Conn) error {
	r, err := p.dialect.role(ctx, conn)
	if err != nil {
		return err
	}
	p.mu.Lock()
	err = p.objection(r, nil)
	p.mu.Unlock()
	if err != nil {
		return unavailable(err)
	}
	if r.galera {
		p.galera.Store(true)
		_, err = conn.(driver.ExecerContext).ExecContext(ctx, galeraSession, nil)
	}
	return err
}

func (p *primary) Driver() driver.Driver { return p.candidates[0].connector.Driver() }

func (p *primary) stopWatching() {
	p.stop()
	p.watchers.Wait()
}

func unavailable(cause error) error {
	return fault.Outage("store_unavailable", "the database does not answer", cause)
}
