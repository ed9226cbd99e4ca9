package store

import (
	"context"

	"github.com/jaunt/jaunt/internal/anonymous"
)

// onlyHome is the key of the one row of anonymous_home.
const onlyHome int64 = 1

type homeRow struct {
	id int64
	anonymous.Home
}

var homeRows = newTable("anonymous_home", "id", "account_id space_id",
	func(r *homeRow) one[int64] { return key1(r.id) },
	func(r *homeRow, f []any) []any { return append(f, &r.id, &r.AccountID, &r.SpaceID) })

func (s *Store) AnonymousHome(ctx context.Context) (anonymous.Home, error) {
	row, _, err := readRow(ctx, s.engine, homeRows, key1(onlyHome))
	return row.Home, err
}

func (s *Store) WriteAnonymousHome(ctx context.Context, apply func(anonymous.Tx) error) error {
	return s.write(ctx, nil, func(tx *Tx) error { return apply(tx) })
}

func (tx *Tx) AnonymousHome() anonymous.Home {
	row, _ := homeRows.in(tx).get(key1(onlyHome))
	return row.Home
}

func (tx *Tx) PutAnonymousHome(h anonymous.Home) { homeRows.in(tx).put(homeRow{onlyHome, h}) }
