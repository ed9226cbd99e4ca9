package warehouse

import (
	"sync"
	"testing"

	"github.com/jaunt/jaunt/internal/lease"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

func TestRegionsAgreeOnALeaseAndOnTheIdentity(t *testing.T) {
	const regions, raises = 3, 10
	url := servers.NewWarehouse(t)
	var tables [regions]leaseTable
	for i := range tables {
		c, err := OpenClickHouse(t.Context(), ClickHouseOptions{URL: url, Installation: "one", Scratch: t.TempDir()})
		must(t, err)
		defer c.Close()
		tables[i] = leaseTable{c}
	}
	var identities [regions]string
	var working sync.WaitGroup
	for i, table := range tables {
		working.Go(func() {
			// A call may lose the race for the query ID too often, and then has changed nothing.
			for raised := 0; raised < raises; {
				var err error
				if identities[i], err = table.server.Identity(t.Context()); err == nil {
					_, err = table.ReplaceLease(t.Context(), "job", func(held lease.Lease) lease.Lease {
						return lease.Lease{Name: "job", Holder: "all", Renewals: held.Renewals + 1}
					})
				}
				if err == nil {
					raised++
				} else if !hasCode(err, queryIDInUse) {
					t.Error(err)
					return
				}
			}
		})
	}
	working.Wait()
	held, err := tables[0].Lease(t.Context(), "job")
	must(t, err)
	if held.Renewals != regions*raises {
		t.Errorf("%d raises made %d", regions*raises, held.Renewals)
	}
	if identities[0] == "" || identities[0] != identities[1] || identities[0] != identities[2] {
		t.Errorf("the identities are %q", identities)
	}
}
