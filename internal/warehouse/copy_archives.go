package warehouse

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/duckdb/duckdb-go/v2/mapping"
)

// An archiveTable holds numbers about clicks that a DuckDB has archived. In ClickHouse each DuckDB's rows are a
// partition, so that a copy can start again.
type archiveTable struct {
	name, columns string
	// selection gives the columns in DuckDB.
	selection string
	// hides says that erased rows may still be there.
	hides bool
}

var archiveTables = []archiveTable{
	{
		"summaries", "day_start, link_id, space_id, domain_id, clicks, visitors, addresses, bots",
		summaryStart + ", link_id, space_id, domain_id, clicks, visitors, addresses, bots FROM warehouse.summaries", false,
	},
	{
		"archived_imports", "journal_offset, clicked_at, link_id, space_id, bot",
		"journal_offset::BIGINT, epoch_us(clicked_at), link_id, space_id, bot::BIGINT FROM warehouse.archived_imports", true,
	},
}

// archiveRow has room for a row of either table.
type archiveRow [8]int64

func (t archiveTable) copy(ctx context.Context, from *DuckDB, to *ClickHouse, source string) (int64, error) {
	var sent, found digest
	width := strings.Count(t.columns, ",") + 1
	err := to.use(ctx, func(s session) error {
		if err := s.exec("ALTER TABLE " + t.name + " DROP PARTITION " + quoted(source)); err != nil {
			return err
		}
		var rows []archiveRow
		flush := func() error {
			columns := []any{slices.Repeat([]string{source}, len(rows))}
			for i := range width {
				columns = append(columns, columnOf(rows, func(row archiveRow) int64 { return row[i] }))
			}
			rows = rows[:0]
			return s.insert(t.name+" (source, "+t.columns+")", columns...)
		}
		err := t.each(ctx, from, width, func(row archiveRow) error {
			addTo(&sent, row)
			if rows = append(rows, row); len(rows) == rowsCopiedAtOnce {
				return flush()
			}
			return nil
		})
		if err == nil {
			err = flush()
		}
		if err != nil {
			return err
		}
		var row archiveRow
		targets := make([]any, width)
		for i := range targets {
			targets[i] = &row[i]
		}
		return s.eachOfMany("SELECT "+t.columns+" FROM "+t.name+" WHERE source = "+quoted(source), targets, func() error {
			addTo(&found, row)
			return nil
		})
	})
	if err == nil && found != sent {
		return 0, fmt.Errorf("the warehouse's %d rows of %s are not this folder's %d; try again", found.rows, t.name, sent.rows)
	}
	return sent.rows, err
}

func (t archiveTable) each(ctx context.Context, from *DuckDB, width int, visit func(archiveRow) error) error {
	return from.read(ctx, func(tx transaction) error {
		query := "SELECT " + t.selection
		if t.hides {
			hidden, err := tx.hidden()
			if err != nil {
				return err
			}
			query += " WHERE NOT " + hidden
		}
		return tx.stream(query, func(chunk mapping.DataChunk, count int) error {
			rows := make([]archiveRow, count)
			for c := range width {
				for i, value := range column[int64](chunk, c, count) {
					rows[i][c] = value
				}
			}
			for _, row := range rows {
				if err := visit(row); err != nil {
					return err
				}
			}
			return nil
		})
	})
}
