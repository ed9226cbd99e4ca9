package warehouse

import (
	"context"
	"errors"
	"fmt"

	"github.com/jaunt/jaunt/internal/fault"
)

// purgeRemote takes the links' clicks out of the files that have moved to the bucket.
func (d *DuckDB) purgeRemote(ctx context.Context, linkIDs []int64) error {
	if err := d.purgeObjects(ctx, linkIDs); err != nil {
		return fault.Outage("archive_unreachable", "the clicks are out of every answer, but the old files in the click storage could not "+
			"be rewritten; the server's log says why, and the erasure is finished once they can be", err)
	}
	return nil
}

// purgeObjects goes by the bucket's own list, since a crash or a restore can leave objects that no marker names.
func (d *DuckDB) purgeObjects(ctx context.Context, linkIDs []int64) (failures error) {
	markers, err := d.markers()
	if err != nil {
		return err
	}
	erased := make(map[int64]bool, len(linkIDs))
	for _, id := range linkIDs {
		erased[id] = true
	}
	if d.remote == nil {
		for _, m := range markers {
			if m.Links.holdsAny(erased) {
				return fmt.Errorf("%s has moved to %s; set --click-storage again, or remove that marker to give the file up", m.path, m.Storage)
			}
		}
		return nil
	}
	r := d.remoteOf(markers)
	versions, err := r.list(ctx)
	if err != nil {
		return err
	}
	for _, m := range markers {
		switch all := versions[m.object.lineage]; {
		case m.Links.holdsAny(erased) && len(all) == 0:
			failures = errors.Join(failures, fmt.Errorf("%s/%s is missing; correct --click-storage, or remove the marker %s if the file is gone for good",
				r.bucket, m.Object, m.path))
		case len(all) == 1 && !m.Links.holdsAny(erased):
			delete(versions, m.object.lineage)
		}
	}
	return errors.Join(failures, apart(ctx, func(tx transaction) (failures error) {
		for _, all := range versions {
			err := d.purgeLineage(tx, r, all, among("link_id", "BIGINT", linkIDs))
			// One damaged file must not keep the erasure from the others, but an outage would cost its wait for each.
			if failures = errors.Join(failures, err); err != nil && !errors.Is(err, errDamaged) {
				break
			}
		}
		return failures
	}))
}

// purgeLineage leaves one version of a file, which lacks the clicks that meet the condition.
func (d *DuckDB) purgeLineage(tx transaction, r remote, versions []object, condition string) error {
	fetched, err := d.createScratch()
	if err != nil {
		return err
	}
	defer removeScratch(fetched)
	purged, err := d.createScratch()
	if err != nil {
		return err
	}
	defer removeScratch(purged)

	kept, superseded, content := versions[0], versions[1:], fetched.Name()
	sum, err := r.fetch(tx, kept, fetched)
	if err != nil {
		return err
	}
	if held, err := tx.holds(content, condition); err != nil {
		return err
	} else if held {
		if err := tx.copyWithout(content, condition, purged.Name()); err != nil {
			return err
		}
		superseded, content = versions, purged.Name()
		kept.generation++
		if kept.sum, kept.size, err = shortSumOfFile(content); err != nil {
			return err
		}
		if sum, err = r.store(tx, kept, content); err != nil {
			return err
		}
	}
	links, err := linksIn(tx, content)
	if err != nil {
		return err
	}
	// The marker comes last, since it tells a repeat that nothing is left to do.
	if err := r.remove(tx, superseded...); err != nil {
		return err
	}
	return d.mark(r, kept, sum, links)
}
