package warehouse

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jaunt/jaunt/internal/integrity"
)

// Check reads every column of every table, which has DuckDB verify the checksums of their blocks, and every archive.
func (d *DuckDB) Check(ctx context.Context, r *integrity.Report) error {
	var tables, archives []string
	err := d.query(ctx, func(tx transaction) (err error) {
		if tables, err = values[string](tx, "SELECT table_name FROM duckdb_tables() WHERE database_name = 'warehouse' ORDER BY 1"); err == nil {
			archives, err = values[string](tx, "SELECT name FROM warehouse.archives ORDER BY 1")
		}
		return err
	})
	if err != nil {
		return err
	}
	for _, table := range tables {
		var rows int
		if err := d.query(ctx, func(tx transaction) error { return tx.readWhole("warehouse."+table, &rows) }); err != nil {
			r.Addf(integrity.Damaged, "warehouse_unreadable", "the warehouse's table "+table, "%v", err)
		}
		r.Examine(rows)
	}
	return apart(ctx, func(tx transaction) error {
		for _, name := range archives {
			r.Examine(1)
			// The file may have been named, replaced or moved during the first look.
			if _, err := d.checkArchive(tx, name); err != nil {
				if code, err := d.checkArchive(tx, name); err != nil {
					r.Addf(integrity.Damaged, code, "archive/"+name, "%v", err)
				}
			}
		}
		return ctx.Err()
	})
}

func (tx transaction) readWhole(source string, rows *int) error {
	return tx.row("SELECT count(*), bit_xor(hash(t)) IS NULL FROM "+source+" t", rows, new(bool))
}

// checkArchive takes any file whose name starts with the archive's for it: a draft, or the mark of a move.
func (d *DuckDB) checkArchive(tx transaction, name string) (code string, err error) {
	path := filepath.Join(d.options.Archive, name)
	if _, err := os.Stat(path); err == nil {
		return "archive_unreadable", tx.readWhole(readParquet(path), new(int))
	}
	paths, err := d.archiveFiles("")
	if err == nil && !slices.ContainsFunc(paths, func(other string) bool { return strings.HasPrefix(other, path) }) {
		err = fmt.Errorf("the file is missing; put it back, or if it was moved on purpose, leave an empty file %s.moved", name)
	}
	return "archive_missing", err
}

func (d *DuckDB) StoredPositions(ctx context.Context) (map[string]uint64, error) {
	positions := map[string]uint64{}
	var journal string
	var position uint64
	return positions, d.read(ctx, func(tx transaction) error {
		return tx.each("SELECT journal::VARCHAR, stored_to FROM warehouse.positions WHERE NOT "+isImported,
			[]any{&journal, &position}, func() { positions[journal] = position })
	})
}

// Tallies takes the archived imports off, since the summaries hold them too.
func (d *DuckDB) Tallies(ctx context.Context, q integrity.TallyQuery) (tallies []integrity.Tally, err error) {
	links := fmt.Sprintf("link_id > %d AND link_id <= %d", q.After, q.UpTo)
	if q.LinkIDs != nil {
		links = among("link_id", "BIGINT", q.LinkIDs)
	}
	counted := "false"
	for journal, position := range q.Positions {
		counted += fmt.Sprintf(" OR journal = TRY_CAST(%s AS UUID) AND journal_offset < %d", quoted(journal), position)
	}
	err = d.query(ctx, func(tx transaction) error {
		hidden, err := tx.hidden()
		var t integrity.Tally
		var last sql.NullTime
		return cmp.Or(err, tx.each(fmt.Sprintf(`
			SELECT link_id, sum(people)::BIGINT, sum(bots)::BIGINT, max(last), sum(imported)::BIGINT, bool_or(summarised), bool_or(erasing) FROM (
				SELECT link_id, count(*) FILTER (counted AND NOT bot) AS people, count(*) FILTER (counted AND bot) AS bots,
					max(clicked_at) FILTER (counted AND NOT bot) AS last, count(*) FILTER (%[4]s) AS imported, false AS summarised, false AS erasing
				FROM (SELECT *, (%[3]s) AS counted FROM warehouse.clicks WHERE %[1]s AND NOT %[2]s) GROUP BY link_id
				UNION ALL SELECT link_id, clicks, bots, NULL, 0, true, false FROM warehouse.summaries WHERE %[1]s
				UNION ALL SELECT link_id, -(NOT bot)::BIGINT, -bot::BIGINT, NULL, 1, true, false FROM warehouse.archived_imports WHERE %[1]s AND NOT %[2]s
				UNION ALL SELECT link_id, 0, 0, NULL, 0, false, true FROM warehouse.erasures WHERE %[1]s AND NOT finished
			) GROUP BY link_id ORDER BY link_id LIMIT %[5]d`, links, cmp.Or(hidden, "false"), counted, isImported, q.Limit),
			[]any{&t.LinkID, &t.Clicks, &t.Bots, &last, &t.Imported, &t.Summarised, &t.Erasing}, func() {
				t.LastAt = last.Time
				tallies = append(tallies, t)
			}))
	})
	return tallies, err
}
