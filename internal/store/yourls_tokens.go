package store

import (
	"context"

	"github.com/jaunt/jaunt/internal/yourlstoken"
)

var yourlsTokenRows = newTable("yourls_tokens", "fingerprint", "key_hash id key_id account_id space_id owns_key created_at sealed name",
	func(t *yourlstoken.Token) one[string] { return key1(t.Fingerprint) },
	func(t *yourlstoken.Token, f []any) []any {
		return append(f, &t.Fingerprint, &t.KeyHash, &t.ID, &t.KeyID, &t.AccountID, &t.SpaceID, &t.OwnsKey,
			(*micros)(&t.CreatedAt), &t.Sealed, &t.Name)
	})

func (s *Store) WriteYourlsTokens(ctx context.Context, apply func(yourlstoken.Tx) error) error {
	return s.write(ctx, nil, func(tx *Tx) error { return apply(tx) })
}

func (tx *Tx) YourlsToken(fingerprint string) (yourlstoken.Token, bool) {
	return yourlsTokenRows.in(tx).get(key1(fingerprint))
}
func (tx *Tx) PutYourlsToken(t yourlstoken.Token)   { yourlsTokenRows.in(tx).put(t) }
func (tx *Tx) RemoveYourlsToken(fingerprint string) { yourlsTokenRows.in(tx).remove(key1(fingerprint)) }

func (s *Store) YourlsToken(ctx context.Context, fingerprint string) (yourlstoken.Token, bool, error) {
	return readRow(ctx, s.engine, yourlsTokenRows, key1(fingerprint))
}

func (s *Store) YourlsTokensAfter(ctx context.Context, after int64, limit int) ([]yourlstoken.Token, error) {
	return selectRows(ctx, s.engine, yourlsTokenRows, "WHERE id > ? ORDER BY id LIMIT ?", after, limit)
}
