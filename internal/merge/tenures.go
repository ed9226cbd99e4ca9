package merge

import (
	"cmp"

	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/erasure"
	"github.com/jaunt/jaunt/internal/region"
)

// field names one of a domain's pages or files as it is while this claim holds the domain.
func (c *claim) field(what string) string {
	if c.Clock == 0 {
		return what
	}
	return what + " of (" + c.name + ")"
}

// underTenure returns the holder's version of a page or a file. It blanks those of others, which no erasure would find.
func (m *merger) underTenure(r *region.Record, what string, claims []claim, tenure *claim) string {
	for _, c := range claims {
		if field := r.Fields[c.field(what)]; c.name != tenure.name && field.Value != "" && m.granted(field.Stamp) {
			m.blank(r.Ref, c.field(what))
		}
	}
	return r.Fields[tenure.field(what)].Value
}

const content = "content"

func domainFileKind() *kind {
	k := &kind{name: "domain_file", table: filesTable}
	k.write = func(m *merger, r *region.Record, _, after region.Values, at region.Stamp) {
		var tenure claim
		id, _ := cutKey(r.Key)
		of := m.load(domainRef(id))
		if line := lineage(claimsOf(&of)); at.Clock != 0 && len(line) > 0 {
			tenure = line[len(line)-1]
		}
		if field := tenure.field(content); r.Fields[field].Value != after[content] {
			r.Set(field, after[content], at)
		}
	}
	k.remove = func(m *merger, r *region.Record, at region.Stamp) { k.write(m, r, nil, nil, at) }
	k.show = func(m *merger, r *region.Record) {
		id, _ := cutKey(r.Key)
		m.show(domainRef(id))
	}
	return k
}

func (m *merger) placeFile(key string, claims []claim, tenure *claim) (found, changed bool) {
	r := m.fixed(kinds["domain_file"].ref(key))
	var row Columns
	if text := m.underTenure(&r, content, claims, tenure); text != "" {
		row = Columns{content: text}
	}
	return row != nil, m.put(filesTable, key, row)
}

func domainClaimRef(host string, spaceID int64) region.Ref {
	return region.Ref{Kind: "domain_claim", Key: JoinKey(host, text(spaceID))}
}

func (m *merger) holderOfHost(host string) (spaceID int64) {
	id := m.tx.Table(hostsTable).Get(host)["id"]
	return decode[domain.Profile](m.tx.Table(profilesTable).Get(id)["profile"]).SpaceID
}

// domainClaimKind shows a claim as proved for just as long as its space holds the domain, even if another region has
// withdrawn it. Without it, the space could not give the domain up, nor an erasure find it.
func domainClaimKind() *kind {
	k := &kind{name: "domain_claim", table: domainClaimsTable}
	k.owner = func(key string, _ Columns) erasure.Subject {
		_, spaceID := cutKey(key)
		return ofSpace(spaceID)
	}
	k.remove = func(_ *merger, r *region.Record, at region.Stamp) { r.Set(gone, region.On, at) }
	k.show = func(m *merger, r *region.Record) {
		row := Columns(r.Values())
		switch host, spaceID := cutKey(r.Key); {
		case m.holderOfHost(host) == number(spaceID):
			row["proof"] = cmp.Or(row["proof"], string(domain.ByApproval))
		case row[gone] != "":
			row = nil
		default:
			row["proof"], row["proved_at"] = "", ""
		}
		k.place(m, r.Key, row)
	}
	return k
}
