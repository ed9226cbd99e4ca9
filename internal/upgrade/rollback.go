package upgrade

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/jaunt/jaunt/internal/datadir"
	"github.com/jaunt/jaunt/internal/store"
	"github.com/jaunt/jaunt/internal/upgrade/rollback"
	"github.com/jaunt/jaunt/internal/warehouse"
)

// rollbackPath holds the report of a rollback that has begun. No server starts while it exists.
func rollbackPath(dir *datadir.Dir) string {
	return filepath.Join(dir.BeforeUpgrade(), "rollback.json")
}

// RollBack puts the copy from before the upgrade in place of a stopped server's files, which it keeps aside. It finishes
// one that was interrupted. A dry run only reports.
func RollBack(ctx context.Context, path string, dryRun bool) (report rollback.Report, err error) {
	if err := datadir.Require(path); err != nil {
		return report, err
	}
	looked := false
	err = datadir.Look(path, func(dir *datadir.Dir) (err error) {
		if looked = true; dryRun {
			report, err = plan(ctx, dir)
			return err
		}
		_, err = admitRollback(ctx, dir)
		return err
	})
	if err == nil && !looked {
		err = fmt.Errorf("the data folder %s is in use; stop its server first", path)
	}
	if err != nil || dryRun {
		return report, err
	}

	dir, err := datadir.Open(path)
	if err != nil {
		return report, err
	}
	defer func() { err = errors.Join(err, dir.Close()) }()
	if report, err = plan(ctx, dir); err != nil {
		return report, err
	}
	if report.Aside == "" {
		report.Aside = filepath.Join(dir.Path(), "rolled-back-"+time.Now().UTC().Format("20060102-150405.000"))
		if err := writeJSON(rollbackPath(dir), report); err != nil {
			return report, err
		}
	}
	if err := putBack(ctx, dir, report.Aside); err != nil {
		return report, fmt.Errorf("%w; mend that, and run jaunt rollback again to finish", err)
	}
	return report, nil
}

func admitRollback(ctx context.Context, dir *datadir.Dir) (manifest, error) {
	m, err := readManifest(dir)
	if errors.Is(err, errNoCopy) {
		return m, fmt.Errorf("%w: no upgrade changed its files, or the copy's time under --upgrade-copy is up", err)
	} else if err != nil || datadir.Exists(rollbackPath(dir)) {
		return m, err
	}
	if currentFormats().behind(m.To) {
		return m, errors.New("a newer release upgraded this folder, so roll it back with that one")
	}
	for path, format := range map[string]int{dir.Records(): m.From.Records, dir.Warehouse(): m.From.Clicks} {
		if format > 0 && !datadir.Exists(path) {
			return m, fmt.Errorf("%s is gone, as it is after jaunt migrate, so its copy cannot be put back safely", path)
		}
	}
	// Clicks that cannot be read may be the very reason to go back.
	_, err = readFormats(ctx, dir, Options{RecordsOnServer: m.From.Records == 0, skipClicks: true})
	return m, err
}

// plan changes nothing. For a rollback that has begun, it returns the report of then.
func plan(ctx context.Context, dir *datadir.Dir) (report rollback.Report, err error) {
	m, err := admitRollback(ctx, dir)
	if err != nil {
		return report, err
	}
	if err := readJSON(rollbackPath(dir), &report); !errors.Is(err, fs.ErrNotExist) {
		// The folder may have been moved since.
		report.Aside = filepath.Join(dir.Path(), filepath.Base(report.Aside))
		return report, err
	}
	if err := m.verify(ctx, dir.BeforeUpgrade()); err != nil {
		return report, err
	}
	report = rollback.Report{CopiedAt: m.CopiedAt, Records: []rollback.Loss{}}
	if m.From.Clicks > 0 {
		if clicks, err := warehouse.ClicksSince(ctx, dir.Warehouse(), m.CopiedAt); err == nil {
			report.Clicks = &clicks
		}
	}
	if m.From.Records == 0 {
		return report, nil
	}
	compared, err := store.CompareFiles(ctx, dir.Records(), datadir.At(dir.BeforeUpgrade()).Records())
	if err != nil {
		return report, fmt.Errorf("the records cannot be compared with their copy, so nothing was changed: %w", err)
	}
	if compared.InRegions {
		return report, errors.New("this folder is a region's, and its copy knows nothing of what the other regions hold and have given out; " +
			"retire the region and join under a new number instead")
	}
	report.CustomCodes = compared.CustomCodes
	for _, table := range compared.Tables {
		report.Records = append(report.Records, rollback.Loss{Kind: table.Table, Added: table.Added, Changed: table.Changed})
	}
	return report, nil
}

// putBack is safe to repeat from any point.
func putBack(ctx context.Context, dir *datadir.Dir, aside string) error {
	m, err := readManifest(dir)
	if err != nil {
		return err
	}
	kept := datadir.At(dir.BeforeUpgrade())
	isBack := func(part string) bool {
		return slices.Contains(m.Parts, part) && !datadir.Exists(filepath.Join(kept.Path(), part))
	}
	if isBack(m.Parts[len(m.Parts)-1]) {
		return removeCopy(dir)
	}
	if m.From.Records > 0 {
		if err := store.CarrySequences(ctx, dir.Records(), kept.Records()); err != nil {
			return fmt.Errorf("move the copy's sequences ahead: %w", err)
		}
	}
	if err := datadir.MakeFolder(aside); err != nil {
		return err
	}
	for _, part := range partsOf(dir, m.From) {
		if isBack(part) {
			continue
		}
		if err := swap(filepath.Join(kept.Path(), part), filepath.Join(dir.Path(), part), filepath.Join(aside, part)); err != nil {
			return err
		}
	}
	return removeCopy(dir)
}

// swap puts older in place and what was there aside. Either may be absent.
func swap(older, place, aside string) error {
	var err error
	switch {
	case !datadir.Exists(place) || sameFile(place, aside):
	case datadir.Exists(aside):
		err = fmt.Errorf("%s is in the way of %s", aside, place)
	// A second name leaves no moment without a database, in which a start would make an empty one.
	case isFile(older) && os.Link(place, aside) == nil:
		err = datadir.SyncFolder(filepath.Dir(aside))
	default:
		err = move(place, aside)
	}
	if err != nil || !datadir.Exists(older) {
		return err
	}
	return move(older, place)
}

func isFile(path string) bool {
	file, err := os.Lstat(path)
	return err == nil && file.Mode().IsRegular()
}

func sameFile(a, b string) bool {
	first, errA := os.Lstat(a)
	second, errB := os.Lstat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
