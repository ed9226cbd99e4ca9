package store

import (
	"context"

	"github.com/jaunt/jaunt/internal/account"
)

var accountRows = newTable("accounts", "id", "created_at updated_at username role",
	func(a *account.Account) one[int64] { return key1(a.ID) },
	func(a *account.Account, f []any) []any {
		return append(f, &a.ID, (*micros)(&a.CreatedAt), (*micros)(&a.UpdatedAt), &a.Username, (*string)(&a.Role))
	})

var identityRows = newTable("identities", "provider subject", "account_id created_at",
	func(i *account.Identity) two[string, string] { return keyOfLogin(i.Login) },
	func(i *account.Identity, f []any) []any {
		return append(f, &i.Provider, &i.Subject, &i.AccountID, (*micros)(&i.CreatedAt))
	})

func keyOfLogin(l account.Login) two[string, string] { return key2(l.Provider, l.Subject) }

func (s *Store) WriteAccounts(ctx context.Context, prepare func(account.Prefetch), apply func(account.Tx) error) error {
	return s.write(ctx, func(tx *Tx) { prepare(tx) }, func(tx *Tx) error { return apply(tx) })
}

func (tx *Tx) Account(id int64) (account.Account, bool) { return accountRows.in(tx).get(key1(id)) }
func (tx *Tx) AddAccount(a account.Account)             { addNumbered(tx, accountRows, a, a.ID) }
func (tx *Tx) PutAccount(a account.Account)             { accountRows.in(tx).put(a) }

func (tx *Tx) WantIdentity(l account.Login)   { identityRows.in(tx).want(keyOfLogin(l)) }
func (tx *Tx) PutIdentity(i account.Identity) { identityRows.in(tx).put(i) }
func (tx *Tx) RemoveIdentity(l account.Login) { identityRows.in(tx).remove(keyOfLogin(l)) }

func (tx *Tx) Identity(l account.Login) (account.Identity, bool) {
	return identityRows.in(tx).get(keyOfLogin(l))
}

func (s *Store) Accounts(ctx context.Context, ids []int64, found func(*account.Account)) error {
	return readRows(ctx, s.engine, accountRows, keysOf(ids), found)
}

func (s *Store) AccountsAfter(ctx context.Context, id int64, limit int) ([]account.Account, error) {
	return selectRows(ctx, s.engine, accountRows, "WHERE id > ? ORDER BY id LIMIT ?", id, limit)
}

func (s *Store) Identity(ctx context.Context, l account.Login) (account.Identity, bool, error) {
	return readRow(ctx, s.engine, identityRows, keyOfLogin(l))
}

func (s *Store) IdentitiesOf(ctx context.Context, accountID int64, after account.Login, limit int) ([]account.Identity, error) {
	return selectRows(ctx, s.engine, identityRows,
		"WHERE account_id = ? AND provider >= ? AND (provider > ? OR subject > ?) ORDER BY provider, subject LIMIT ?",
		accountID, after.Provider, after.Provider, after.Subject, limit)
}
