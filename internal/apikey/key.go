// Package apikey makes, checks and revokes API keys. Only a hash of a key's secret is stored.
package apikey

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/receipt"
	"github.com/jaunt/jaunt/internal/sequence"
	"github.com/jaunt/jaunt/internal/space"
)

// AdminKeyID is that of the key which the admin-key setting holds.
const AdminKeyID = 1

// Key is an API key without its secret. A zero time means never.
type Key struct {
	Hash, Name string
	Kind       access.KeyKind
	// AccountID is who answers for the key, which can never do more than that account.
	ID, AccountID, SpaceID          int64
	Role                            access.Role
	Scope                           access.Scope
	CreatedAt, ExpiresAt, RevokedAt time.Time
}

// NewSecret returns 130 random bits behind a prefix that secret scanners can know.
func NewSecret() string { return "jaunt_" + strings.ToLower(rand.Text()) }

// Hash is how a secret is stored. Secrets are long, so the hash need not be slow.
func Hash(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

func (k *Key) Change(kind change.Kind, actor int64) change.Change {
	return change.Change{Kind: kind, ID: k.ID, SpaceID: k.SpaceID, AccountID: k.AccountID, Actor: actor, Names: []string{k.Hash}}
}

type Service struct {
	Store    Store
	Memory   Memory
	Accounts account.Memory
	Spaces   *space.Service
	IDs      *sequence.Allocator
	Bans     *account.Bans
}

type Store interface {
	// WriteKeys runs apply in a durable transaction, perhaps more than once.
	WriteKeys(ctx context.Context, apply func(Tx) error) error
	KeyByID(ctx context.Context, id int64) (Key, bool, error)
	// KeysAfter lists keys by ID: the space keys of a space, or else all those of an account, or else all.
	KeysAfter(ctx context.Context, spaceID, accountID, after int64, limit int) ([]Key, error)
}

type Tx interface {
	change.Log
	receipt.Tx
	Key(hash string) (Key, bool)
	PutKey(Key)
}

type Memory interface {
	// Key gives nil if there is none. What it returns must not be changed.
	Key(ctx context.Context, hash string) (*Key, error)
}
