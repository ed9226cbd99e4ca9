package quota

import (
	"context"

	"github.com/jaunt/jaunt/internal/change"
)

// Override holds an administrator's limits for one holder.
type Override struct {
	Holder `json:"-"`
	// Version orders the news of an override, which may be in different lanes.
	Version int64  `json:"version"`
	Limits  Limits `json:"limits"`
}

// Counting says how far an installation is with counting links. That begins with the first quota on them, and never ends.
type Counting struct {
	Begun bool
	// Recounts is 0 until the links that were there before have been added.
	Recounts int64
}

type Store interface {
	// WriteQuotas runs apply in a durable transaction, perhaps more than once.
	WriteQuotas(ctx context.Context, apply func(Tx) error) error
	QuotaOverrides(ctx context.Context, visit func(Override)) error
	QuotaCounting(ctx context.Context) (Counting, error)
	QuotaCount(ctx context.Context, of Counter) (Count, error)
	// Miscounts returns what must be added to the counts of links, as of one moment, to make them true.
	Miscounts(ctx context.Context, today Day) ([]Count, error)
	// CountLinks reads the links themselves. Those of today include deleted ones.
	CountLinks(ctx context.Context, h Holder, today Day) (total, ofToday int64, err error)
	CountDomains(ctx context.Context, h Holder) (int64, error)
	CatchUp() change.CatchUp
}

type Prefetch interface {
	WantQuotaCount(Counter)
}

// CountTx is the part of a transaction that keeps counts. Reading one locks it.
type CountTx interface {
	Prefetch
	QuotaCount(Counter) Count
	PutQuotaCount(Count)
}

type DomainTx interface {
	CountTx
	// DomainsOf counts the claims of a space, or of the spaces that an account owns, the transaction's own included.
	DomainsOf(Holder) int64
}

type Tx interface {
	change.Log
	CountTx
	QuotaOverride(Holder) Override
	PutQuotaOverride(Override)
	QuotaCounting() Counting
	PutQuotaCounting(Counting)
}
