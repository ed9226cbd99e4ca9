package store

import (
	"context"

	"github.com/jaunt/jaunt/internal/name"
)

type nameKey = three[int64, string, string]

var namespaceRows = newTable("namespaces", "name", "id folding id_source created_at",
	func(n *name.Namespace) one[string] { return key1(n.Name) },
	func(n *name.Namespace, f []any) []any {
		return append(f, &n.Name, &n.ID, (*string)(&n.Folding), (*string)(&n.IDs), (*micros)(&n.CreatedAt))
	})

// Each direction holds the whole binding, so that a look-up is one read of one shard.
var nameRows = newTable("names", "namespace_id type folded", "id created_at spelling",
	func(b *name.Binding) nameKey { return keyOfName(b.Key) },
	func(b *name.Binding, f []any) []any {
		return append(f, &b.NamespaceID, &b.Type, &b.Folded, &b.ID, (*micros)(&b.CreatedAt), &b.Spelling)
	})

var nameIDRows = newTable("name_ids", "namespace_id id", "created_at released_at type folded spelling",
	func(b *name.Binding) two[int64, int64] { return key2(b.NamespaceID, b.ID) },
	func(b *name.Binding, f []any) []any {
		return append(f, &b.NamespaceID, &b.ID, (*micros)(&b.CreatedAt), (*micros)(&b.ReleasedAt), &b.Type, &b.Folded, &b.Spelling)
	})

func keyOfName(k name.Key) nameKey { return key3(k.NamespaceID, k.Type, k.Folded) }

func (s *Store) WriteNames(ctx context.Context, prepare func(name.Prefetch), apply func(name.Tx) error) error {
	return s.write(ctx, func(tx *Tx) { prepare(tx) }, func(tx *Tx) error { return apply(tx) })
}

func (tx *Tx) Namespace(text string) (name.Namespace, bool) {
	return namespaceRows.in(tx).get(key1(text))
}
func (tx *Tx) PutNamespace(n name.Namespace) { namespaceRows.in(tx).put(n) }

func (tx *Tx) WantBinding(k name.Key)                  { nameRows.in(tx).want(keyOfName(k)) }
func (tx *Tx) WantBindingOf(namespaceID, id int64)     { nameIDRows.in(tx).want(key2(namespaceID, id)) }
func (tx *Tx) Binding(k name.Key) (name.Binding, bool) { return nameRows.in(tx).get(keyOfName(k)) }

func (tx *Tx) BindingOf(namespaceID, id int64) (name.Binding, bool) {
	return nameIDRows.in(tx).get(key2(namespaceID, id))
}

func (tx *Tx) AddBinding(b name.Binding) {
	nameRows.in(tx).put(b)
	addNumbered(tx, nameIDRows, b, b.ID)
}

func (tx *Tx) ReplaceBinding(b name.Binding) {
	if old, found := tx.BindingOf(b.NamespaceID, b.ID); found && old.ReleasedAt.IsZero() {
		nameRows.in(tx).remove(keyOfName(old.Key))
	}
	if nameIDRows.in(tx).put(b); b.ReleasedAt.IsZero() {
		nameRows.in(tx).put(b)
	}
}

func (s *Store) Namespace(ctx context.Context, text string) (name.Namespace, bool, error) {
	return readRow(ctx, s.engine, namespaceRows, key1(text))
}

func (s *Store) Namespaces(ctx context.Context, after string, limit int) ([]name.Namespace, error) {
	return selectRows(ctx, s.engine, namespaceRows, "WHERE name > ? ORDER BY name LIMIT ?", after, limit)
}

func (s *Store) Bindings(ctx context.Context, keys []name.Key, found func(*name.Binding)) error {
	rowKeys := make([]nameKey, len(keys))
	for i, k := range keys {
		rowKeys[i] = keyOfName(k)
	}
	return readRows(ctx, s.engine, nameRows, rowKeys, found)
}

func (s *Store) BindingsOf(ctx context.Context, namespaceID int64, ids []int64, found func(*name.Binding)) error {
	rowKeys := make([]two[int64, int64], len(ids))
	for i, id := range ids {
		rowKeys[i] = key2(namespaceID, id)
	}
	return readRows(ctx, s.engine, nameIDRows, rowKeys, func(b *name.Binding) {
		if b.ReleasedAt.IsZero() {
			found(b)
		}
	})
}
