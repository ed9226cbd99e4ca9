package stats

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/page"
	"github.com/jaunt/jaunt/internal/text"
)

// latestCursor is a microsecond in the year 4253. A later one is forged, and might not be a time at all.
const latestCursor = 1 << 56

// Selection is a query for single clicks.
type Selection struct {
	Query
	// Bots is empty for people's clicks only.
	Bots click.Audience
}

func (s *Service) scanOf(ctx context.Context, caller access.Caller, q *Selection) (scan click.Scan, err error) {
	scan.Audience = cmp.Or(q.Bots, click.People)
	if !slices.Contains([]click.Audience{click.People, click.Everyone, click.Bots}, scan.Audience) {
		return scan, fault.Field("bots", fmt.Sprintf("bots must be exclude, include or only, not %q", text.Excerpt(string(q.Bots))))
	}
	scan.Filter, _, err = s.filter(ctx, caller, &q.Query)
	return scan, err
}

// List gives the newest clicks first.
func (s *Service) List(ctx context.Context, caller access.Caller, q Selection, request page.Request) (found page.Of[click.Click], notice *Notice, err error) {
	err = s.bounded(ctx, func(ctx context.Context) error {
		scan, err := s.scanOf(ctx, caller, &q)
		if err != nil {
			return err
		}
		limit, err := page.Open(request, &scan.After)
		if err != nil {
			return err
		}
		if scan.After != nil && (scan.After.At < 0 || scan.After.At > latestCursor) {
			return page.ErrCursor
		}
		scan.Limit = limit + 1
		if found.Items, err = s.namedClicks(ctx, scan); err != nil {
			return err
		}
		if len(found.Items) > limit {
			found.Items, found.Next = found.Items[:limit], page.Cursor(found.Items[limit-1].Position)
		}
		archive, err := s.Warehouse.ArchiveOf(ctx, scan.Filter)
		notice = noticeForClicks(archive)
		return err
	})
	return found, notice, err
}

func (s *Service) namedClicks(ctx context.Context, scan click.Scan) ([]click.Click, error) {
	clicks, err := s.Warehouse.Clicks(ctx, scan)
	if err != nil {
		return nil, err
	}
	return clicks, click.Namer(s.names).Fill(ctx, clicks)
}

// endSoFar is a time after all of the filter's clicks. That is now, unless the clock has been set back.
func (s *Service) endSoFar(ctx context.Context, f click.Filter, now time.Time) (time.Time, error) {
	if !f.To.IsZero() && !f.To.After(now) {
		return now, nil
	}
	if f.From.Before(now) {
		f.From = now
	}
	newest, err := s.Warehouse.Clicks(ctx, click.Scan{Filter: f, Audience: click.Everyone, Limit: 1})
	if err != nil || len(newest) == 0 {
		return now, err
	}
	return time.UnixMicro(newest[0].At + 1), nil
}
