package account

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/jaunt/jaunt/internal/change"
)

// Ban counts an account's bans and their liftings. The count only grows, so news of it can be merged in any order.
type Ban struct{ AccountID, Turns int64 }

func (b Ban) InForce() bool { return b.Turns%2 == 1 }

type BanSource interface {
	AccountBans(ctx context.Context) ([]Ban, error)
}

// Bans knows every banned account, so that neither a redirect nor a key has to ask. A nil Bans knows none.
type Bans struct {
	source BanSource
	// turns is replaced under mu, and never changed.
	turns atomic.Pointer[map[int64]int64]
	mu    sync.Mutex
}

// NewBans returns a set that must be subscribed to the feed, and then loaded.
func NewBans(source BanSource) *Bans {
	b := &Bans{source: source}
	b.turns.Store(&map[int64]int64{})
	return b
}

// Has takes no lock and allocates nothing.
func (b *Bans) Has(accountID int64) bool {
	return b != nil && Ban{Turns: (*b.turns.Load())[accountID]}.InForce()
}

// Any reports whether some account is banned.
func (b *Bans) Any() bool {
	return b != nil && slices.ContainsFunc(slices.Collect(maps.Keys(*b.turns.Load())), b.Has)
}

func (b *Bans) Load(ctx context.Context) error {
	stored, err := b.source.AccountBans(ctx)
	b.merge(stored)
	return err
}

func (b *Bans) Lost(ctx context.Context) error { return b.Load(ctx) }

func (b *Bans) Changed(changes []change.Change) {
	var news []Ban
	for i := range changes {
		if c := &changes[i]; c.Kind == change.AccountBanned || c.Kind == change.AccountUnbanned {
			news = append(news, Ban{AccountID: c.ID, Turns: c.Turn})
		}
	}
	b.merge(news)
}

func (b *Bans) merge(news []Ban) {
	if len(news) == 0 {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	turns := maps.Clone(*b.turns.Load())
	for _, ban := range news {
		turns[ban.AccountID] = max(turns[ban.AccountID], ban.Turns)
	}
	b.turns.Store(&turns)
}
