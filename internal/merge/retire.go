package merge

import (
	"context"
	"fmt"
	"slices"

	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/region"
)

// Retire gives a region's work to the lowest. The wait for it ends once every other has done PassOn.
// Its number is never used again.
func (r *Replica) Retire(ctx context.Context, id region.ID, actor int64) error {
	return r.write(ctx, func(m *merger) error {
		switch member, found := m.members().Find(id); {
		case !found:
			return fault.New(fault.NotFound, "region_not_found", fmt.Sprintf("there is no region %d", id))
		case m.isRetired():
			return errRetired
		case id == m.here():
			return fault.New(fault.Conflict, "own_region", "a region cannot retire itself; ask one that stays")
		case member.RetiredAt.IsZero():
			m.write(regionRef(id), region.Values{"retired_at": text(m.now.UnixMicro())})
			m.tx.Record(change.Change{Kind: change.RegionRetired, ID: int64(id), Actor: actor})
		}
		return nil
	})
}

// PassOn sends again what retired regions wrote last, since it may have reached this region only.
func (r *Replica) PassOn(ctx context.Context) error {
	roster, err := r.Store.Roster(ctx)
	if err != nil || len(roster.Others(0)) == len(roster) {
		return err
	}
	peers, err := r.Store.Peers(ctx)
	for _, member := range roster {
		done := slices.ContainsFunc(peers, func(p region.Peer) bool { return p.ID == member.ID && p.Heard == region.PassedOn })
		for after := (region.Ref{}); err == nil && !done && !member.RetiredAt.IsZero(); {
			var next region.Ref
			err = r.write(ctx, func(m *merger) error {
				next, done = m.passOnPage(member.ID, after)
				return nil
			})
			after = next
		}
	}
	return err
}

func (m *merger) passOnPage(retired region.ID, after region.Ref) (next region.Ref, done bool) {
	if m.isRetired() {
		return after, true
	}
	peer, page := m.tx.Peer(retired), m.tx.KeptAfter(after, pageRecords)
	for i := range page {
		if next = page[i].Ref; !page[i].HasWriteAfter(region.Stamp{Clock: peer.Said.Settled, Region: retired}) {
			continue
		}
		refs := []region.Ref{next}
		if next == linkRef(number(next.Key)) {
			// A generated code's claim has no clock to show that it is new.
			v := page[i].Values()
			refs = append(refs, codeRef(number(v["domain_id"]), v["code"]))
		}
		for _, ref := range refs {
			if kept, found := m.tx.Kept(ref); found {
				m.send(kept.Record)
				// This region may now be the one to tell of a loss.
				m.show(ref)
			}
		}
	}
	if done = len(page) < pageRecords; done {
		peer.Heard = region.PassedOn
		m.tx.PutPeer(peer)
		m.settle()
	}
	return next, done
}

// isAwaited reports whether a claim can still be lost to a region.
func (m *merger) isAwaited(member region.Member) bool {
	return member.RetiredAt.IsZero() || m.tx.Peer(member.ID).Heard != region.PassedOn ||
		slices.ContainsFunc(m.members().Others(m.here()), func(id region.ID) bool { return m.tx.Peer(id).Said.Heard[member.ID] != region.PassedOn })
}

// CheckActive fails in a region that has been retired.
func (r *Replica) CheckActive(ctx context.Context) error {
	state, err := r.Store.RegionState(ctx)
	if err != nil {
		return err
	}
	roster, err := r.Store.Roster(ctx)
	if member, _ := roster.Find(state.Region); !member.RetiredAt.IsZero() {
		return errRetired
	}
	return err
}
