// Package name binds names to IDs, one to one: (namespace, type, text) <-> id.
package name

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/receipt"
	"github.com/jaunt/jaunt/internal/region"
	"github.com/jaunt/jaunt/internal/sequence"
)

// Key finds a binding by its name.
type Key struct {
	NamespaceID  int64
	Type, Folded string
}

// KeyOf reads a Label.
func KeyOf(namespaceID int64, label string) Key {
	nameType, folded, _ := strings.Cut(label, " ")
	return Key{NamespaceID: namespaceID, Type: nameType, Folded: folded}
}

// Label is how a change names the key within its namespace. A type never holds a space.
func (k Key) Label() string { return k.Type + " " + k.Folded }

type Binding struct {
	Key
	ID int64
	// Spelling is the name as it was given, or empty if folding left that as it was.
	Spelling  string
	CreatedAt time.Time
	// ReleasedAt makes the binding a tombstone, which keeps its ID from being used again.
	ReleasedAt time.Time
}

func (b *Binding) Text() string { return cmp.Or(b.Spelling, b.Folded) }

// Table is the part of a transaction that holds bindings. Jaunt's own services bind names through it, in the same
// transaction as the records that bear them.
type Table interface {
	Binding(Key) (Binding, bool)
	// BindingOf also finds a tombstone.
	BindingOf(namespaceID, id int64) (Binding, bool)
	// AddBinding is for an ID that has never been bound.
	AddBinding(Binding)
	// ReplaceBinding frees the name that the ID had, and binds the new one unless that is released.
	ReplaceBinding(Binding)
}

type Prefetch interface {
	WantBinding(Key)
	WantBindingOf(namespaceID, id int64)
}

type Tx interface {
	change.Log
	receipt.Tx
	Table
	Namespace(name string) (Namespace, bool)
	PutNamespace(Namespace)
	PutSequence(sequence.Sequence)
	Seat() region.ID
}

type Store interface {
	// WriteNames runs apply in a durable transaction, perhaps more than once.
	WriteNames(ctx context.Context, prepare func(Prefetch), apply func(Tx) error) error
	Namespace(ctx context.Context, name string) (Namespace, bool, error)
	Namespaces(ctx context.Context, after string, limit int) ([]Namespace, error)
	// Bindings and BindingsOf visit those that exist, in any order. Neither visits a tombstone.
	Bindings(ctx context.Context, keys []Key, found func(*Binding)) error
	BindingsOf(ctx context.Context, namespaceID int64, ids []int64, found func(*Binding)) error
}

// Holders tells from memory which IDs hold names of Jaunt's own namespaces.
type Holders interface {
	// Holders gives nil for a name that is free.
	Holders(ctx context.Context, keys []Key) ([]*int64, error)
}

// HoldersOf returns the ID that holds each text, or 0. keyOf reports false for a text that nobody can hold.
func HoldersOf(ctx context.Context, memory Holders, texts []string, keyOf func(string) (Key, bool)) ([]int64, error) {
	keys, places := make([]Key, 0, len(texts)), make([]int, 0, len(texts))
	for i, written := range texts {
		if key, possible := keyOf(written); possible {
			keys, places = append(keys, key), append(places, i)
		}
	}
	holders, err := memory.Holders(ctx, keys)
	ids := make([]int64, len(texts))
	for i, holder := range holders {
		if holder != nil {
			ids[places[i]] = *holder
		}
	}
	return ids, err
}
