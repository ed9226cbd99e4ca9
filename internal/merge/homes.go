package merge

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/name"
	"github.com/jaunt/jaunt/internal/region"
)

const (
	// CodesNamespace stands for all custom and hashed codes, beside name.Handles and name.Usernames.
	CodesNamespace = 3

	homesTable = "namespace_homes"
	// grantedField has the stamp of a claim that cannot be lost. Its value is the clock at which the home became one.
	grantedField = "granted"
	// A claim must be made this soon after its grant, and others wait this long for one that never comes.
	grantTerm = 5 * time.Second
)

// Claim is a name that a write wants.
type Claim struct {
	// Of is the record that wants it.
	Of   region.Ref `json:"of"`
	Name string     `json:"name,omitempty"`
	// Turn is for a code: 1 for its first claim, and one more for each that takes over.
	Turn int `json:"turn,omitzero"`
}

func codeSlot(key string, turn int) string { return slotOf("code", int64(turn), key) }

func (c *Claim) slot() string {
	if n := kinds[c.Of.Kind].naming; n != nil {
		return slotOf(c.Of.Kind, n.namespaceOf(c.Of.Key), c.Name)
	}
	return codeSlot(c.Of.Key, c.Turn)
}

func (c *Claim) namespace() int64 {
	if n := kinds[c.Of.Kind].naming; n != nil {
		return n.namespaceOf(c.Of.Key)
	}
	return CodesNamespace
}

// NeedsGrant undoes a write whose claims their home has not granted.
type NeedsGrant struct {
	Home   region.ID
	Claims []Claim
}

func (e *NeedsGrant) Error() string {
	return fmt.Sprintf("region %d must grant %d claims", e.Home, len(e.Claims))
}

// Permits has the last clock at which each granted claim may be made. A permit is good for one write.
type Permits map[string]int64

func homeRef(namespaceID int64) region.Ref { return region.Ref{Kind: "home", Key: text(namespaceID)} }

func (m *merger) homeOf(namespaceID int64) region.ID {
	if namespaceID == 0 {
		return 0
	}
	if home := number(m.tx.Table(homesTable).Get(text(namespaceID))["region"]); home != 0 {
		return m.members().Acting(region.ID(home))
	}
	return 0
}

// newClaim returns the name that a write has claimed, if any. A generated code is nobody's to grant.
func newClaim(k *kind, old, r *region.Record) (c Claim, claimed bool) {
	c.Of = r.Ref
	if n := k.naming; n != nil {
		c.Name = r.Fields[n.field].Value
		return c, c.Name != "" && !r.Sealed && r.Fields[n.field].Stamp != old.Fields[n.field].Stamp
	}
	if k.table != codesTable {
		return c, false
	}
	line := lineage(claimsOf(r))
	c.Turn = len(line)
	return c, c.Turn > len(lineage(claimsOf(old))) && line[c.Turn-1].Clock != 0
}

func (m *merger) checkHome(k *kind, old, r *region.Record, permits Permits, lacking *NeedsGrant) {
	c, claimed := newClaim(k, old, r)
	if !claimed {
		return
	}
	home := m.homeOf(c.namespace())
	if home == 0 {
		return
	}
	permitted, since := permits[c.slot()] >= m.ownStamp().Clock, permits[firmly(c.slot())]
	if home == m.here() {
		permitted, since = !m.isReserved(c.slot(), home), m.soleSince(c.namespace())
	}
	if permitted {
		if since != 0 {
			r.Set(grantedField, text(since), m.ownStamp())
		}
	} else if lacking.Home = cmp.Or(lacking.Home, home); lacking.Home == home {
		lacking.Claims = append(lacking.Claims, c)
	}
}

// firmly names the permit that holds the home's soleSince.
func firmly(slot string) string { return slot + " since" }

// soleSince returns when this region became a namespace's home. That is 0 until all others have said that they know,
// since a claim that one of them granted by itself may still be on its way.
func (m *merger) soleSince(namespaceID int64) int64 {
	since := m.load(homeRef(namespaceID)).Fields["region"]
	if since.Region != m.here() || since.Clock > m.tx.Peer(m.here()).Said.Settled {
		return 0
	}
	return since.Clock
}

// isFirm reports whether a claim was granted by a home that knew of all others, and is the home still.
func isFirm(r *region.Record, claimed region.Stamp, home *region.Record) bool {
	granted := r.Fields[grantedField]
	return granted.Value != "" && granted.Stamp == claimed && granted.Value == text(home.Fields["region"].Clock)
}

// SetHome makes this region a namespace's home, or leaves it without one. Another home must have let go first.
func (r *Replica) SetHome(ctx context.Context, namespaceID int64, here bool, actor int64) error {
	return r.write(ctx, func(m *merger) error {
		home := region.ID(0)
		if here {
			home = m.here()
		}
		switch present := m.homeOf(namespaceID); {
		case m.isRetired():
			return errRetired
		case present != 0 && present != m.here():
			return fault.Outage("home_unreachable", fmt.Sprintf("region %d is the namespace's home, and has not let go of it", present), nil)
		case text(home) != m.tx.Table(homesTable).Get(text(namespaceID))["region"]:
			if present != 0 {
				// Whoever hears of this then makes its claims after all that have been granted.
				m.observe(m.tick() + grantTerm.Microseconds())
			}
			m.write(homeRef(namespaceID), region.Values{"region": text(home)})
			m.tx.Record(change.Change{Kind: change.HomeSet, ID: namespaceID, NamespaceID: namespaceID, Actor: actor})
		}
		return nil
	})
}

// Homes leaves out the namespaces that have none.
func (r *Replica) Homes(ctx context.Context, namespaceIDs []int64) (map[int64]region.ID, error) {
	roster, err := r.Store.Roster(ctx)
	if err != nil {
		return nil, err
	}
	refs, homes := make([]region.Ref, len(namespaceIDs)), map[int64]region.ID{}
	for i, id := range namespaceIDs {
		refs[i] = homeRef(id)
	}
	return homes, r.Store.KeptRecords(ctx, refs, func(home *region.Record) {
		if id := number(home.Fields["region"].Value); id != 0 {
			homes[number(home.Key)] = roster.Acting(region.ID(id))
		}
	})
}

// OwnNamespaces are those of Jaunt's own names that can have a home.
var OwnNamespaces = map[string]int64{
	name.Handles.Name: name.Handles.ID, name.Usernames.Name: name.Usernames.ID, "jaunt.codes": CodesNamespace,
}

// HomeUnreachable refuses a claim that its home has not answered.
func HomeUnreachable(home region.ID, cause error) error {
	return fault.Outage("home_unreachable", fmt.Sprintf("region %d is the home of such codes or names, and does not answer; try again later", home), cause)
}
