package domain

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json"

	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/fault"
)

// Standings knows the spaces that are closed.
type Standings interface {
	Of(spaceID int64) (banned, reclaimed bool)
}

// Directory holds every domain in memory. Reading it takes no lock.
type Directory struct {
	store     Store
	catchUp   change.CatchUp
	standings Standings
	scheme    string
	standard  *Domain

	merging sync.Mutex
	index   atomic.Pointer[index]
}

type index struct {
	byHost map[string]*Domain
	byID   map[int64]*Domain
}

// NewDirectory knows only the default domain until Load. The other domains have the base URL's scheme, or https if
// the server speaks that itself.
func NewDirectory(store Store, standings Standings, baseURL string, https bool) (*Directory, error) {
	base, err := url.Parse(baseURL)
	if err != nil {
		return nil, fmt.Errorf("read the base URL: %w", err)
	}
	host, err := NormalHost(base.Host)
	if err != nil {
		return nil, fmt.Errorf("read the base URL: %w", err)
	}
	d := &Directory{store: store, catchUp: store.CatchUp(), standings: standings, scheme: base.Scheme}
	if https {
		d.scheme = "https"
	}
	d.standard = d.newDomain(DefaultID, host, baseURL)
	if path := strings.Trim(base.Path, "/"); path != "" {
		d.standard.Prefix = path + "/"
	}
	d.index.Store(&index{byHost: map[string]*Domain{host: d.standard}, byID: map[int64]*Domain{DefaultID: d.standard}})
	return d, nil
}

func (d *Directory) newDomain(id int64, host, base string) *Domain {
	added := &Domain{ID: id, Host: host, base: base, directory: d}
	added.profile.Store(&Profile{ID: id})
	return added
}

// Imagined is a domain that a rehearsal may put links on. It is not registered.
func (d *Directory) Imagined(id int64, host string) *Domain {
	return d.newDomain(id, host, d.scheme+"://"+host)
}

func (d *Directory) Changed(changes []change.Change) {
	for i := range changes {
		c := &changes[i]
		if c.Kind != change.DomainAdded && c.Kind != change.DomainEdited && c.Kind != change.DomainRemoved {
			continue
		}
		profile := Profile{ID: c.ID}
		if c.State != "" && json.Unmarshal([]byte(c.State), &profile) != nil {
			continue
		}
		var records []Record
		for _, host := range c.Names {
			records = append(records, Record{ID: c.ID, Host: host})
		}
		d.merge(records, []Profile{profile})
	}
}

func (d *Directory) Lost(ctx context.Context) error {
	_, err := d.read(ctx)
	return err
}

// read takes the profiles last, so that a space's domain is never seen without its own, and taken for everyone's.
func (d *Directory) read(ctx context.Context) ([]Record, error) {
	records, err := d.store.Domains(ctx)
	if err != nil {
		return nil, err
	}
	profiles, err := d.store.DomainProfiles(ctx)
	if err == nil {
		d.merge(records, profiles)
	}
	return records, err
}

// merge takes news in any order: the later profile wins, and a host never leaves the default domain.
func (d *Directory) merge(records []Record, profiles []Profile) {
	d.merging.Lock()
	defer d.merging.Unlock()
	old := d.index.Load()
	next := old
	for _, r := range records {
		home, holder := next.byID[r.ID], next.byHost[r.Host]
		if home != nil && (holder == home || holder == d.standard) {
			continue
		}
		if next == old {
			next = &index{byHost: maps.Clone(old.byHost), byID: maps.Clone(old.byID)}
		}
		if home == nil {
			home = d.newDomain(r.ID, r.Host, d.scheme+"://"+r.Host)
			next.byID[r.ID] = home
		}
		if holder != d.standard {
			next.byHost[r.Host] = home
		}
	}
	for _, p := range profiles {
		if home := next.byID[p.ID]; home != nil && p.Version > home.profile.Load().Version {
			home.profile.Store(&p)
		}
	}
	d.index.Store(next)
}

// InUse returns the hosts that visitors have a reason to ask for: all but those of removed domains without links.
func (d *Directory) InUse(ctx context.Context) (hosts []string, err error) {
	for host, home := range d.index.Load().byHost {
		used := !home.IsVacant()
		if !used {
			if used, err = d.store.HasCodes(ctx, home.ID); err != nil {
				return nil, err
			}
		}
		if used {
			hosts = append(hosts, host)
		}
	}
	return hosts, nil
}

func (d *Directory) Default() *Domain { return d.standard }

// ByID returns nil for an unknown domain. It may wait to hear from other nodes, and so may Named.
func (d *Directory) ByID(id int64) *Domain {
	known, _ := d.latest(func() *Domain { return d.index.Load().byID[id] })
	return known
}

// latest believes that a domain is unknown only after hearing from the other nodes.
func (d *Directory) latest(find func() *Domain) (*Domain, error) {
	if known := find(); known != nil || d.catchUp == nil {
		return known, nil
	}
	err := d.catchUp()
	return find(), err
}

// ByHost takes a normal host, and returns nil for one that this node has not heard of.
func (d *Directory) ByHost(host string) *Domain { return d.index.Load().byHost[host] }

// Named returns the domain that a caller wrote. Nothing means the default.
func (d *Directory) Named(written string) (*Domain, error) {
	if written == "" {
		return d.standard, nil
	}
	host, err := NormalHost(written)
	if err != nil {
		return nil, err
	}
	if known, err := d.latest(func() *Domain { return d.ByHost(host) }); known != nil || err != nil {
		return known, err
	}
	return nil, fault.New(fault.Invalid, "unknown_domain",
		fmt.Sprintf("%s is not a domain of this server, or is not proved yet; the default domain is %s", host, d.standard.Host)).On("domain")
}

// Serving returns the domain for a Host header: a registered one, or else the default.
func (d *Directory) Serving(header []byte) *Domain {
	byHost := d.index.Load().byHost
	if len(byHost) == 1 {
		return d.standard
	}
	var known *Domain
	if plain, ok := plainHost(make([]byte, 0, 128), header); ok {
		known = byHost[string(plain)]
	} else {
		host, _ := NormalHost(string(header))
		known = byHost[host]
	}
	if known == nil {
		return d.standard
	}
	return known
}
