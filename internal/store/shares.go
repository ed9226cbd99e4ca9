package store

import (
	"context"

	"github.com/jaunt/jaunt/internal/share"
)

var shareRows = newTable("shares", "hash", "id space_id creator link_id created_at expires_at name tag",
	func(s *share.Share) one[string] { return key1(s.Hash) },
	func(s *share.Share, f []any) []any {
		return append(f, &s.Hash, &s.ID, &s.SpaceID, &s.Creator, &s.LinkID, (*micros)(&s.CreatedAt), (*micros)(&s.ExpiresAt), &s.Name, &s.Tag)
	})

func (s *Store) WriteShares(ctx context.Context, apply func(share.Tx) error) error {
	return s.write(ctx, nil, func(tx *Tx) error { return apply(tx) })
}

func (tx *Tx) Share(hash string) (share.Share, bool) { return shareRows.in(tx).get(key1(hash)) }
func (tx *Tx) PutShare(s share.Share)                { shareRows.in(tx).put(s) }
func (tx *Tx) RemoveShare(hash string)               { shareRows.in(tx).remove(key1(hash)) }

func (s *Store) ShareByHash(ctx context.Context, hash string) (share.Share, bool, error) {
	return readRow(ctx, s.engine, shareRows, key1(hash))
}

func (s *Store) ShareByID(ctx context.Context, id int64) (share.Share, bool, error) {
	shares, err := selectRows(ctx, s.engine, shareRows, "WHERE id = ?", id)
	if len(shares) == 0 || err != nil {
		return share.Share{}, false, err
	}
	return shares[0], true, nil
}

func (s *Store) SharesAfter(ctx context.Context, spaceID, after int64, limit int) ([]share.Share, error) {
	return selectRows(ctx, s.engine, shareRows, "WHERE space_id = ? AND id > ? ORDER BY id LIMIT ?", spaceID, after, limit)
}
