// Package miss counts the visits that found no link. It keeps them apart from clicks and within a bound, since
// anyone can make up paths without end.
package miss

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
)

const (
	// A domain keeps its most frequent paths, and beside them its newest, so that a new one has time to rise.
	keptFrequent = 800
	keptRecent   = 200
	// Without this, what was once frequent would hold its place for good.
	forgetAfter = 90 * 24 * time.Hour
)

type Miss struct {
	DomainID int64
	// Path starts with "/". Referrer is the last host that referred a visit.
	Path, Referrer      string
	Count               int64
	FirstSeen, LastSeen time.Time
}

type Kind string

const (
	UnknownCode Kind = "unknown_code"
	Root        Kind = "root"
)

func (m *Miss) Kind() Kind {
	if m.Path == "/" {
		return Root
	}
	return UnknownCode
}

type Store interface {
	Misses(ctx context.Context, domainID int64) ([]Miss, error)
	WriteMisses(ctx context.Context, apply func(Tx) error) error
}

type Tx interface {
	// LockMisses keeps other processes from a domain's misses, and returns them with the time of their last clearing.
	// It does not see what this transaction has written.
	LockMisses(domainID int64) (stored []Miss, clearedAt time.Time)
	PutMisses([]Miss)
	RemoveMiss(domainID int64, path string)
	// ClearMisses removes those that are stored, and notes the time.
	ClearMisses(domainID int64, at time.Time)
}

// add counts the visits of other, which is of the same path.
func (m *Miss) add(other Miss) {
	if m.Count == 0 {
		*m = other
		return
	}
	m.Count += other.Count
	if other.FirstSeen.Before(m.FirstSeen) {
		m.FirstSeen = other.FirstSeen
	}
	if other.LastSeen.Before(m.LastSeen) {
		m.Referrer = cmp.Or(m.Referrer, other.Referrer)
	} else {
		m.LastSeen, m.Referrer = other.LastSeen, cmp.Or(other.Referrer, m.Referrer)
	}
}

// byPath holds the misses of one domain.
type byPath map[string]Miss

func (b byPath) add(m Miss) {
	sum := b[m.Path]
	sum.add(m)
	b[m.Path] = sum
}

func mostFrequentFirst(a, b Miss) int {
	return cmp.Or(cmp.Compare(b.Count, a.Count), strings.Compare(a.Path, b.Path))
}

// worthKeeping reorders the misses, and returns those that stay.
func worthKeeping(all []Miss, now time.Time) []Miss {
	all = slices.DeleteFunc(all, func(m Miss) bool { return now.Sub(m.LastSeen) > forgetAfter })
	if len(all) <= keptFrequent+keptRecent {
		return all
	}
	// Among equals the older one stays, so that a flood rewrites few rows.
	slices.SortFunc(all, func(a, b Miss) int { return cmp.Or(cmp.Compare(b.Count, a.Count), a.FirstSeen.Compare(b.FirstSeen)) })
	slices.SortFunc(all[keptFrequent:], func(a, b Miss) int { return b.LastSeen.Compare(a.LastSeen) })
	return all[:keptFrequent+keptRecent]
}
