package quota

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/change"
)

// Kinds are stored, so their texts never change.
const (
	// Edited names its holder in SpaceID or AccountID.
	Edited change.Kind = "quota.edited"
	// CountingBegun tells the other nodes to count links.
	CountingBegun change.Kind = "quota.counting_begun"
)

// Service holds every override in memory, so that a call without a quota costs no read.
type Service struct {
	store    Store
	guard    access.Guard
	accounts *account.Service
	defaults map[Kind]Limits

	mu        sync.RWMutex
	overrides map[Holder]Override
	// These spare everyone the look at overrides until some quota is set.
	countsLinks, boundsCalls atomic.Bool
	// boundsLinks says that some override does. If another region set it, counting has yet to begin here.
	boundsLinks atomic.Bool

	// scanning lets one read of all links run at a time.
	scanning chan struct{}
	// askers keeps the calls about one holder from queueing for it ahead of all others.
	askers [61]sync.Mutex
	// recountAt is in Unix seconds, or 0 if no recount is due.
	recountAt atomic.Int64
	leases    sync.Map
}

// New returns a service that must be subscribed to the feed, and then started.
func New(store Store, guard access.Guard, accounts *account.Service, ofSpaces, ofAccounts Limits) *Service {
	s := &Service{
		store: store, guard: guard, accounts: accounts, defaults: map[Kind]Limits{OfSpace: ofSpaces, OfAccount: ofAccounts},
		overrides: map[Holder]Override{}, scanning: make(chan struct{}, 1),
	}
	s.boundsCalls.Store(ofSpaces.bound(CallsPerDay) || ofAccounts.bound(CallsPerDay))
	return s
}

// Start writes only if the defaults are the first to bound links.
func (s *Service) Start(ctx context.Context) error {
	if err := s.Lost(ctx); err != nil || !s.defaults[OfSpace].boundLinks() && !s.defaults[OfAccount].boundLinks() {
		return err
	}
	return s.beginCounting(ctx)
}

func (s *Service) Lost(ctx context.Context) error {
	counting, err := s.store.QuotaCounting(ctx)
	if err != nil {
		return err
	}
	if counting.Begun {
		s.countsLinks.Store(true)
	}
	return s.store.QuotaOverrides(ctx, s.merge)
}

func (s *Service) Changed(changes []change.Change) {
	for i := range changes {
		switch c := &changes[i]; c.Kind {
		case CountingBegun:
			s.countsLinks.Store(true)
		case Edited:
			o := Override{Holder: Space(c.SpaceID)}
			if c.SpaceID == 0 {
				o.Holder = Account(c.AccountID)
			}
			if json.Unmarshal([]byte(c.State), &o) == nil {
				s.merge(o)
			}
		}
	}
}

func (s *Service) merge(o Override) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if o.Version > s.overrides[o.Holder].Version {
		s.overrides[o.Holder] = o
	}
	if o.Limits.bound(CallsPerDay) {
		s.boundsCalls.Store(true)
	}
	if o.Limits.boundLinks() {
		s.boundsLinks.Store(true)
	}
}

func (s *Service) limit(of Counter) (limit int64, overridden bool) {
	s.mu.RLock()
	limit, overridden = s.overrides[of.Holder].Limits[of.Measure]
	s.mu.RUnlock()
	if overridden {
		return limit, true
	}
	// The first administrator answers for keys that are handed to many others.
	if limit, set := s.defaults[of.Kind][of.Measure]; set && of.Holder != Account(account.FirstID) {
		return limit, false
	}
	return Unlimited, false
}

// Ref names an account, or else a space.
type Ref struct {
	OfAccount bool
	AccountID int64
	Space     access.SpaceRef
}

func (s *Service) find(ctx context.Context, caller access.Caller, ref Ref) (Holder, error) {
	if ref.OfAccount {
		_, err := s.accounts.Get(ctx, caller, ref.AccountID)
		return Account(ref.AccountID), err
	}
	id, err := s.guard.Enter(ctx, caller, ref.Space, access.Viewer)
	return Space(id), err
}

// Patch gives a measure its own limit, or with nil the default again.
type Patch map[Measure]*int64

// Edit takes nothing away from a holder that is above a new limit.
func (s *Service) Edit(ctx context.Context, caller access.Caller, ref Ref, patch Patch) (Report, error) {
	if err := caller.RequireAdmin("change quotas"); err != nil {
		return Report{}, err
	}
	holder, err := s.find(ctx, caller, ref)
	given := Limits{}
	for m, limit := range patch {
		if limit != nil {
			given[m], err = *limit, cmp.Or(err, Check(m, *limit))
		}
	}
	if err == nil && given.boundLinks() {
		err = s.beginCounting(ctx)
	}
	if err == nil {
		err = s.store.WriteQuotas(ctx, func(tx Tx) error { return override(tx, holder, patch, caller.AccountID) })
	}
	if err != nil {
		return Report{}, err
	}
	return s.report(ctx, holder, time.Now())
}

func override(tx Tx, holder Holder, patch Patch, actor int64) error {
	old := tx.QuotaOverride(holder)
	o := Override{Holder: holder, Version: old.Version + 1, Limits: Limits{}}
	maps.Copy(o.Limits, old.Limits)
	c := change.Change{Kind: Edited, ID: holder.ID, Actor: actor}
	for _, m := range Measures {
		before, had := o.Limits[m]
		switch limit, given := patch[m]; {
		case given && limit == nil && had:
			delete(o.Limits, m)
		case limit != nil && (!had || *limit != before):
			o.Limits[m] = *limit
		default:
			continue
		}
		c.Fields = append(c.Fields, string(m))
	}
	if len(c.Fields) == 0 {
		return nil
	}
	state, err := json.Marshal(o)
	if err != nil {
		return fmt.Errorf("encode quotas: %w", err)
	}
	if c.State = string(state); holder.Kind == OfSpace {
		c.SpaceID = holder.ID
	} else {
		c.AccountID = holder.ID
	}
	tx.PutQuotaOverride(o)
	tx.Record(c)
	return nil
}
