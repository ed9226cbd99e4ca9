package store

import (
	"context"
	"slices"

	"github.com/jaunt/jaunt/internal/click"
)

var importedRows = newTable("imported_counts", "link_id", "space_id visits bots logged_clicks logged_bots last_at",
	func(m *click.Imported) one[int64] { return key1(m.LinkID) },
	func(m *click.Imported, f []any) []any {
		return append(f, &m.LinkID, &m.SpaceID, &m.Visits, &m.Bots, &m.LoggedClicks, &m.LoggedBots, (*micros)(&m.LastAt))
	})

func (tx *Tx) WantImported(linkID int64) { importedRows.in(tx).want(key1(linkID)) }

// RaiseImported raises what links brought along, and moves their counters by the difference. It returns how many
// visits that adds.
func (tx *Tx) RaiseImported(counts []click.Imported) (added int64) {
	var differences []*click.Count
	var ids []int64
	for _, proposed := range counts {
		old, _ := importedRows.in(tx).get(key1(proposed.LinkID))
		raised := old.Raised(proposed)
		if old.LinkID, old.SpaceID = raised.LinkID, raised.SpaceID; raised == old {
			continue
		}
		importedRows.in(tx).put(raised)
		tx.bringBack(raised.LinkID)
		before, after := old.Count(), raised.Count()
		after.Clicks, after.Bots = after.Clicks-before.Clicks, after.Bots-before.Bots
		differences, ids, added = append(differences, &after), append(ids, raised.LinkID), added+after.Clicks+after.Bots
	}
	if len(ids) > 0 {
		tx.deferred = append(tx.deferred, func() {
			countRows.insert(tx, differences, addingCounts(tx.engine.dialect))
			tx.indexCounts(ids)
		})
	}
	return added
}

// ImportedCounts leaves out the links that brought none along.
func (s *Store) ImportedCounts(ctx context.Context, linkIDs []int64) (map[int64]click.Imported, error) {
	counts := map[int64]click.Imported{}
	return counts, readRows(ctx, s.engine, importedRows, keysOf(linkIDs), func(m *click.Imported) { counts[m.LinkID] = *m })
}

// AddImported comes after the AddLink of each link, in the same turn, and so reads nothing.
func (tx *Tx) AddImported(counts []click.Imported) {
	var recent []int64
	for _, brought := range counts {
		count := brought.Count()
		importedRows.in(tx).add(brought)
		countRows.in(tx).add(count)
		rankRows.in(tx).add(rankRow{brought.LinkID, brought.SpaceID, count.Clicks})
		if !count.LastAt.IsZero() {
			recent = append(recent, brought.LinkID)
		}
	}
	if len(recent) > 0 {
		tx.deferred = append(tx.deferred, func() { tx.findEndings(recent) })
	}
}

// RaiseLogged is RaiseImported in a write of its own. It leaves out the links that have been erased meanwhile.
func (s *Store) RaiseLogged(ctx context.Context, counts []click.Imported) error {
	return s.write(ctx, func(tx *Tx) {
		for _, count := range counts {
			linkRows.in(tx).want(key1(count.LinkID))
			tx.WantImported(count.LinkID)
		}
	}, func(tx *Tx) error {
		tx.RaiseImported(slices.DeleteFunc(slices.Clone(counts), func(count click.Imported) bool {
			_, found := tx.Link(count.LinkID)
			return !found
		}))
		return nil
	})
}
