package merge

import (
	"context"
	"fmt"
	"slices"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/region"
)

// Answer is a home's reply to claims. It grants all of them or none.
type Answer struct {
	Permits Permits `json:"permits,omitempty"`
	// Holders are the records of those that have some of the names. Without them or permits, a name is reserved.
	Holders []region.Record `json:"holders,omitempty"`
	Clock   int64           `json:"clock"`
}

func (m *merger) isReserved(slot string, beside region.ID) bool {
	grant, found := m.tx.Grant(slot)
	return found && grant.Region != beside && !m.hasLapsed(&grant)
}

// hasLapsed needs no clock of this region's: a claim that was made in time has arrived.
func (m *merger) hasLapsed(g *Grant) bool {
	return m.tx.Peer(g.Region).Heard >= g.Until || m.members().Acting(g.Region) != g.Region
}

// claimArrived ends a reservation early, so that a name which is released at once is free at once.
func (m *merger) claimArrived(namespaceID int64, slot string, at region.Stamp) {
	if at.Region == m.here() || m.homeOf(namespaceID) != m.here() {
		return
	}
	if g, found := m.tx.Grant(slot); found && g.Region == at.Region && g.Count == 1 && at.Clock > g.Until-grantTerm.Microseconds() {
		m.tx.RemoveGrant(slot)
	}
}

// Grant answers another region's claims.
func (r *Replica) Grant(ctx context.Context, to region.ID, claims []Claim) (answer Answer, err error) {
	err = r.write(ctx, func(m *merger) error {
		answer = Answer{}
		reserved := false
		for i := range claims {
			c := &claims[i]
			if k := kinds[c.Of.Kind]; k == nil || k.naming == nil && k.table != codesTable || m.homeOf(c.namespace()) != m.here() {
				return fault.Outage("home_unreachable", fmt.Sprintf("region %d does not take itself for the namespace's home", m.here()), nil)
			}
			answer.Holders = append(answer.Holders, m.holdersOf(c)...)
			reserved = reserved || m.isReserved(c.slot(), to)
		}
		if reserved || len(answer.Holders) > 0 {
			return nil
		}
		answer.Clock, answer.Permits = m.tick(), Permits{}
		for i := range claims {
			g, _ := m.tx.Grant(claims[i].slot())
			if g.Region != to || m.hasLapsed(&g) {
				g.Count = 0
			}
			g = Grant{Slot: claims[i].slot(), Region: to, Until: answer.Clock + grantTerm.Microseconds(), Count: g.Count + 1}
			m.tx.PutGrant(g)
			answer.Permits[g.Slot], answer.Permits[firmly(g.Slot)] = g.Until, m.soleSince(claims[i].namespace())
		}
		return nil
	})
	return answer, err
}

func (m *merger) holdersOf(c *Claim) []region.Record {
	k := kinds[c.Of.Kind]
	if k.naming != nil {
		if holder := k.naming.holder(m, c.Of.Key, c.Name); holder != "" && holder != c.Of.Key {
			return m.withDependants(k.ref(holder))
		}
		return nil
	}
	if r := m.load(c.Of); len(lineage(claimsOf(&r))) >= c.Turn {
		return m.withDependants(c.Of)
	}
	return nil
}

// withDependants returns a record after those that it is of no use without.
func (m *merger) withDependants(ref region.Ref) (records []region.Record) {
	r := m.load(ref)
	if line := lineage(claimsOf(&r)); kinds[ref.Kind].table == codesTable && len(line) > 0 {
		records = append(records, m.load(linkRef(line[len(line)-1].holder)))
	}
	return slices.DeleteFunc(append(records, r), func(r region.Record) bool { return r.IsEmpty() })
}

// Heed takes in a home's answer, after which the write may run again.
func (r *Replica) Heed(ctx context.Context, home region.ID, answer *Answer) error {
	if _, err := r.Absorb(ctx, home, answer.Holders); err != nil || answer.Clock == 0 {
		return err
	}
	return r.write(ctx, func(m *merger) error {
		if m.isWild(answer.Clock) {
			return fault.Outage("home_unreachable", fmt.Sprintf("the clock of region %d, the namespace's home, is far ahead", home), nil)
		}
		m.observe(answer.Clock)
		return nil
	})
}

// DropLapsedGrants saves room. It also ends the term of grants whose clock is so far ahead that time does not move it.
func (r *Replica) DropLapsedGrants(ctx context.Context) error {
	grants, err := r.Store.Grants(ctx)
	if err != nil || len(grants) == 0 {
		return err
	}
	return r.write(ctx, func(m *merger) error {
		for _, seen := range grants {
			if g, found := m.tx.Grant(seen.Slot); found && m.hasLapsed(&g) {
				m.tx.RemoveGrant(g.Slot)
			} else if g.Until > m.now.Add(3*grantTerm).UnixMicro() {
				m.observe(g.Until)
			}
		}
		return nil
	})
}
