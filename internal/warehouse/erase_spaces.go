package warehouse

import (
	"context"
	"fmt"
)

const linksPerPurge = 100_000

// EraseSpaces removes some of the clicks of deleted spaces, and reports whether it found any. Nobody can ask about
// such a space, so they need no hiding. Their texts are left for SweepTexts.
func (d *DuckDB) EraseSpaces(ctx context.Context, spaceIDs []int64) (found bool, err error) {
	theirs := among("space_id", "BIGINT", spaceIDs)
	// Archives name no space, but each link in them has summaries. So those go last.
	var archived []int64
	err = d.read(ctx, func(tx transaction) (err error) {
		archived, err = values[int64](tx, fmt.Sprint("SELECT DISTINCT link_id FROM warehouse.summaries WHERE ", theirs, " LIMIT ", linksPerPurge))
		return err
	})
	if err != nil {
		return false, err
	}
	// An erasure of no link says that there are texts to sweep, even after a crash.
	const leaveTexts = "INSERT INTO warehouse.erasures VALUES (0, NULL, NULL, true)"
	found, err = d.removeStretch(ctx, func(transaction) (string, error) { return theirs, nil }, leaveTexts)
	if err != nil || found || len(archived) == 0 {
		return found, err
	}
	links := among("link_id", "BIGINT", archived)
	if err := d.purgeArchives(ctx, archived); err != nil {
		return false, err
	}
	return true, d.commit(ctx, func(tx transaction) error { return tx.exec("DELETE FROM warehouse.summaries WHERE " + links) })
}
