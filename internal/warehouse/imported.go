package warehouse

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/duckdb/duckdb-go/v2/mapping"

	"github.com/jaunt/jaunt/internal/click"
)

// importJournal stands for a journal in imported clicks, and must never change. No journal's random UUID can equal it.
const importJournal = "00000000-0000-0000-0000-000000000001"

const (
	isImported = "journal = '" + importJournal + "'::UUID"
	// importColumns are what archived_imports keeps of a click, so that a later import knows it.
	importColumns = "journal, journal_offset, clicked_at, link_id, space_id, bot"
	allImported   = "(SELECT " + importColumns + ", visitor_hash FROM warehouse.clicks WHERE " + isImported +
		" UNION ALL SELECT " + importColumns + ", 0::UBIGINT FROM warehouse.archived_imports)"
)

// AppendImported gives the rows their offsets, and stores them in one commit. No two calls may run at once.
func (d *DuckDB) AppendImported(ctx context.Context, b *click.Batch) error {
	next, err := d.StoredTo(ctx, importJournal)
	if err != nil {
		return err
	}
	numberImported(b, next)
	return d.Append(ctx, b)
}

func numberImported(b *click.Batch, next uint64) {
	b.Journal, b.To = importJournal, next
	for i := range b.Rows {
		b.Rows[i].Offset = b.To
		b.To++
	}
}

// EachImported visits the imported clicks of the links from the first ID to the last, between two times that are
// included. An archived one has 0 for its visitor.
func (d *DuckDB) EachImported(
	ctx context.Context, firstID, lastID int64, from, to time.Time, visit func(linkID, at int64, visitor uint64) error,
) error {
	return d.query(ctx, func(tx transaction) error {
		hidden, err := tx.hidden()
		if err != nil {
			return err
		}
		return tx.stream(fmt.Sprintf(`
			SELECT link_id, clicked_at, visitor_hash FROM %s WHERE link_id BETWEEN %d AND %d AND clicked_at BETWEEN %s AND %s AND NOT %s`,
			allImported, firstID, lastID, timestamp(from.UnixMicro()), timestamp(to.UnixMicro()), hidden,
		), func(chunk mapping.DataChunk, rows int) error {
			links, times, visitors := column[int64](chunk, 0, rows), column[int64](chunk, 1, rows), column[uint64](chunk, 2, rows)
			for i := range rows {
				if err := visit(links[i], times[i], visitors[i]); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

// CountImported counts the imported clicks, archived or not, of the links that have any. The IDs are sorted.
func (d *DuckDB) CountImported(ctx context.Context, linkIDs []int64) (counts []click.Imported, err error) {
	err = d.read(ctx, func(tx transaction) error {
		hidden, err := tx.hidden()
		if err != nil {
			return err
		}
		var count click.Imported
		var last sql.NullTime
		return tx.each(fmt.Sprintf(`
			SELECT link_id, max(space_id), count(*) FILTER (NOT bot), count(*) FILTER (bot), max(clicked_at) FILTER (NOT bot)
			FROM %s WHERE link_id BETWEEN %d AND %d AND %s AND NOT %s GROUP BY link_id ORDER BY link_id`,
			allImported, linkIDs[0], linkIDs[len(linkIDs)-1], among("link_id", "BIGINT", linkIDs), hidden,
		), []any{&count.LinkID, &count.SpaceID, &count.LoggedClicks, &count.LoggedBots, &last}, func() {
			count.LastAt = last.Time
			counts = append(counts, count)
		})
	})
	return counts, err
}
