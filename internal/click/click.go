// Package click records visits to links and turns them into counts and rows for analysis. A visit goes to a journal
// on disk; one consumer enriches it and feeds the warehouse and the per-link counters, each at its own position.
package click

import (
	"context"
	"net/netip"
	"time"
)

// Visit is one request for a link, as the listener saw it.
type Visit struct {
	At                        time.Time
	LinkID, SpaceID, DomainID int64
	Address                   netip.Addr

	UserAgent, Referrer, AcceptLanguage []byte
	// Campaign holds the final destination's utm_source, utm_medium and utm_campaign pairs, still encoded, joined by "&".
	Campaign        []byte
	Source, Variant string
}

// Count sums a link's visits. Clicks and LastAt are about people only: LastAt is zero if only bots came.
type Count struct {
	LinkID, Clicks, Bots int64
	LastAt               time.Time
}

// CounterStore keeps the per-link counts. Its reads must see every finished AddCounts, so they cannot use a replica.
type CounterStore interface {
	// CountedTo returns the journal's saved position, or 0 if it has none.
	CountedTo(ctx context.Context, journal string) (uint64, error)
	// AddCounts adds the counts, which are sorted by LinkID, and saves the position in one transaction. It does
	// nothing if the saved position is already at or beyond to. It must not change the slice.
	AddCounts(ctx context.Context, journal string, to uint64, counts []Count) error
	// Counts leaves out the links that have none.
	Counts(ctx context.Context, linkIDs []int64) (map[int64]Count, error)
}

// Dimension is a text that clicks are filtered and grouped by. Its value is "" when unknown.
type Dimension string

const (
	Country  Dimension = "country"
	Region   Dimension = "region"
	City     Dimension = "city"
	Device   Dimension = "device"
	OS       Dimension = "os"
	Browser  Dimension = "browser"
	Language Dimension = "language"
	// Referrer is the referring host.
	Referrer    Dimension = "referrer"
	Source      Dimension = "source"
	UTMSource   Dimension = "utm_source"
	UTMMedium   Dimension = "utm_medium"
	UTMCampaign Dimension = "utm_campaign"
	Variant     Dimension = "variant"
)

// The whole headers are kept beside the dimensions, but nothing is filtered or grouped by them.
const (
	UserAgent   Dimension = "user_agent"
	ReferrerURL Dimension = "referrer_url"
)

var Dimensions = []Dimension{
	Country, Region, City, Device, OS, Browser, Language, Referrer, Source, UTMSource, UTMMedium, UTMCampaign, Variant,
}

// Warehouse keeps every click.
type Warehouse interface {
	// StoredTo returns the journal's saved position, or 0 if it has none.
	StoredTo(ctx context.Context, journal string) (uint64, error)
	// Append stores the batch's clicks and its end position together, leaving out clicks before the saved position.
	// It keeps no reference to the batch.
	Append(ctx context.Context, b *Batch) error
}
