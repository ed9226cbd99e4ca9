package store_test

import (
	"slices"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/store"
	"github.com/jaunt/jaunt/internal/store/storetest"
)

func scannedIDs(t *testing.T, s *store.Store, scan link.Scan) (ids []int64) {
	t.Helper()
	scan.SpaceID, scan.Limit = 1, 1000
	for batch := must(s.ScanLinks(t.Context(), scan)); len(batch) > 0; batch = must(s.ScanLinks(t.Context(), scan)) {
		for _, found := range batch {
			ids, scan.After = append(ids, found.Link.ID), found.Position
		}
	}
	return ids
}

// There are more links than one batch of the migration, and than a scan sorts.
func TestTheMigrationIndexesStoredLinks(t *testing.T) {
	const count = 5100
	storetest.Run(t, func(t *testing.T, db *storetest.Database) {
		s := db.Open(t)
		links := make([]link.Link, count)
		for i := range links {
			links[i] = sample(int64(i + 1))
		}
		last := &links[count-1]
		last.ExpiresAt, last.Details.Aliases = epoch.Add(24*time.Hour), []string{"former"}
		check(t, s.Write(t.Context(), adding(links...)))
		check(t, s.AddCounts(t.Context(), "j", 1, []click.Count{{LinkID: 7, Clicks: 9, LastAt: epoch}, {LinkID: count, Clicks: 2, LastAt: epoch}}))
		undo := []string{"DELETE FROM schema_versions WHERE version_id >= 4", "DELETE FROM link_marks WHERE link_id > 9", "DROP TABLE link_ranks", "DROP TABLE link_endings"}
		if !s.KeepsHalfAMigration() {
			undo = append(undo, "DROP INDEX links_by_code", "DROP INDEX links_by_expiry")
		}
		for _, statement := range undo {
			check(t, s.Exec(statement))
		}

		s = db.Open(t)
		host := link.Index{Mark: links[0].Marks()[0]}
		for _, c := range []struct {
			scan  link.Scan
			first []int64
			count int
		}{
			{link.Scan{Order: link.ByCreation, Index: host}, []int64{1, 2}, count},
			{link.Scan{Order: link.ByClicks, Index: host, Descending: true}, []int64{7, count, count - 1}, count},
			{link.Scan{Order: link.ByCode}, []int64{1, 10, 100}, count},
			{link.Scan{Order: link.ByCreation, Index: link.Index{Codes: [2]string{"former"}}}, []int64{count}, 1},
			{link.Scan{Order: link.ByCreation, Index: link.Index{ExpiringAt: epoch}}, []int64{count}, 1},
			{link.Scan{Order: link.ByCode, Index: link.Index{ExpiredAt: last.ExpiresAt}}, []int64{count}, 1},
		} {
			if ids := scannedIDs(t, s, c.scan); len(ids) != c.count || !slices.Equal(ids[:len(c.first)], c.first) {
				t.Errorf("%+v gave %d links, from %v", c.scan, len(ids), ids[:min(len(ids), 3)])
			}
		}
	})
}
