// Package integrity checks what an installation has stored, and repairs what can be derived. A first look takes no lock,
// and nothing is reported or repaired until a second one has confirmed it.
package integrity

import (
	"context"
	"log/slog"
	"slices"
	"sync/atomic"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/fault"
)

// Store knows the rules of its own tables.
type Store interface {
	CounterStore
	CheckFile(context.Context, *Report) error
	CheckRows(context.Context, *Report) error
	CheckSequences(context.Context, *Report) error
	CheckNames(context.Context, *Report) error
	CheckCodes(context.Context, *Report) error
	CheckSpaces(context.Context, *Report) error
	CheckIndexes(context.Context, *Report) error
	CheckQuotas(context.Context, *Report) error
	CheckReplicas(context.Context, *Report) error
}

type Warehouse interface {
	// Check reads all that the warehouse holds.
	Check(context.Context, *Report) error
	// StoredPositions returns how far it has each journal.
	StoredPositions(context.Context) (map[string]uint64, error)
	// Tallies returns those of the links that have any clicks, in the order of their IDs.
	Tallies(context.Context, TallyQuery) ([]Tally, error)
}

type Service struct {
	Store Store
	// Counters is nil if the warehouse cannot be opened, and WarehouseErr says why.
	Counters     *Counters
	WarehouseErr error
	Log          *slog.Logger
}

// Check is one run.
type Check struct {
	service *Service
	report  Report
	done    atomic.Int64
}

type part struct {
	name  string
	check func(context.Context, *Report) error
}

// parts has the sequences early, since they can do harm at any moment, and the counters before what is derived from them.
func (s *Service) parts() []part {
	parts := []part{
		{"file", s.Store.CheckFile}, {"rows", s.Store.CheckRows}, {"sequences", s.Store.CheckSequences},
		{"codes", s.Store.CheckCodes}, {"names", s.Store.CheckNames}, {"spaces", s.Store.CheckSpaces},
	}
	clicks := []part{{"warehouse", func(context.Context, *Report) error { return s.WarehouseErr }}}
	if s.Counters != nil {
		clicks = []part{{"warehouse", s.Counters.Warehouse.Check}, {"counters", s.Counters.check}}
	}
	return slices.Concat(parts, clicks, []part{{"indexes", s.Store.CheckIndexes}, {"quotas", s.Store.CheckQuotas}, {"replicas", s.Store.CheckReplicas}})
}

func (s *Service) Begin(caller access.Caller, o Options) (*Check, error) {
	if err := caller.RequireAdmin("check the installation"); err != nil {
		return nil, err
	}
	return &Check{service: s, report: Report{Options: o}}, nil
}

// Progress is the share of the parts that are done. It may be called while the check runs.
func (c *Check) Progress() float64 { return float64(c.done.Load()) / float64(len(c.service.parts())) }

// Run fails only if ctx ends. A part that cannot be finished is a finding, and the others go on.
func (c *Check) Run(ctx context.Context) (*Report, error) {
	r := &c.report
	defer func() {
		if r.Repaired+r.Remaining > 0 {
			c.service.Log.Warn("a check has found damage", "repaired", r.Repaired, "remaining", r.Remaining)
		}
	}()
	for _, p := range c.service.parts() {
		r.Parts = append(r.Parts, Part{Name: p.name})
		err := p.check(ctx, r)
		if ctx.Err() != nil {
			return nil, fault.New(fault.Unreadable, "cancelled", "the check was interrupted; its repairs so far are kept")
		}
		if err != nil {
			r.Addf(Damaged, "unchecked", p.name, "this part could not be finished: %v", err)
		}
		c.done.Add(1)
	}
	return r, nil
}
