package domain

import (
	"context"
	"fmt"
	"slices"

	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/region"
	"github.com/jaunt/jaunt/internal/sequence"
	"github.com/jaunt/jaunt/internal/stamp"
)

// Load reads the registered domains. With remember, it keeps the default domain's host with it for good: given to
// another domain after a move, that host would no longer lead to the links that were printed with it.
func (d *Directory) Load(ctx context.Context, remember bool) error {
	records, err := d.read(ctx)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(records, func(r Record) bool { return r.Host == d.standard.Host })
	if at < 0 && !remember || at >= 0 && records[at].ID == DefaultID {
		return nil
	}
	if at >= 0 {
		if used, err := d.store.HasCodes(ctx, records[at].ID); err != nil {
			return err
		} else if used {
			return fmt.Errorf("base-url cannot be on %s: that is a registered domain, whose codes are its own", d.standard.Host)
		}
	}
	return d.store.WriteDomains(ctx, d.takeDefaultHost)
}

func (d *Directory) takeDefaultHost(tx Tx) error {
	host := d.standard.Host
	if r, found := tx.Domain(host); found && r.ID == DefaultID {
		return nil
	} else if found {
		if p := tx.DomainProfile(r.ID); !p.vacantIn(tx) {
			return fmt.Errorf("base-url cannot be on %s: that is a registered domain; "+
				"start as before, and remove it with 'jaunt domains remove %[1]s'", host)
		}
	}
	tx.PutDomain(Record{ID: DefaultID, Host: host, CreatedAt: stamp.Now()})
	tx.Record(change.Change{Kind: change.DomainAdded, ID: DefaultID, Names: []string{host}})
	return nil
}

// Share makes a host a domain for all spaces, unless a space holds it, and reports whether it is one.
func (d *Directory) Share(ctx context.Context, ids *sequence.Allocator, written string) (shared bool, err error) {
	host, err := NormalHost(written)
	if err != nil {
		return false, err
	}
	if known := d.ByHost(host); known != nil && !known.IsVacant() {
		return known.profile.Load().shared(), nil
	}
	err = ids.Spend(ctx, sequence.Domains, func(id int64) (used bool, err error) {
		err = d.store.WriteDomains(ctx, func(tx Tx) error {
			p, free := occupy(tx, host, id)
			if shared, used = p.shared(), p.ID == id; !free {
				return nil
			}
			return p.save(tx, host, change.Change{Kind: change.DomainAdded})
		})
		return used, err
	})
	if err == nil {
		// Another node may have been first.
		_, err = d.read(ctx)
	}
	return shared, err
}

// occupy returns an empty profile for a host that is free, or else its holder's. A host that was registered before
// keeps its ID, and so its links: nobody else is ever given their codes.
func occupy(tx Tx, host string, newID int64) (p Profile, free bool) {
	r, found := tx.Domain(host)
	if !found {
		if tx.Seat() != 0 {
			// Another region may be adding it too.
			newID = region.DerivedID("domain", host)
		}
		tx.PutDomain(Record{ID: newID, Host: host, CreatedAt: stamp.Now()})
		return Profile{ID: newID}, true
	}
	if p = tx.DomainProfile(r.ID); !p.vacantIn(tx) {
		return p, false
	}
	// The paths and referrers are the former holder's business.
	tx.ClearMisses(p.ID, stamp.Now())
	return p.emptied(tx, host), true
}
