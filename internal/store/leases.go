package store

import (
	"context"

	"github.com/jaunt/jaunt/internal/lease"
)

var jobLeaseRows = newTable("leases", "name", "holder renewals",
	func(l *lease.Lease) one[string] { return key1(l.Name) },
	func(l *lease.Lease, f []any) []any { return append(f, &l.Name, &l.Holder, &l.Renewals) })

// Shared reports whether other processes may use the database.
func (s *Store) Shared() bool { return s.shared }

func (s *Store) Lease(ctx context.Context, name string) (lease.Lease, error) {
	current, _, err := readRow(ctx, s.engine, jobLeaseRows, key1(name))
	return current, err
}

func (s *Store) ReplaceLease(ctx context.Context, name string, decide func(lease.Lease) lease.Lease) (next lease.Lease, err error) {
	err = s.write(ctx, func(tx *Tx) { jobLeaseRows.in(tx).want(key1(name)) }, func(tx *Tx) error {
		stored, _ := jobLeaseRows.in(tx).get(key1(name))
		switch next = decide(stored); next {
		case stored:
		case lease.Lease{}:
			jobLeaseRows.in(tx).remove(key1(name))
		default:
			jobLeaseRows.in(tx).put(next)
		}
		return nil
	})
	return next, err
}
