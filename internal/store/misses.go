package store

import (
	"context"
	"time"

	"github.com/jaunt/jaunt/internal/miss"
)

// missLog is the row whose lock makes processes take turns with a domain's misses.
type missLog struct {
	domainID  int64
	clearedAt time.Time
}

var missLogRows = newTable("miss_logs", "domain_id", "cleared_at",
	func(l *missLog) one[int64] { return key1(l.domainID) },
	func(l *missLog, f []any) []any { return append(f, &l.domainID, (*micros)(&l.clearedAt)) })

var missRows = newTable("misses", "domain_id path", "visits first_seen last_seen referrer",
	func(m *miss.Miss) two[int64, string] { return key2(m.DomainID, m.Path) },
	func(m *miss.Miss, f []any) []any {
		return append(f, &m.DomainID, &m.Path, &m.Count, (*micros)(&m.FirstSeen), (*micros)(&m.LastSeen), &m.Referrer)
	})

func (s *Store) Misses(ctx context.Context, domainID int64) ([]miss.Miss, error) {
	return selectRows(ctx, s.engine, missRows, "WHERE domain_id = ?", domainID)
}

// WriteMisses records no change, as no cache holds misses.
func (s *Store) WriteMisses(ctx context.Context, apply func(miss.Tx) error) error {
	return s.write(ctx, nil, func(tx *Tx) error { return apply(tx) })
}

func (tx *Tx) LockMisses(domainID int64) ([]miss.Miss, time.Time) {
	log, found := missLogRows.in(tx).get(key1(domainID))
	if !found {
		// Of two processes that come first, one fails on this key and runs again.
		missLogRows.in(tx).put(missLog{domainID: domainID})
	}
	return selectIn(tx, missRows, "WHERE domain_id = ?", domainID), log.clearedAt
}

func (tx *Tx) PutMisses(misses []miss.Miss) {
	rows := missRows.in(tx)
	for i := range misses {
		rows.want(missRows.key(&misses[i]))
	}
	rows.fetchWanted()
	for _, m := range misses {
		rows.put(m)
	}
}

func (tx *Tx) RemoveMiss(domainID int64, path string) { missRows.in(tx).remove(key2(domainID, path)) }

func (tx *Tx) ClearMisses(domainID int64, at time.Time) {
	stored, _ := tx.LockMisses(domainID)
	for _, m := range stored {
		tx.RemoveMiss(domainID, m.Path)
	}
	missLogRows.in(tx).put(missLog{domainID, at})
}
