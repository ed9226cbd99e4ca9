package stats

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/link"
)

const (
	maxSparklines        = 100
	defaultSparklineDays = 14
	maxSparklineDays     = 90
)

type SparklineQuery struct {
	Space   access.SpaceRef
	LinkIDs []int64
	// Days ends with today in Zone. Zero is the default.
	Days int
	Zone string
}

// Sparkline has a link's clicks by people on each day, oldest first.
type Sparkline struct {
	LinkID int64
	Clicks []int64
}

// Sparklines answers in the order of the IDs.
func (s *Service) Sparklines(ctx context.Context, caller access.Caller, q SparklineQuery) (lines []Sparkline, err error) {
	spaceID, err := s.Guard.Enter(ctx, caller, q.Space, access.Viewer)
	if err != nil {
		return nil, err
	}
	bounds, err := q.bounds(time.Now())
	if err == nil {
		err = s.checkLinksOf(ctx, spaceID, q.LinkIDs)
	}
	if err != nil || len(q.LinkIDs) == 0 {
		return nil, err
	}
	err = s.bounded(ctx, func(ctx context.Context) error {
		clicks, err := s.Warehouse.ClicksBetween(ctx, spaceID, q.LinkIDs, bounds)
		for _, id := range q.LinkIDs {
			lines = append(lines, Sparkline{LinkID: id, Clicks: clicks[id]})
		}
		return err
	})
	return lines, err
}

// bounds returns the start of each day, and the end of the last.
func (q *SparklineQuery) bounds(now time.Time) ([]time.Time, error) {
	days := cmp.Or(q.Days, defaultSparklineDays)
	if days < 1 || days > maxSparklineDays {
		return nil, fault.Field("days", fmt.Sprintf("days must be from 1 to %d, not %d", maxSparklineDays, days))
	}
	zone, err := (&Query{Zone: q.Zone}).zone()
	if err != nil {
		return nil, err
	}
	bounds := make([]time.Time, days+1)
	for i := range bounds {
		bounds[i] = startOfDay(dateOf(now.In(zone)).AddDate(0, 0, i+1-days), zone)
	}
	return bounds, nil
}

func (s *Service) checkLinksOf(ctx context.Context, spaceID int64, ids []int64) error {
	if len(ids) > maxSparklines {
		return fault.Field("link_ids", fmt.Sprintf("link_ids has %d IDs; the limit is %d", len(ids), maxSparklines))
	}
	own := map[int64]bool{}
	if err := s.Store.ClickedLinks(ctx, ids, func(l *link.Link) { own[l.ID] = l.SpaceID == spaceID }); err != nil {
		return err
	}
	if i := slices.IndexFunc(ids, func(id int64) bool { return !own[id] }); i >= 0 {
		return noLinkWithID(ids[i])
	}
	return nil
}
