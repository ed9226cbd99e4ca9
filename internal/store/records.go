package store

import (
	"context"
	"time"

	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/name"
	"github.com/jaunt/jaunt/internal/records"
	"github.com/jaunt/jaunt/internal/signin"
	"github.com/jaunt/jaunt/internal/space"
)

func (s *Store) WriteRecords(ctx context.Context, prepare func(records.Prefetch), apply func(records.Tx) error) error {
	return s.write(ctx, func(tx *Tx) { prepare(tx) }, func(tx *Tx) error { return apply(tx) })
}

func (tx *Tx) WantAccount(id int64) { accountRows.in(tx).want(key1(id)) }

var bareImportRows = newTable("bare_imports", "account_id", "",
	func(id *int64) one[int64] { return key1(*id) },
	func(id *int64, f []any) []any { return append(f, id) })

func (tx *Tx) WantBareImport(accountID int64) { bareImportRows.in(tx).want(key1(accountID)) }
func (tx *Tx) PutBareImport(accountID int64)  { bareImportRows.in(tx).add(accountID) }

func (tx *Tx) IsBareImport(accountID int64) bool {
	_, found := bareImportRows.in(tx).get(key1(accountID))
	return found
}

func (tx *Tx) WantSignIn(accountID int64, email string) {
	credentialRows.in(tx).want(key1(accountID))
	emailRows.in(tx).want(key1(email))
}

func (s *Store) BindingsAfter(ctx context.Context, namespaceID, after int64, limit int) ([]name.Binding, error) {
	return selectRows(ctx, s.engine, nameIDRows, "WHERE namespace_id = ? AND id > ? ORDER BY id LIMIT ?", namespaceID, after, limit)
}

func (s *Store) SignInEmails(ctx context.Context, accountIDs []int64) (map[int64]string, error) {
	emails := map[int64]string{}
	return emails, readRows(ctx, s.engine, credentialRows, keysOf(accountIDs), func(c *signin.Credentials) { emails[c.AccountID] = c.Email })
}

// rowsAfter pages through a table with a key of two columns. It takes two queries, since with an OR an engine would
// read all rows of the first column's value again for each page.
func rowsAfter[A, B scalar, R any](ctx context.Context, e *engine, t *table[two[A, B], R], after two[A, B], limit int) ([]R, error) {
	a, b := t.keyColumns[0], t.keyColumns[1]
	order := " ORDER BY " + a + ", " + b + " LIMIT ?"
	rows, err := selectRows(ctx, e, t, "WHERE "+a+" = ? AND "+b+" > ?"+order, after.a, after.rest.a, limit)
	if err != nil || len(rows) == limit {
		return rows, err
	}
	rest, err := selectRows(ctx, e, t, "WHERE "+a+" > ?"+order, after.a, limit-len(rows))
	return append(rows, rest...), err
}

func (s *Store) IdentitiesAfter(ctx context.Context, after account.Login, limit int) ([]account.Identity, error) {
	return rowsAfter(ctx, s.engine, identityRows, keyOfLogin(after), limit)
}

func (s *Store) MembershipsAfter(ctx context.Context, after space.Member, limit int) ([]space.Member, error) {
	return rowsAfter(ctx, s.engine, memberRows, memberRows.key(&after), limit)
}

func (s *Store) JoinedAt(ctx context.Context, spaces []space.Space) (map[int64]time.Time, error) {
	keys := make([]two[int64, int64], len(spaces))
	for i := range spaces {
		keys[i] = key2(spaces[i].Owners[0], spaces[i].ID)
	}
	joined := map[int64]time.Time{}
	return joined, readRows(ctx, s.engine, memberRows, keys, func(m *space.Member) { joined[m.SpaceID] = m.CreatedAt })
}

func (s *Store) FirstOwners(ctx context.Context, spaceIDs []int64) (map[int64]int64, error) {
	owners := map[int64]int64{}
	return owners, s.Spaces(ctx, spaceIDs, func(found *space.Space) { owners[found.ID] = found.Owners[0] })
}
