package merge

import (
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/region"
)

const (
	hostsTable        = "domains"
	profilesTable     = "domain_profiles"
	domainClaimsTable = "domain_claims"
	filesTable        = "domain_files"

	// isDefault wins over another region's making the host a domain of its own.
	isDefault = "default!"
	// vacant is the holder of a domain that was removed.
	vacant = -1
)

// pages are the members of a domain's profile that belong to its holder.
var pages = []string{"root", "not_found", "expired"}

func domainRef(id string) region.Ref { return region.Ref{Kind: "domain", Key: id} }
func hostRef(host string) region.Ref { return region.Ref{Kind: "host", Key: host} }

func domainKinds() []*kind {
	return []*kind{
		{name: "domain", table: profilesTable, describe: describeDomain, write: writeDomain, show: showDomain},
		{name: "host", table: hostsTable, show: showHost, describe: func(_ string, v region.Values) {
			if number(v["id"]) == domain.DefaultID {
				rename(v, "id", isDefault)
			}
		}},
		domainClaimKind(), domainFileKind(),
	}
}

func describeDomain(_ string, v region.Values) {
	spread(v, "profile")
	if v["holder"] = v[member("profile", "space")]; v[member("profile", "removed")] != "" {
		v["holder"] = text(int64(vacant))
	}
	for _, name := range []string{"space", "removed", "version", "files"} {
		delete(v, member("profile", name))
	}
}

// writeDomain files each page under its holder's claim, so that a loser's pages never show on the winner's domain.
func writeDomain(m *merger, r *region.Record, before, after region.Values, at region.Stamp) {
	var tenure claim
	if line := lineage(claimsOf(r)); len(line) > 0 && before["holder"] == after["holder"] {
		tenure = line[len(line)-1]
	} else {
		tenure, before = succeed(r, number(after["holder"]), "", at), nil
		if hosts := m.tx.Table(hostsTable).Where("id", number(r.Key)); len(hosts) > 0 && number(r.Key) != domain.DefaultID {
			r.Set("host", hosts[0].Key, at)
		}
	}
	for _, page := range pages {
		if field := member("profile", page); before[field] != after[field] {
			r.Set(tenure.field(page), after[field], at)
		}
	}
}

func showDomain(m *merger, r *region.Record) {
	claims := claimsOf(r)
	line := lineage(claims)
	if len(line) == 0 {
		return
	}
	tenure, host := line[len(line)-1], r.Fields["host"].Value
	shown := decode[domain.Profile](m.tx.Table(profilesTable).Get(r.Key)["profile"])
	v := region.Values{}
	for _, page := range pages {
		v[member("profile", page)] = m.underTenure(r, page, claims, &tenure)
	}
	gather(v, "profile")
	p := decode[domain.Profile](v["profile"])
	p.SpaceID, p.Removed, p.Version = max(tenure.holder, 0), tenure.holder == vacant, shown.Version
	if shown.Version != 0 && (shown.SpaceID != p.SpaceID || shown.Removed != p.Removed) {
		m.tx.ClearMisses(number(r.Key), m.now)
	}
	filesChanged := false
	for _, name := range domain.FileNames() {
		found, changed := m.placeFile(JoinKey(r.Key, name), claims, &tenure)
		if filesChanged = filesChanged || changed; found {
			p.Files = append(p.Files, name)
		}
	}
	if m.put(profilesTable, r.Key, Columns{"profile": encode(&p)}) || filesChanged {
		// Versions are counted as this region has seen them, which is the order that its nodes need.
		p.Version++
		m.put(profilesTable, r.Key, Columns{"profile": encode(&p)})
		m.announceDomain(r.Key, host)
	}
	if host == "" {
		return
	}
	m.show(hostRef(host))
	for _, c := range claims {
		if c.holder <= 0 {
			continue
		}
		if m.show(domainClaimRef(host, c.holder)); !holds(line, c.holder) && m.granted(c.Stamp) {
			m.tell(region.Conflict{
				Contest: region.OverDomain, Subject: number(r.Key), SpaceID: c.holder, DomainID: number(r.Key), Wanted: host,
			}, c.name)
		}
	}
}

func showHost(m *merger, r *region.Record) {
	v := r.Values()
	if v[isDefault] != "" {
		v["id"] = text(int64(domain.DefaultID))
	} else if r.Fields["id"].Clock != 0 && m.tx.Table(profilesTable).Get(v["id"]) == nil {
		// Without its profile, the domain would pass for everyone's.
		return
	}
	if m.put(hostsTable, r.Key, Columns(v)) {
		m.announceDomain(v["id"], r.Key)
		m.show(domainClaimRef(r.Key, m.holderOfHost(r.Key)))
	}
}

func (m *merger) announceDomain(id, host string) {
	c := change.Change{Kind: change.DomainAdded, ID: number(id), State: m.tx.Table(profilesTable).Get(id)["profile"]}
	if c.SpaceID = decode[domain.Profile](c.State).SpaceID; host != "" && m.tx.Table(hostsTable).Get(host)["id"] == id {
		c.Names = []string{host}
	}
	m.announce(c)
}
