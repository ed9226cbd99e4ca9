package warehouse

import (
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/click"
)

// Clicks returns single clicks in the order of time. It first finds the times that the page spans, since sorting
// whole rows would read the texts of every click that the filter selects.
func (c *ClickHouse) Clicks(ctx context.Context, scan click.Scan) (clicks []click.Click, err error) {
	err = c.query(ctx, func(s session) error {
		chosen, err := s.selectionOf(scan.Filter)
		if err != nil {
			return err
		}
		condition, order := chosen.clicks+ofAudience(scan.Audience), "DESC"
		if scan.OldestFirst {
			order = "ASC"
		}
		if scan.After != nil {
			condition += " AND " + beyond(*scan.After, scan.OldestFirst)
		}
		page := fmt.Sprintf(" ORDER BY clicked_at %s, journal_offset %[1]s LIMIT %d", order, scan.Limit)
		var found uint64
		var first, last int64
		for _, window := range []string{" AND " + nextDays(scan), ""} {
			err := s.row("SELECT count(), min(clicked_at), max(clicked_at) FROM (SELECT clicked_at FROM clicks WHERE "+condition+window+page+")",
				&found, &first, &last)
			if err != nil {
				return err
			}
			if found == uint64(scan.Limit) {
				break
			}
		}
		if found > 0 {
			clicks, err = s.clicks(condition + " AND " + ofTimes(first, last) + page)
		}
		return err
	})
	return clicks, err
}

func beyond(p click.Position, later bool) string {
	times, sign := ofTimes(math.MinInt64+1, p.At), "<"
	if later {
		times, sign = ofTimes(p.At, math.MaxInt64), ">"
	}
	return fmt.Sprintf("%s AND (clicked_at %s %d OR journal_offset %[2]s %[4]d)", times, sign, p.At, p.Offset)
}

// nextDays is the condition for the start of a scan, where a busy selection has a whole page.
func nextDays(scan click.Scan) string {
	start := time.Now().UnixMicro()
	switch {
	case scan.After != nil:
		start = scan.After.At
	case scan.OldestFirst:
		start = scan.From.UnixMicro()
	case !scan.To.IsZero():
		start = min(start, scan.To.UnixMicro())
	}
	if scan.OldestFirst {
		return fmt.Sprintf("clicked_on <= toDate(%d)", dayOf(start)+1)
	}
	return fmt.Sprintf("clicked_on >= toDate(%d)", max(dayOf(start)-1, 0))
}

func (s session) clicks(selection string) (clicks []click.Click, err error) {
	var c click.Click
	var bot uint8
	targets := []any{&c.At, &c.Offset, &c.LinkID, &c.VisitorHash, &bot}
	for i := range c.Texts {
		targets = append(targets, &c.Texts[i])
	}
	err = s.each("SELECT clicked_at, journal_offset, link_id, visitor_hash, bot, "+strings.Join(click.TextColumns[:], ", ")+
		" FROM clicks WHERE "+selection, targets, func() error {
		c.Bot = bot == 1
		clicks = append(clicks, c)
		return nil
	})
	return clicks, err
}

// Seek counts a scan's clicks, and finds the position that lies behind so many of the newest. It is nil at the start
// and past the end. Counting by the day first means that only one day is ever sorted.
func (c *ClickHouse) Seek(ctx context.Context, scan click.Scan, skipped int64) (after *click.Position, total int64, err error) {
	err = c.query(ctx, func(s session) error {
		chosen, err := s.selectionOf(scan.Filter)
		if err != nil {
			return err
		}
		from := " FROM clicks WHERE " + chosen.clicks + ofAudience(scan.Audience)
		var day, count, soughtDay, within int64
		err = s.each("SELECT toInt64(toUInt16(clicked_on)) AS day, toInt64(count())"+from+" GROUP BY day ORDER BY day DESC", []any{&day, &count}, func() error {
			if total < skipped {
				soughtDay, within = day, skipped-total-1
			}
			total += count
			return nil
		})
		if err != nil || skipped == 0 || skipped >= total {
			return err
		}
		after = &click.Position{}
		return s.row(fmt.Sprintf("SELECT clicked_at, journal_offset%s AND clicked_on = toDate(%d) ORDER BY clicked_at DESC, journal_offset DESC LIMIT %d, 1",
			from, soughtDay, within), &after.At, &after.Offset)
	})
	return after, total, err
}
