package warehouse

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"maps"
	"slices"

	"github.com/jaunt/jaunt/internal/click"
)

// A digest stands for a set of rows in any order, within one process.
type digest struct {
	rows int64
	sum  uint64
}

var digestSeed = maphash.MakeSeed()

func addTo[R comparable](d *digest, row R) {
	d.rows++
	d.sum += maphash.Comparable(digestSeed, row)
}

// wholeClick is a row with its texts spelt out.
type wholeClick struct {
	row   click.Row
	texts [len(click.TextColumns)]string
}

func whole(row click.Row, texts []string) wholeClick {
	c := wholeClick{row: row, texts: row.Click(texts).Texts}
	clear(c.row.Texts[:])
	return c
}

// Copy brings a DuckDB's clicks and summaries into ClickHouse, reads them back, and returns how many rows each table got.
// It goes on where an earlier call stopped. Nothing may write to the DuckDB meanwhile, and no other may have its name.
func Copy(
	ctx context.Context, from *DuckDB, name string, to *ClickHouse, progress func(table string, rows int64),
) (map[string]int64, error) {
	if unfinished, _, err := from.Erasures(ctx); err != nil {
		return nil, err
	} else if len(unfinished) > 0 {
		return nil, errors.New("an erasure of clicks is unfinished; start the server as before, and stop it again once that has finished")
	}
	positions, err := from.positions(ctx)
	if err != nil || len(positions) == 0 {
		return nil, err
	}
	copied := map[string]int64{}
	// The import journal comes first. Only it can clash with another node's, and then nothing has been written.
	for _, journal := range slices.Sorted(maps.Keys(positions)) {
		rows, err := copyJournal(ctx, from, to, journal, positions[journal], func(rows int64) { progress("clicks", copied["clicks"]+rows) })
		if err != nil {
			return nil, err
		}
		copied["clicks"] += rows
	}
	for _, table := range archiveTables {
		if copied[table.name], err = table.copy(ctx, from, to, name); err != nil {
			return nil, err
		}
	}
	return copied, nil
}

func copyJournal(ctx context.Context, from *DuckDB, to *ClickHouse, journal string, end uint64, progress func(int64)) (int64, error) {
	stored, err := to.StoredTo(ctx, journal)
	if err != nil {
		return 0, err
	}
	var sent digest
	verify := func(before uint64) error {
		found, err := to.digestOfClicks(ctx, journal, before)
		if err == nil && found != sent {
			return fmt.Errorf("the warehouse's %d clicks of the journal %s are not this folder's %d. If the server has run since an earlier "+
				"try, empty the warehouse and try again. Imported clicks can be copied from only one node", found.rows, journal, sent.rows)
		}
		return err
	}
	// The stretch that an earlier call has sent is only compared.
	for stretch, bounds := range [][2]uint64{{0, min(stored, end)}, {stored, end}} {
		for at := bounds[0]; at < bounds[1]; {
			b, err := from.batch(ctx, journal, at, bounds[1])
			if err == nil && stretch > 0 {
				err = to.Append(ctx, b)
			}
			if err != nil {
				return 0, err
			}
			for _, row := range b.Rows {
				addTo(&sent, whole(row, b.Texts))
			}
			at = b.To
			progress(sent.rows)
		}
		if err := verify(bounds[1]); err != nil {
			return 0, err
		}
	}
	return sent.rows, nil
}
