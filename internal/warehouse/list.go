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
	direction, beyond := "DESC", "<"
	if scan.OldestFirst {
		direction, beyond = "ASC", ">"
	}
	err = d.read(ctx, func(tx transaction) error {
		condition, err := tx.where(scan.Filter)
		if err != nil {
			return err
		}
		if scan.After != nil {
			condition += fmt.Sprintf(" AND clicked_at %[1]s= %[2]s AND (clicked_at %[1]s %[2]s OR journal_offset %[1]s %[3]d)",
				beyond, timestamp(scan.After.At), scan.After.Offset)
		}
		clicks, err = tx.clicks(fmt.Sprintf("%s%s ORDER BY clicked_at %s, journal_offset %[3]s LIMIT %d",
			condition, ofAudience(scan.Audience), direction, scan.Limit))
		return err
	})
	return clicks, err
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
