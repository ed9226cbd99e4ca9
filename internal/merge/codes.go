package merge

import (
	"maps"
	"slices"

	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/code"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/region"
)

const codesTable = "codes"

func codeRef(domainID int64, written string) region.Ref {
	return region.Ref{Kind: "code", Key: JoinKey(text(domainID), written)}
}

func codeRowKey(key string) string {
	domainID, written := cutKey(key)
	return JoinKey(domainID, code.Fold(written), written)
}

func codeKind() *kind {
	return &kind{
		name: "code", table: codesTable, fresh: true,
		keyOf: func(rowKey string, _ Columns) string {
			domainID, rest := cutKey(rowKey)
			_, written := cutKey(rest)
			return JoinKey(domainID, written)
		},
		rowOf: func(m *merger, key string) Row { return Row{Columns: m.tx.Table(codesTable).Get(codeRowKey(key))} },
		write: writeCode, show: showCode,
	}
}

func writeCode(m *merger, r *region.Record, before, after region.Values, at region.Stamp) {
	terms := JoinKey(after["space_id"], after["custom"])
	if line := lineage(claimsOf(r)); len(line) > 0 && before["link_id"] == after["link_id"] {
		held := line[len(line)-1]
		held.terms = terms
		r.Amend(held.name, held.value())
		return
	}
	if at.Clock != 0 && before == nil && after["custom"] == "" {
		// A code from the sequence is never provisional, so it must precede any claim that happens to be the same.
		if flags := link.Flags(number(m.tx.Table(linksTable).Get(after["link_id"])["flags"])); !flags.Has(link.Hashed | link.Imported) {
			at.Clock = 0
		}
	}
	succeed(r, number(after["link_id"]), terms, at)
}

// claimAgain has a restored link compete for its codes, which another region may be giving to new links.
func (m *merger) claimAgain(restored *step, permits Permits, lacking *NeedsGrant) {
	v := maps.Clone(restored.after)
	gather(v, codeList)
	codes := append(slices.Sorted(maps.Keys(decode[map[string]int](v[codeList]))), v["code"])
	for _, written := range codes {
		old := m.fixed(codeRef(number(v["domain_id"]), written))
		line := lineage(claimsOf(&old))
		if len(line) == 0 {
			continue
		}
		if last := line[len(line)-1]; last.holder == number(restored.key) && last.Stamp != m.ownStamp() {
			r := old.Clone()
			succeed(&r, last.holder, last.terms, m.ownStamp())
			m.checkHome(kinds[r.Kind], &old, &r, permits, lacking)
			m.send(r)
		}
	}
}

func showCode(m *merger, r *region.Record) {
	claims := claimsOf(r)
	line := lineage(claims)
	if len(line) == 0 {
		return
	}
	held := line[len(line)-1]
	domainID, written := cutKey(r.Key)
	spaceID, custom := cutKey(held.terms)
	if m.put(codesTable, codeRowKey(r.Key), Columns{"link_id": text(held.holder), "space_id": spaceID, "custom": custom}) {
		m.announce(change.Change{
			Kind: change.LinkMerged, ID: held.holder, SpaceID: number(spaceID), DomainID: number(domainID), Names: []string{written},
		})
		m.claimArrived(CodesNamespace, codeSlot(r.Key, len(line)), held.Stamp)
	}
	for _, c := range claims {
		// A link lists a fallback, whose claim has no stamp, though its own record does not.
		if len(claims) > 1 || c.Region == 0 {
			m.show(linkRef(c.holder))
		}
	}
}

// placeCodes returns the code and the aliases of a link that wants some, of which it may have lost any.
func (m *merger) placeCodes(r *region.Record, v region.Values, wanted string, earlier []string) (given string, aliases []string) {
	id, domainID, deleted := number(r.Key), number(v["domain_id"]), v["deleted_at"] != ""
	given = wanted
	for _, written := range append(earlier, wanted) {
		record := m.load(codeRef(domainID, written))
		claims := claimsOf(&record)
		own := slices.IndexFunc(claims, func(c claim) bool { return c.holder == id })
		if len(claims) < 2 || own < 0 {
			aliases = append(aliases, written)
			continue
		}
		line := lineage(claims)
		fallback := code.Stem(written, suffixLength+1) + m.suffix(r.Ref, written)
		// A deleted link goes on listing a code that its space has given to another.
		if hadIt := holds(line, id); hadIt && (deleted || line[len(line)-1].holder == id) {
			aliases = append(aliases, written)
			m.passVerdict(r, v, line[len(line)-1])
		} else {
			instead := wanted
			if written == wanted {
				given, instead = fallback, fallback
				m.claimFallback(id, v, fallback)
			}
			blamed := claims[own].Stamp
			if hadIt {
				// It was brought back in one region while another gave its code away.
				blamed = r.Fields["deleted_at"].Stamp
			}
			loss := region.Conflict{
				Contest: region.OverCode, Subject: id, SpaceID: number(v["space_id"]), DomainID: domainID, Wanted: written, Given: instead,
			}
			if !r.Sealed && !deleted && blamed.Region != 0 && m.granted(blamed) && m.tell(loss, written) {
				// Others must know the winner by the time that this region calls its claims settled.
				m.send(m.load(record.Ref))
			}
		}
		// Whichever region has given the fallback, it leads here for good, and the caches must hear of the link by it.
		if taken := m.load(codeRef(domainID, fallback)); !taken.IsEmpty() && !slices.Contains(earlier, fallback) {
			aliases = append(aliases, fallback)
		}
	}
	return given, slices.DeleteFunc(aliases, func(alias string) bool { return alias == given })
}

// claimFallback sends its claim, since a region that hears things in another order may have no cause to make it.
func (m *merger) claimFallback(linkID int64, v region.Values, fallback string) {
	ref := codeRef(number(v["domain_id"]), fallback)
	loaded := m.load(ref)
	if holds(claimsOf(&loaded), linkID) {
		return
	}
	own := region.Record{Ref: ref, Fields: map[string]region.Field{}}
	succeed(&own, linkID, JoinKey(v["space_id"], region.On), region.Stamp{})
	loaded.FromRow = false
	m.send(region.Merge(loaded, own))
	m.show(ref)
}
