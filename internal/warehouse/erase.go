package warehouse

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/datadir"
	"github.com/jaunt/jaunt/internal/fault"
)

// erasable has the identity of each click of which a row is left.
const erasable = `(SELECT link_id, journal, journal_offset FROM warehouse.clicks
	UNION ALL SELECT link_id, journal, journal_offset FROM warehouse.archived_imports)`

// hidden is the condition for the clicks that erasures hide until RemoveErased has reached them. It spells them out,
// since a join with their table makes a scan several times slower.
func (tx transaction) hidden() (string, error) {
	var journal, links, lasts string
	var terms []string
	err := tx.each(`
		SELECT journal::VARCHAR, string_agg(link_id, ',' ORDER BY link_id), string_agg(last, ',' ORDER BY link_id)
		FROM (SELECT journal, link_id, max(last_offset) AS last FROM warehouse.erasures WHERE journal IS NOT NULL GROUP BY ALL)
		GROUP BY journal`, []any{&journal, &links, &lasts}, func() {
		terms = append(terms, fmt.Sprintf(`CASE WHEN link_id IN (%[1]s) THEN journal = %[2]s::UUID
			AND journal_offset <= ('[%[3]s]'::UBIGINT[])[list_position('[%[1]s]'::BIGINT[], link_id)] ELSE false END`,
			links, quoted(journal), lasts))
	})
	if len(terms) == 0 {
		return "false", err
	}
	return "(" + strings.Join(terms, " OR ") + ")", err
}

// BeginErasure hides a link's clicks and deletes its summaries, and notes in the same commit that it is unfinished.
func (d *DuckDB) BeginErasure(ctx context.Context, linkID int64) error {
	return d.beginErasure(ctx, linkID, erasable)
}

// BeginErasureBefore is BeginErasure for the clicks made before a time. No other region can have erased the imported
// ones here, so they always go.
func (d *DuckDB) BeginErasureBefore(ctx context.Context, linkID int64, before time.Time, _ bool) error {
	return d.beginErasure(ctx, linkID, fmt.Sprintf(`(SELECT link_id, journal, journal_offset FROM warehouse.clicks WHERE clicked_at < %s OR %s
		UNION ALL SELECT link_id, journal, journal_offset FROM warehouse.archived_imports)`, timestamp(before.UnixMicro()), isImported))
}

func (d *DuckDB) beginErasure(ctx context.Context, linkID int64, clicks string) error {
	return d.commit(ctx, func(tx transaction) error {
		return tx.exec(fmt.Sprintf(`
			INSERT INTO warehouse.erasures
				SELECT link_id, journal, max(journal_offset), false FROM %[2]s WHERE link_id = %[1]d GROUP BY link_id, journal;
			INSERT INTO warehouse.erasures VALUES (%[1]d, NULL, NULL, false);
			DELETE FROM warehouse.summaries WHERE link_id = %[1]d`, linkID, clicks))
	})
}

// Erasures returns the links whose erasure is unfinished, and whether any erasure waits for RemoveErased and SweepTexts.
func (d *DuckDB) Erasures(ctx context.Context) (unfinished []int64, unswept bool, err error) {
	err = d.read(ctx, func(tx transaction) error {
		var linkID int64
		var finished bool
		return tx.each("SELECT DISTINCT link_id, finished FROM warehouse.erasures", []any{&linkID, &finished}, func() {
			if unswept = true; !finished {
				unfinished = append(unfinished, linkID)
			}
		})
	})
	return unfinished, unswept, err
}

// CountSinceErasure counts the clicks of a link that has no summaries, but for the imported ones.
func (d *DuckDB) CountSinceErasure(ctx context.Context, linkID int64) (click.Count, error) {
	count := click.Count{LinkID: linkID}
	var last sql.NullTime
	err := d.read(ctx, func(tx transaction) error {
		hidden, err := tx.hidden()
		if err != nil {
			return err
		}
		return tx.row(fmt.Sprintf(`SELECT count(*) FILTER (NOT bot), count(*) FILTER (bot), max(clicked_at) FILTER (NOT bot)
			FROM warehouse.clicks WHERE link_id = %d AND NOT %s AND NOT %s`, linkID, isImported, hidden), &count.Clicks, &count.Bots, &last)
	})
	count.LastAt = last.Time
	return count, err
}

// FinishErasure takes the link's clicks out of the archives.
func (d *DuckDB) FinishErasure(ctx context.Context, linkID int64) error {
	if err := d.purgeArchives(ctx, []int64{linkID}); err != nil {
		return err
	}
	return d.commit(ctx, func(tx transaction) error {
		return tx.exec("UPDATE warehouse.erasures SET finished = true WHERE link_id = ?", linkID)
	})
}

// purgeArchives rewrites each file that holds clicks of the links, in the folder and in the bucket.
func (d *DuckDB) purgeArchives(ctx context.Context, linkIDs []int64) error {
	return errors.Join(d.purgeLocal(ctx, among("link_id", "BIGINT", linkIDs)), d.purgeRemote(ctx, linkIDs))
}

func (d *DuckDB) purgeLocal(ctx context.Context, condition string) error {
	if err := datadir.RefuseBrokenLink(d.options.Archive); err != nil {
		return unreadableArchive(err)
	}
	if err := d.SettleArchives(ctx); err != nil {
		return err
	}
	paths, err := d.archiveFiles(archiveSuffix)
	if err != nil {
		return err
	}
	return apart(ctx, func(tx transaction) (failures error) {
		for _, path := range paths {
			// An operator may move the files away.
			if err := d.purge(tx, path, condition); err != nil && datadir.Exists(path) {
				failures = errors.Join(failures, fmt.Errorf("erase clicks from %s: %w", path, err))
			}
		}
		if failures != nil {
			return unreadableArchive(failures)
		}
		return nil
	})
}

func unreadableArchive(cause error) error {
	return fault.Outage("archive_unreadable", "the clicks are out of every answer, but a file in the archive could not be "+
		"rewritten; the server's log names it, and the erasure is finished once it is mended or moved away", cause)
}

// DuckDB reads a path as a pattern.
var literalPath = strings.NewReplacer("[", "[[]", "*", "[*]")

func fromParquet(path string) string { return "FROM " + readParquet(path) }

func readParquet(path string) string {
	return fmt.Sprintf("read_parquet(%s, hive_partitioning = false)", quoted(literalPath.Replace(path)))
}

func (tx transaction) holds(path, condition string) (held bool, err error) {
	err = tx.row(fmt.Sprint("SELECT count(*) > 0 ", fromParquet(path), " WHERE ", condition), &held)
	return held, err
}

func (tx transaction) copyWithout(path, condition, to string) error {
	return tx.exec(fmt.Sprintf("COPY (%s WHERE NOT (%s)) TO %s %s", fromParquet(path), condition, quoted(to), parquetOptions))
}

func (d *DuckDB) purge(tx transaction, path, condition string) error {
	if held, err := tx.holds(path, condition); err != nil || !held {
		return err
	}
	// No archive has this name, so SettleArchives removes what a crash leaves of it.
	const draft = "clicks-purged" + draftSuffix
	if err := d.writeDurably(draft, func(to string) error { return tx.copyWithout(path, condition, to) }); err != nil {
		return err
	}
	if err := os.Rename(filepath.Join(d.options.Archive, draft), path); err != nil {
		return err
	}
	return datadir.SyncFolder(d.options.Archive)
}

// rowsRewritten is two of DuckDB's row groups.
const rowsRewritten = 2 * 122_880

// RemoveErased rewrites the next stretch of the table without its hidden clicks, and reports whether there was one. No
// day may be archived until there is none.
//
// Deleting only those clicks would cost DuckDB 16 KiB of memory, for good, for every 2,048 rows that held one. A
// stretch that is deleted whole leaves the file at the next checkpoint.
func (d *DuckDB) RemoveErased(ctx context.Context) (found bool, err error) {
	return d.removeStretch(ctx, transaction.hidden, "")
}

// removeStretch is RemoveErased for any condition. It runs the statement also in the same commit.
func (d *DuckDB) removeStretch(ctx context.Context, condition func(transaction) (string, error), also string) (found bool, err error) {
	if found, err = d.removeFrom(ctx, "warehouse.clicks", condition, also); found || err != nil {
		return found, err
	}
	return d.removeFrom(ctx, "warehouse.archived_imports", condition, also)
}

func (d *DuckDB) removeFrom(ctx context.Context, table string, condition func(transaction) (string, error), also string) (found bool, err error) {
	var first int64
	var hidden string
	err = d.read(ctx, func(tx transaction) (err error) {
		if hidden, err = condition(tx); err != nil {
			return err
		}
		// Any one is found quickly, and then bounds the search for the first.
		some, err := values[int64](tx, "SELECT rowid FROM "+table+" WHERE "+hidden+" LIMIT 1")
		if found = len(some) > 0; !found {
			return err
		}
		return tx.row(fmt.Sprintf("SELECT coalesce(min(rowid), 0) FROM %s WHERE %s AND rowid <= %d", table, hidden, some[0]), &first)
	})
	if err != nil || !found {
		return false, err
	}
	return true, d.useToCommit(ctx, func(ctx context.Context, e *engine) error {
		conn, err := e.db.Conn(ctx)
		if err != nil {
			return err
		}
		defer conn.Close()
		// The writer may cause a checkpoint, which renumbers the rows. Any stretch will do, but both statements must
		// mean the same one.
		e.writer.mu.Lock()
		defer e.writer.mu.Unlock()
		return transaction{ctx, conn}.run("COMMIT", func(tx transaction) error {
			return tx.exec(fmt.Sprintf(`
				INSERT INTO %[5]s FROM %[5]s WHERE rowid BETWEEN %[1]d AND %[2]d AND NOT (%[3]s);
				DELETE FROM %[5]s WHERE rowid BETWEEN %[1]d AND %[2]d; %[4]s`, first, first+rowsRewritten-1, hidden, also, table))
		})
	})
}

// SweepTexts deletes the texts that no click refers to any more, such as the referrers of erased ones, and forgets the
// erasures that have nothing left to do.
func (d *DuckDB) SweepTexts(ctx context.Context) error {
	// Once the writer has forgotten its texts, new clicks refer only to later ones.
	var last uint32
	err := d.use(ctx, func(ctx context.Context, e *engine) (err error) {
		e.writer.mu.Lock()
		defer e.writer.mu.Unlock()
		if e.writer.dictionary, err = e.writer.loadDictionary(context.WithoutCancel(ctx)); err != nil {
			e.writer.dictionary = nil
			return err
		}
		last = e.writer.dictionary.last
		return nil
	})
	if err != nil {
		return err
	}
	return d.commit(ctx, func(tx transaction) error {
		hidden, err := tx.hidden()
		if err != nil {
			return err
		}
		statements := fmt.Sprintf("CREATE TEMP TABLE unused AS SELECT id FROM warehouse.texts WHERE id BETWEEN 1 AND %d;", last)
		for _, column := range click.TextColumns {
			statements += fmt.Sprintf("DELETE FROM unused WHERE id IN (SELECT DISTINCT %s_id FROM warehouse.clicks);", column)
		}
		return tx.exec(statements + `
			DELETE FROM warehouse.texts WHERE id IN (FROM unused);
			DELETE FROM warehouse.erasures WHERE finished AND link_id NOT IN (SELECT DISTINCT link_id FROM ` + erasable + ` WHERE ` + hidden + `);
			DROP TABLE unused`)
	})
}
