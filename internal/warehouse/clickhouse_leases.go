package warehouse

import (
	"context"
	"crypto/rand"

	"github.com/jaunt/jaunt/internal/lease"
)

// Only an installation with regions makes this table.
const leasesTable = "leases (name String, holder String, renewals Int64, version UInt64) ENGINE = ReplacingMergeTree(version) ORDER BY name"

// Leases keeps leases on the server, which is all that the regions who write to it have in common.
func (c *ClickHouse) Leases() *lease.Leases { return lease.New(leaseTable{c}, c.options.Log) }

// Identity is the same for all who use this database, by whatever address.
func (c *ClickHouse) Identity(ctx context.Context) (string, error) {
	if known := c.identity.Load(); known != nil {
		return *known, nil
	}
	// It is the holder of a lease that the first to ask takes for good.
	const name = "identity"
	first, err := leaseTable{c}.ReplaceLease(ctx, name, func(held lease.Lease) lease.Lease {
		if held.Holder == "" {
			return lease.Lease{Name: name, Holder: rand.Text()}
		}
		return held
	})
	if err == nil {
		c.identity.Store(&first.Holder)
	}
	return first.Holder, err
}

type leaseTable struct{ server *ClickHouse }

func (leaseTable) Shared() bool { return true }

func (t leaseTable) use(ctx context.Context, work func(session) error) error {
	return t.server.use(ctx, func(s session) error {
		if !s.leasable.Load() {
			if err := s.create(leasesTable); err != nil {
				return err
			}
			s.leasable.Store(true)
		}
		return work(s)
	})
}

func (t leaseTable) Lease(ctx context.Context, name string) (held lease.Lease, err error) {
	err = t.use(ctx, func(s session) (err error) {
		held, _, err = s.lease(name)
		return err
	})
	return held, err
}

// ReplaceLease reads the lease while its insert is open. That holds the name's query ID, and so keeps all others out.
func (t leaseTable) ReplaceLease(ctx context.Context, name string, decide func(lease.Lease) lease.Lease) (next lease.Lease, err error) {
	err = t.use(ctx, func(s session) error {
		return s.fenced("lease-"+name, func(alone session) error {
			return alone.insertMade("leases (name, holder, renewals, version)", func() ([]any, error) {
				held, version, err := s.lease(name)
				if err != nil {
					return nil, err
				}
				next = decide(held)
				return []any{[]string{name}, []string{next.Holder}, []int64{next.Renewals}, []uint64{version + 1}}, nil
			})
		})
	})
	return next, err
}

func (s session) lease(name string) (held lease.Lease, version uint64, err error) {
	err = s.row("SELECT holder, renewals, version FROM leases WHERE name = "+hexText(name)+" ORDER BY version DESC LIMIT 1",
		&held.Holder, &held.Renewals, &version)
	if held.Holder != "" {
		held.Name = name
	}
	return held, version, err
}
