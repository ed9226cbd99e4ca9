package store

import (
	"context"
	"fmt"

	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/link"
)

type journalPosition struct {
	journal   string
	countedTo int64
}

var positionRows = newTable("journal_positions", "journal", "counted_to",
	func(p *journalPosition) one[string] { return key1(p.journal) },
	func(p *journalPosition, f []any) []any { return append(f, &p.journal, &p.countedTo) })

var countRows = newTable("link_counts", "link_id", "clicks bots last_at",
	func(c *click.Count) one[int64] { return key1(c.LinkID) },
	func(c *click.Count, f []any) []any {
		return append(f, &c.LinkID, &c.Clicks, &c.Bots, (*micros)(&c.LastAt))
	})

// CountedTo locks the row, to wait for a commit that a killed process may have left running on the server.
func (s *Store) CountedTo(ctx context.Context, journal string) (position uint64, err error) {
	err = positionRows.fetch(ctx, s.engine, s.reads, []one[string]{key1(journal)}, s.lockRows,
		func(p *journalPosition) { position = uint64(p.countedTo) })
	return position, s.explain(err)
}

// AddCounts records no change: counts are derived from clicks, and far too busy for the feed.
func (s *Store) AddCounts(ctx context.Context, journal string, to uint64, counts []click.Count) error {
	rows := make([]*click.Count, len(counts))
	var clicked []int64
	for i := range counts {
		if rows[i] = &counts[i]; counts[i].Clicks > 0 {
			clicked = append(clicked, counts[i].LinkID)
		}
	}
	adding := addingCounts(s.dialect)
	return s.write(ctx, nil, func(tx *Tx) error {
		if saved, _ := positionRows.in(tx).get(key1(journal)); uint64(saved.countedTo) < to {
			positionRows.in(tx).put(journalPosition{journal, int64(to)})
			tx.bringBackClicked(clicked)
			tx.deferred = append(tx.deferred, func() { countRows.insert(tx, rows, adding) }, func() { tx.indexCounts(clicked) })
		}
		return nil
	})
}

func addingCounts(d *dialect) string {
	return d.upsert(countRows.keyColumns) + fmt.Sprintf(
		`clicks = link_counts.clicks + %s, bots = link_counts.bots + %s,
		last_at = CASE WHEN link_counts.last_at > %[3]s THEN link_counts.last_at ELSE %[3]s END`,
		d.proposed("clicks"), d.proposed("bots"), d.proposed("last_at"))
}

// SetCount replaces a link's count, and forgets what it brought along from another shortener.
func (s *Store) SetCount(ctx context.Context, count click.Count) error {
	replacing := countRows.overwriting(s.dialect, countRows.valueColumns())
	return s.write(ctx, nil, func(tx *Tx) error {
		if l, found := tx.Link(count.LinkID); found {
			tx.bringBack(l.ID)
			tx.removeEnding(&l)
		}
		importedRows.in(tx).remove(key1(count.LinkID))
		tx.deferred = append(tx.deferred, func() {
			countRows.insert(tx, []*click.Count{&count}, replacing)
			tx.indexCounts([]int64{count.LinkID})
		})
		return nil
	})
}

// ClickedLinks calls found for each of the links, deleted or not, in any order.
func (s *Store) ClickedLinks(ctx context.Context, ids []int64, found func(*link.Link)) error {
	return readRows(ctx, s.engine, linkRows, keysOf(ids), found)
}

func (s *Store) Counts(ctx context.Context, linkIDs []int64) (map[int64]click.Count, error) {
	counts := map[int64]click.Count{}
	return counts, readRows(ctx, s.engine, countRows, keysOf(linkIDs), func(c *click.Count) { counts[c.LinkID] = *c })
}
