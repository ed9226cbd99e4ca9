package stats

import (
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

// Question is a query, and how to present its clicks.
type Question struct {
	Query
	// GroupBy is empty, hour, day, month, link, domain or a dimension. Compare is empty or "previous".
	GroupBy, Compare string
	// Page is for rows that are not periods.
	Page page.Request
}

// Figures are those of one period.
type Figures struct {
	click.Totals
	Rows []Row
	// Notice is nil unless the period reaches archived clicks.
	Notice *Notice
}

type Row struct {
	Key                       string
	Clicks, Visitors, Undated int64
	// LinkID and Link are set for a row of one link, whose key is its code.
	LinkID int64
	Link   click.LinkName
}

type Answer struct {
	Figures
	// Next is the cursor of further rows, or empty.
	Next string
	// Previous is nil unless asked for. It covers the time from PreviousFrom to before PreviousTo.
	Previous                 *Figures
	PreviousFrom, PreviousTo time.Time
}

// rowCursor holds the time of the first page, so that later clicks cannot move rows from one page to another.
type rowCursor struct {
	By     string `json:"by"`
	Until  int64  `json:"until"`
	Clicks int64  `json:"clicks"`
	ID     int64  `json:"id,omitzero"`
	Text   string `json:"text,omitzero"`
}

// A reckoning is a checked question.
type reckoning struct {
	*Service
	groupBy string
	zone    *time.Location
	now     time.Time
}

func (s *Service) Report(ctx context.Context, caller access.Caller, q Question) (answer Answer, err error) {
	err = s.bounded(ctx, func(ctx context.Context) error {
		answer, err = s.report(ctx, caller, &q)
		return err
	})
	return answer, err
}

func (s *Service) report(ctx context.Context, caller access.Caller, q *Question) (answer Answer, err error) {
	f, zone, err := s.filter(ctx, caller, &q.Query)
	if err != nil {
		return answer, err
	}
	r := reckoning{Service: s, groupBy: q.GroupBy, zone: zone, now: time.Now()}
	grouping, err := r.grouping(q.Page)
	if err != nil {
		return answer, err
	}
	before := f
	if q.Compare != "" {
		if q.Compare != "previous" {
			return answer, fault.Field("compare", fmt.Sprintf("compare must be previous, not %q", text.Excerpt(q.Compare)))
		}
		before.To = f.From
		if before.From, err = q.previous(f.From, f.To, r.now, zone); err != nil {
			return answer, err
		}
	}
	if f.From.IsZero() && f.To.IsZero() && len(f.Dimensions) == 0 {
		grouping.Undated = func(visit func(click.Undated)) error { return s.Store.EachUndated(ctx, f, grouping.By, visit) }
	}
	if grouping.After != nil && (f.To.IsZero() || f.To.After(r.now)) {
		f.To = r.now
	}

	var report click.Report
	if answer.Figures, report, err = r.figures(ctx, f, grouping); err != nil {
		return answer, err
	}
	if report.More {
		until := r.now
		if grouping.After == nil {
			if until, err = s.endSoFar(ctx, f, r.now); err != nil {
				return answer, err
			}
		}
		last := report.Groups[len(report.Groups)-1]
		answer.Next = page.Cursor(rowCursor{By: q.GroupBy, Until: until.UnixMicro(), Clicks: last.Clicks, ID: last.ID, Text: last.Text})
	}
	if q.Compare == "" {
		return answer, nil
	}
	if grouping.By != "" {
		grouping.Only = append([]click.Group{}, report.Groups...)
	}
	previous, _, err := r.figures(ctx, before, grouping)
	answer.Previous, answer.PreviousFrom, answer.PreviousTo = &previous, before.From.In(zone), before.To.In(zone)
	return answer, err
}

// grouping also sets the clock back to the time of a cursor.
func (r *reckoning) grouping(request page.Request) (g click.Grouping, err error) {
	switch by := click.Dimension(r.groupBy); {
	case keyLayouts[r.groupBy] != "":
		g.Period = calendar{r.groupBy, r.zone}.period
	case by == "", by == click.ByLink, by == click.ByDomain, slices.Contains(click.Dimensions, by):
		g.By = by
	default:
		return g, fault.Field("group_by", fmt.Sprintf(
			"group_by must be one of hour, day, month, link, domain, %s; not %q", dimensionNames(), text.Excerpt(r.groupBy)))
	}
	var at rowCursor
	if g.Limit, err = page.Open(request, &at); err != nil || request.Cursor == "" {
		return g, err
	}
	if g.By == "" || at.By != r.groupBy || at.Until <= 0 || at.Until > latestCursor {
		return g, page.ErrCursor
	}
	g.After, r.now = &click.Group{ID: at.ID, Text: at.Text, Clicks: at.Clicks}, time.UnixMicro(at.Until)
	return g, nil
}

func (r *reckoning) figures(ctx context.Context, f click.Filter, g click.Grouping) (figures Figures, report click.Report, err error) {
	periods := calendar{r.groupBy, r.zone}
	if g.Period != nil {
		// A range that is known to be too long is refused before any work.
		if _, err := periods.filled(f, nil, r.now); err != nil {
			return figures, report, err
		}
	}
	if report, err = r.Warehouse.Report(ctx, f, g); err != nil {
		return figures, report, err
	}
	figures = Figures{Totals: report.Totals, Notice: r.notice(f, report.Archive)}
	if g.Period != nil {
		figures.Rows, err = periods.filled(f, report.Groups, r.now)
	} else {
		figures.Rows, err = r.namedRows(ctx, g.By, report.Groups)
	}
	return figures, report, err
}

func (s *Service) namedRows(ctx context.Context, by click.Dimension, groups []click.Group) (rows []Row, err error) {
	var names map[int64]click.LinkName
	if by == click.ByLink {
		ids := make([]int64, len(groups))
		for i, g := range groups {
			ids[i] = g.ID
		}
		names, err = s.names(ctx, ids)
	}
	for _, g := range groups {
		row := Row{Key: g.Text, Clicks: g.Clicks, Visitors: g.Visitors, Undated: g.Undated}
		switch by {
		case click.ByLink:
			row.Key, row.LinkID, row.Link = names[g.ID].Code, g.ID, names[g.ID]
		case click.ByDomain:
			row.Key = s.host(g.ID)
		}
		rows = append(rows, row)
	}
	return rows, err
}
