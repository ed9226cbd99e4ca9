// Package regional lets administrators watch and steer the regions.
package regional

import (
	"context"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/exchange"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/name"
	"github.com/jaunt/jaunt/internal/page"
	"github.com/jaunt/jaunt/internal/region"
)

// silentAfter is many heartbeats, so that a slow moment does not count as an outage.
const silentAfter = 30 * time.Second

var errNoRegions = fault.New(fault.Conflict, "no_regions", "this server was started without --region, so there are no regions")

type Store interface {
	// OpenConflicts counts those that are not dismissed.
	OpenConflicts(ctx context.Context) (map[region.Contest]int64, error)
}

type Service struct {
	// Exchange is nil without regions.
	Exchange *exchange.Exchange
	Store    Store
	Names    *name.Service
}

// Standing is how this region stands with one member.
type Standing struct {
	exchange.Standing
	Here bool
	// Lag is how old the member's newest writes may be without being here. It is 0 for this region and for a retired one.
	Lag time.Duration
	// Up says that it is not retired, has been heard lately, and gives no trouble.
	Up bool
}

// Survey is zero without regions.
type Survey struct {
	Here      region.ID
	Members   []Standing
	Conflicts map[region.Contest]int64
}

func (s *Service) Survey(ctx context.Context, caller access.Caller) (survey Survey, err error) {
	if err := caller.RequireAdmin("list the regions"); err != nil || s.Exchange == nil {
		return survey, err
	}
	standings, err := s.Exchange.Standings(ctx)
	if err != nil {
		return survey, err
	}
	survey.Here = s.Exchange.Region()
	for _, standing := range standings {
		m := Standing{Standing: standing, Here: standing.ID == survey.Here}
		if !m.Here && m.RetiredAt.IsZero() {
			since := m.HeardUntil
			if since.IsZero() {
				since = m.JoinedAt
			}
			m.Lag = max(time.Since(since), 0)
		}
		m.Up = m.RetiredAt.IsZero() && m.Err == nil && m.Lag < silentAfter
		survey.Members = append(survey.Members, m)
	}
	survey.Conflicts, err = s.Store.OpenConflicts(ctx)
	return survey, err
}

// admit is for what makes no sense without regions.
func (s *Service) admit(caller access.Caller, action string) error {
	if err := caller.RequireAdmin(action); err != nil || s.Exchange != nil {
		return err
	}
	return errNoRegions
}

func (s *Service) Retire(ctx context.Context, caller access.Caller, id region.ID) error {
	if err := s.admit(caller, "retire a region"); err != nil {
		return err
	}
	return s.Exchange.Retire(ctx, id, caller.AccountID)
}

// Parked lists the parked messages without their bodies.
func (s *Service) Parked(ctx context.Context, caller access.Caller, request page.Request) (page.Of[region.Parked], error) {
	if err := caller.RequireAdmin("list parked messages"); err != nil {
		return page.Of[region.Parked]{}, err
	}
	return page.Filtered(request, func(after string, limit int) ([]region.Parked, error) {
		if s.Exchange == nil {
			return nil, nil
		}
		return s.Exchange.Store.ParkedAfter(ctx, after, limit)
	}, func(p *region.Parked) (string, bool) { return p.ID, true })
}

// AcceptClocks applies the messages that only their clocks keep parked, and returns how many.
func (s *Service) AcceptClocks(ctx context.Context, caller access.Caller) (int, error) {
	if err := s.admit(caller, "accept another region's clock"); err != nil {
		return 0, err
	}
	return s.Exchange.Unpark(ctx, true)
}

// Check admits the caller at once, and returns the work, which may take long.
func (s *Service) Check(caller access.Caller, repair bool) (func(context.Context) ([]exchange.Finding, error), error) {
	if err := s.admit(caller, "check the regions"); err != nil {
		return nil, err
	}
	return func(ctx context.Context) ([]exchange.Finding, error) { return s.Exchange.Check(ctx, repair) }, nil
}
