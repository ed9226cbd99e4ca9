package warehouse

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/jaunt/jaunt/internal/click"
)

// AppendImported gives the rows their offsets, which it takes first so that none is used twice. A failure may leave
// some of the rows, which the next import will know. No two calls may run at once, on any node.
func (c *ClickHouse) AppendImported(ctx context.Context, b *click.Batch) error {
	return c.use(ctx, func(s session) error {
		saved, err := s.savedSender(importJournal)
		if err != nil {
			return err
		}
		numberImported(b, saved.stored)
		journal := uuid.MustParse(importJournal)
		if err := s.savePosition(journal, b.To, saved.allowed); err != nil {
			return err
		}
		return s.insertClicks(journal, b.Rows, b.Texts)
	})
}

// importedWhere is a table of the imported clicks, archived or not, that meet a condition and are not erased. It waits
// for any insert that a failed import has left running.
func (s session) importedWhere(condition string) (string, error) {
	if err := s.fenced(importJournal, func(s session) error { return s.row("SELECT 1", new(uint8)) }); err != nil {
		return "", err
	}
	erased, err := s.erasures()
	condition += " AND NOT " + erased.hidden()
	return fmt.Sprintf(`(SELECT link_id, space_id, clicked_at, bot, visitor_hash FROM clicks WHERE %s AND %s
		UNION ALL SELECT link_id, space_id, clicked_at, toUInt8(bot), toUInt64(0) FROM archived_imports WHERE %[2]s)`,
		ofJournal(importJournal), condition), err
}

// EachImported visits the imported clicks of the links from the first ID to the last, between two times that are
// included. An archived one has 0 for its visitor.
func (c *ClickHouse) EachImported(
	ctx context.Context, firstID, lastID int64, from, to time.Time, visit func(linkID, at int64, visitor uint64) error,
) error {
	return c.query(ctx, func(s session) error {
		imported, err := s.importedWhere(fmt.Sprintf("link_id BETWEEN %d AND %d AND clicked_at BETWEEN %d AND %d",
			firstID, lastID, from.UnixMicro(), to.UnixMicro()))
		if err != nil {
			return err
		}
		var linkID, at int64
		var visitor uint64
		return s.eachOfMany("SELECT link_id, clicked_at, visitor_hash FROM "+imported, []any{&linkID, &at, &visitor},
			func() error { return visit(linkID, at, visitor) })
	})
}

// CountImported counts the imported clicks, archived or not, of the links that have any.
func (c *ClickHouse) CountImported(ctx context.Context, linkIDs []int64) (counts []click.Imported, err error) {
	err = c.use(ctx, func(s session) error {
		imported, err := s.importedWhere(oneOf("link_id", linkIDs))
		if err != nil {
			return err
		}
		var count click.Imported
		var last int64
		return s.each("SELECT link_id, max(space_id), "+countsOfLink+" FROM "+imported+" GROUP BY link_id ORDER BY link_id",
			[]any{&count.LinkID, &count.SpaceID, &count.LoggedClicks, &count.LoggedBots, &last}, func() error {
				count.LastAt = lastClickAt(count.LoggedClicks, last)
				counts = append(counts, count)
				return nil
			})
	})
	return counts, err
}

const countsOfLink = "toInt64(countIf(bot = 0)), toInt64(countIf(bot = 1)), maxIf(clicked_at, bot = 0)"

func lastClickAt(clicks, microseconds int64) time.Time {
	if clicks == 0 {
		return time.Time{}
	}
	return time.UnixMicro(microseconds).UTC()
}
