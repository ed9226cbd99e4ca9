package store

import (
	"context"

	"github.com/jaunt/jaunt/internal/link"
)

var revisionRows = newTable("link_revisions", "link_id revision", "actor created_at content",
	func(r *link.Revision) two[int64, int64] { return key2(r.LinkID, r.Number) },
	func(r *link.Revision, f []any) []any {
		return append(f, &r.LinkID, &r.Number, &r.Actor, (*micros)(&r.CreatedAt), asJSON(&r.Content))
	})

func (tx *Tx) AddRevision(r link.Revision)         { revisionRows.in(tx).add(r) }
func (tx *Tx) RemoveRevision(linkID, number int64) { revisionRows.in(tx).remove(key2(linkID, number)) }

func (s *Store) Revisions(ctx context.Context, linkID, below int64, limit int) ([]link.Revision, error) {
	return selectRows(ctx, s.engine, revisionRows, "WHERE link_id = ? AND revision < ? ORDER BY revision DESC LIMIT ?", linkID, below, limit)
}
