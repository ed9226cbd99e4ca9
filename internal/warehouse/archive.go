package warehouse

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/datadir"
)

// The methods of this file, of erase.go and of remote_send.go must not run at the same time as one another.

const (
	archiveSuffix = ".parquet"
	// A new file gets its name only after the commit that takes its clicks from the table. So no click is in both,
	// and the table of archives says whether a draft that a crash left is to be kept.
	draftSuffix = ".draft"
	// One move takes at most a click for so many bytes of DuckDB's memory, since a deleted row costs 8 until a checkpoint.
	bytesPerMoved = 32
)

// ArchiveDay moves the clicks of the oldest day in UTC to a Parquet file, if that day ended by the given time, and
// leaves a summary for each link. It reports whether there was such a day.
func (d *DuckDB) ArchiveDay(ctx context.Context, endedBy time.Time, name click.Namer) (moved bool, err error) {
	if moved, err = d.draftDay(ctx, endedBy, name); err != nil || !moved {
		return false, err
	}
	return true, d.SettleArchives(ctx)
}

func (d *DuckDB) draftDay(ctx context.Context, endedBy time.Time, name click.Namer) (moved bool, err error) {
	err = d.commit(ctx, func(tx transaction) error {
		var oldest sql.NullTime
		old := timestamp(endedBy.Truncate(24 * time.Hour).UnixMicro())
		if err := tx.row("SELECT min(clicked_at) FROM warehouse.clicks WHERE clicked_at < "+old, &oldest); err != nil || !oldest.Valid {
			return err
		}
		day := oldest.Time.UTC().Format(time.DateOnly)
		ofDay, err := tx.movable(oldest.Time, d.options.MemoryBytes/bytesPerMoved)
		if err != nil {
			return err
		}

		// Clicks that waited long in the journal may reach a day that has a file already.
		var earlier int
		if err := tx.row("SELECT count(*) FROM warehouse.archives WHERE day = "+quoted(day), &earlier); err != nil {
			return err
		}
		file := fmt.Sprintf("clicks-%s.%d%s", day, earlier+1, archiveSuffix)
		if err := d.writeDurably(file+draftSuffix, func(path string) error { return tx.copyClicks(ofDay, name, path) }); err != nil {
			return err
		}
		moved = true
		return tx.exec(fmt.Sprintf(`
			INSERT INTO warehouse.summaries
				SELECT %[1]s::DATE, link_id, space_id, domain_id, count(*) FILTER (NOT bot),
					count(DISTINCT visitor_hash) FILTER (NOT bot), count(DISTINCT address_hash) FILTER (NOT bot), count(*) FILTER (bot)
				FROM warehouse.clicks WHERE %[2]s GROUP BY link_id, space_id, domain_id;
			INSERT INTO warehouse.archives VALUES (%[1]s, %[3]s);
			INSERT INTO warehouse.archived_imports SELECT %[4]s FROM warehouse.clicks WHERE %[2]s AND %[5]s;
			DELETE FROM warehouse.clicks WHERE %[2]s`, quoted(day), ofDay, quoted(file), importColumns, isImported))
	})
	return moved, err
}

// movable is a condition for the clicks from the oldest to the end of its day, or for a first part of them if they are
// too many.
func (tx transaction) movable(oldest time.Time, most int64) (condition string, err error) {
	for span := oldest.Truncate(24 * time.Hour).Add(24 * time.Hour).Sub(oldest); ; span /= 2 {
		condition = "clicked_at < " + timestamp(oldest.Add(span).UnixMicro())
		var count int64
		if err := tx.row("SELECT count(*) FROM warehouse.clicks WHERE "+condition, &count); err != nil || count <= most || span < time.Second {
			return condition, err
		}
	}
}

// copyClicks fails unless the file has every click, since they are about to be deleted.
func (tx transaction) copyClicks(condition string, name click.Namer, path string) error {
	var missing int
	if err := tx.row("SELECT count(*) FROM warehouse.clicks WHERE "+condition, &missing); err != nil {
		return err
	}
	err := writeParquet(tx, path, click.InBatches(click.Scan{Audience: click.Everyone}, func(scan click.Scan) ([]click.Click, error) {
		clicks, err := tx.clicks(condition + pageOf(scan))
		if err != nil {
			return nil, err
		}
		missing -= len(clicks)
		return clicks, name.Fill(tx, clicks)
	}))
	if err == nil && missing != 0 {
		return fmt.Errorf("%s lacks %d clicks", path, missing)
	}
	return err
}

// writeDurably makes a file in the archive's folder, for the owner alone.
func (d *DuckDB) writeDurably(name string, fill func(path string) error) error {
	if err := datadir.MakeFolder(d.options.Archive); err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(d.options.Archive, name), os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(fill(file.Name()), file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return datadir.SyncFolder(d.options.Archive)
}

// SettleArchives names the drafts whose move was committed, and removes the others.
func (d *DuckDB) SettleArchives(ctx context.Context) error {
	drafts, err := d.archiveFiles(draftSuffix)
	if err != nil || len(drafts) == 0 {
		return err
	}
	var committed []string
	err = d.read(ctx, func(tx transaction) error {
		committed, err = values[string](tx, "SELECT name FROM warehouse.archives")
		return err
	})
	if err != nil {
		return err
	}
	for _, draft := range drafts {
		if final := strings.TrimSuffix(draft, draftSuffix); slices.Contains(committed, filepath.Base(final)) {
			err = os.Rename(draft, final)
		} else {
			err = os.Remove(draft)
		}
		if err != nil {
			return err
		}
	}
	return datadir.SyncFolder(d.options.Archive)
}

// archiveFiles returns the paths of the archive's own files that have the suffix.
func (d *DuckDB) archiveFiles(suffix string) (paths []string, err error) {
	entries, err := os.ReadDir(d.options.Archive)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, datadir.RefuseBrokenLink(d.options.Archive)
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "clicks-") && strings.HasSuffix(entry.Name(), suffix) {
			paths = append(paths, filepath.Join(d.options.Archive, entry.Name()))
		}
	}
	return paths, err
}
