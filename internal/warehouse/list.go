package warehouse

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/duckdb/duckdb-go/v2/mapping"

	"github.com/jaunt/jaunt/internal/click"
)

var textIDColumns = strings.Join(click.TextColumns[:], "_id, ") + "_id"

// Clicks returns single clicks in the order of time.
func (d *DuckDB) Clicks(ctx context.Context, scan click.Scan) (clicks []click.Click, err error) {
	err = d.query(ctx, func(tx transaction) error {
		condition, err := tx.where(scan.Filter)
		if err == nil {
			clicks, err = tx.clicks(condition + pageOf(scan))
		}
		return err
	})
	return clicks, err
}

// pageOf continues a condition with all of a scan but its filter.
func pageOf(scan click.Scan) string {
	terms, direction, beyond := ofAudience(scan.Audience), "DESC", "<"
	if scan.OldestFirst {
		direction, beyond = "ASC", ">"
	}
	if scan.After != nil {
		terms += fmt.Sprintf(" AND clicked_at %[1]s= %[2]s AND (clicked_at %[1]s %[2]s OR journal_offset %[1]s %[3]d)",
			beyond, timestamp(scan.After.At), scan.After.Offset)
	}
	return fmt.Sprintf("%s ORDER BY clicked_at %s, journal_offset %[2]s LIMIT %d", terms, direction, scan.Limit)
}

// clicks looks the texts up afterwards, since a join for each column would read all texts fifteen times.
func (tx transaction) clicks(selection string) (clicks []click.Click, err error) {
	const firstText = 5
	var textIDs [len(click.TextColumns)][]uint32
	err = tx.stream("SELECT clicked_at, journal_offset, link_id, visitor_hash, bot, "+textIDColumns+
		" FROM warehouse.clicks WHERE "+selection, func(chunk mapping.DataChunk, rows int) error {
		times, offsets, links := column[int64](chunk, 0, rows), column[uint64](chunk, 1, rows), column[int64](chunk, 2, rows)
		visitors, bots := column[uint64](chunk, 3, rows), column[bool](chunk, 4, rows)
		for i := range rows {
			clicks = append(clicks, click.Click{
				Position: click.Position{At: times[i], Offset: offsets[i]}, LinkID: links[i], VisitorHash: visitors[i], Bot: bots[i],
			})
		}
		for t := range textIDs {
			textIDs[t] = append(textIDs[t], column[uint32](chunk, firstText+t, rows)...)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	needed := map[int64]bool{}
	for _, ids := range textIDs {
		for _, id := range ids {
			needed[int64(id)] = true
		}
	}
	texts, err := tx.texts(slices.Collect(maps.Keys(needed)))
	for t, ids := range textIDs {
		for i, id := range ids {
			clicks[i].Texts[t] = texts[int64(id)]
		}
	}
	return clicks, err
}
