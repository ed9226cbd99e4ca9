package warehouse

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/datadir"
)

// BeginErasure deletes a link's clicks and summaries, and notes in the same commit that the erasure is unfinished.
func (d *DuckDB) BeginErasure(ctx context.Context, linkID int64) error {
	return d.commit(ctx, func(tx transaction) error {
		return tx.exec(fmt.Sprintf(`
			DELETE FROM warehouse.clicks WHERE link_id = %[1]d;
			DELETE FROM warehouse.summaries WHERE link_id = %[1]d;
			INSERT INTO warehouse.erasures VALUES (%[1]d, false)`, linkID))
	})
}

// Erasures returns the links whose erasure is unfinished, and whether any erasure waits for SweepTexts.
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

// CountSinceErasure counts the clicks of a link that has no summaries.
func (d *DuckDB) CountSinceErasure(ctx context.Context, linkID int64) (click.Count, error) {
	count := click.Count{LinkID: linkID}
	var last sql.NullTime
	err := d.read(ctx, func(tx transaction) error {
		return tx.row(fmt.Sprint(`SELECT count(*) FILTER (NOT bot), count(*) FILTER (bot), max(clicked_at) FILTER (NOT bot)
			FROM warehouse.clicks WHERE link_id = `, linkID), &count.Clicks, &count.Bots, &last)
	})
	count.LastAt = last.Time
	return count, err
}

// FinishErasure takes the link's clicks out of the archives. No day may be archived between its beginning and this.
func (d *DuckDB) FinishErasure(ctx context.Context, linkID int64) error {
	if err := d.SettleArchives(ctx); err != nil {
		return err
	}
	paths, err := d.archiveFiles(archiveSuffix)
	if err != nil {
		return err
	}
	err = apart(ctx, func(tx transaction) error {
		for _, path := range paths {
			if err := d.purge(tx, path, linkID); err != nil {
				return fmt.Errorf("erase clicks from %s: %w", path, err)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return d.commit(ctx, func(tx transaction) error {
		return tx.exec("UPDATE warehouse.erasures SET finished = true WHERE link_id = ?", linkID)
	})
}

// DuckDB reads a path as a pattern.
var literalPath = strings.NewReplacer("[", "[[]", "*", "[*]")

func (d *DuckDB) purge(tx transaction, path string, linkID int64) error {
	source := fmt.Sprintf("FROM read_parquet(%s, hive_partitioning = false)", quoted(literalPath.Replace(path)))
	var held int64
	if err := tx.row(fmt.Sprint("SELECT count(*) ", source, " WHERE link_id = ", linkID), &held); err != nil || held == 0 {
		return err
	}
	// No archive has this name, so SettleArchives removes what a crash leaves of it.
	const draft = "clicks-purged" + draftSuffix
	err := d.writeDurably(draft, func(to string) error {
		return tx.exec(fmt.Sprintf("COPY (%s WHERE link_id <> %d) TO %s %s", source, linkID, quoted(to), parquetOptions))
	})
	if err != nil {
		return err
	}
	if err := os.Rename(filepath.Join(d.options.Archive, draft), path); err != nil {
		return err
	}
	return datadir.SyncFolder(d.options.Archive)
}

// SweepTexts deletes the texts that no click refers to any more, such as the referrers of erased ones.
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
		statements := fmt.Sprintf("CREATE TEMP TABLE unused AS SELECT id FROM warehouse.texts WHERE id BETWEEN 1 AND %d;", last)
		for _, column := range click.TextColumns {
			statements += fmt.Sprintf("DELETE FROM unused WHERE id IN (SELECT DISTINCT %s_id FROM warehouse.clicks);", column)
		}
		return tx.exec(statements + `
			DELETE FROM warehouse.texts WHERE id IN (FROM unused);
			DELETE FROM warehouse.erasures WHERE finished;
			DROP TABLE unused`)
	})
}
