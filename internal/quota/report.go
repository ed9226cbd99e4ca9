package quota

import (
	"context"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/fault"
)

// Usage is how a holder stands with one quota.
type Usage struct {
	Limit      int64
	Overridden bool
	Used       int64
	// Uncounted is for calls without a limit.
	Uncounted bool
	// ResetsAt is zero unless the measure is daily.
	ResetsAt time.Time
}

type Report struct {
	Holder
	Usage map[Measure]Usage
}

// Get is for a space's members, and for whoever may read an account.
func (s *Service) Get(ctx context.Context, caller access.Caller, ref Ref) (Report, error) {
	holder, err := s.find(ctx, caller, ref)
	if err != nil {
		return Report{}, err
	}
	return s.report(ctx, holder, time.Now())
}

// Own reports on the key's space if it has one, and on its account if the key speaks for that.
func (s *Service) Own(ctx context.Context, caller access.Caller) (reports []Report, err error) {
	var refs []Ref
	if caller.SpaceID != 0 {
		refs = append(refs, Ref{})
	}
	if caller.Is(caller.AccountID) {
		refs = append(refs, Ref{OfAccount: true, AccountID: caller.AccountID})
	}
	for _, ref := range refs {
		// An account key outlives its account's place in the key's space.
		if report, err := s.Get(ctx, caller, ref); err == nil {
			reports = append(reports, report)
		} else if !fault.Is(err, fault.NotFound) {
			return nil, err
		}
	}
	return reports, nil
}

func (s *Service) report(ctx context.Context, holder Holder, now time.Time) (Report, error) {
	today := DayOf(now)
	used, err := s.linksUsed(ctx, holder, today)
	if err == nil {
		used[Domains], err = s.store.CountDomains(ctx, holder)
	}
	if err == nil {
		used[CallsPerDay], err = s.callsUsed(ctx, holder, today)
	}
	report := Report{Holder: holder, Usage: map[Measure]Usage{}}
	for _, m := range Measures {
		u := Usage{Used: used[m]}
		u.Limit, u.Overridden = s.limit(Counter{holder, m})
		if u.Uncounted = m == CallsPerDay && u.Limit == Unlimited; m.Daily() {
			u.ResetsAt = (today + 1).Start()
		}
		report.Usage[m] = u
	}
	return report, err
}

func (s *Service) linksUsed(ctx context.Context, holder Holder, today Day) (map[Measure]int64, error) {
	used := map[Measure]int64{}
	counting, err := s.store.QuotaCounting(ctx)
	if err != nil {
		return nil, err
	}
	if counting.Recounts == 0 {
		asker := &s.askers[holder.ID%int64(len(s.askers))]
		asker.Lock()
		defer asker.Unlock()
		return used, s.scan(ctx, func() (err error) {
			used[Links], used[LinksPerDay], err = s.store.CountLinks(ctx, holder, today)
			return err
		})
	}
	for _, m := range []Measure{Links, LinksPerDay} {
		count, err := s.store.QuotaCount(ctx, Counter{holder, m})
		if err != nil {
			return nil, err
		}
		used[m] = count.on(today).Used
	}
	return used, nil
}
