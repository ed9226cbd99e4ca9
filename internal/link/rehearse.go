package link

import (
	"context"
	"errors"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/optional"
)

// CheckSettings refuses a draft that could give no link, whatever its URL.
func (s *Service) CheckSettings(ctx context.Context, caller access.Caller, d Draft) error {
	scheme := "https"
	if len(s.Policy.Schemes) > 0 {
		scheme = s.Policy.Schemes[0]
	}
	d.URL = optional.Of(scheme + "://example.com/")
	plans, err := s.plan(ctx, caller, []Draft{d})
	if err == nil && plans[0].refusal != nil && fault.From(plans[0].refusal).Field != "url" {
		err = plans[0].refusal
	}
	return err
}

// Rehearse says what CreateMany would do with drafts that have no custom codes. Only links that a key has made are in
// the results. Quotas count the links that earlier rehearsals would have made.
func (s *Service) Rehearse(ctx context.Context, caller access.Caller, drafts []Draft, earlier int64) ([]Result, error) {
	plans, err := s.plan(ctx, caller, drafts)
	if err != nil {
		return nil, err
	}
	results := make([]Result, len(plans))
	err = s.Store.WriteLinks(ctx, func(p Prefetch) { s.prefetch(p, plans) }, func(tx Tx) error {
		wantMade(tx, plans)
		uncounted := earlier
		for i := range plans {
			p, r := &plans[i], &results[i]
			if *r = (Result{Err: p.refusal}); r.Err != nil {
				continue
			}
			if made, found := madeOnce(tx, p); found {
				r.View.Link, r.Reused = made, true
			} else if p.reuse {
				_, r.Reused = reusable(tx, plans, p)
				r.Reused = r.Reused || p.sibling >= 0
			}
			if r.Reused {
				continue
			}
			s.Quotas.AddLinks(tx, p.link.firstShare(), uncounted)
			if r.Err, uncounted = s.Quotas.CheckLink(tx, p.link.firstShare()), 0; r.Err == nil {
				uncounted = 1
			}
		}
		return errRehearsed
	})
	if !errors.Is(err, errRehearsed) {
		return nil, err
	}
	return results, nil
}
