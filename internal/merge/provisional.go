package merge

import (
	"context"
	"slices"

	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/name"
	"github.com/jaunt/jaunt/internal/region"
	"github.com/jaunt/jaunt/internal/space"
)

// Held is a code or a name, and the thing that has it.
type Held struct {
	ref       region.Ref
	namespace int64
	linkID    int64
	label     string
}

func HeldCode(domainID int64, code string, linkID int64) Held {
	return Held{ref: codeRef(domainID, code), namespace: CodesNamespace, linkID: linkID}
}

func HeldHandle(s *space.Space) Held {
	return HeldName(new(name.Handles.Bind(string(s.HandleType), s.Handle, s.ID)))
}

func HeldUsername(a *account.Account) Held {
	return HeldName(new(name.Usernames.Bind("", a.Username, a.ID)))
}

// HeldName also takes Jaunt's own namespaces.
func HeldName(b *name.Binding) Held {
	h := Held{ref: bindingRef(b.NamespaceID, b.ID), namespace: b.NamespaceID, label: b.Label()}
	switch b.NamespaceID {
	case name.Handles.ID:
		h.ref = spaceRef(b.ID)
	case name.Usernames.ID:
		h.ref = accountRef(b.ID)
	}
	return h
}

// claimed returns when the name was claimed. The caller may have read it just before it was lost, and then it is not held.
func (h *Held) claimed(r *region.Record) (at region.Stamp, held bool) {
	if n := kinds[r.Kind].naming; n != nil {
		return r.Fields[n.field].Stamp, r.Sealed || r.Fields[n.field].Value == h.label
	}
	line := lineage(claimsOf(r))
	if len(line) == 0 {
		return at, false
	}
	return line[len(line)-1].Stamp, line[len(line)-1].holder == h.linkID
}

// Provisional reports of each name whether another region may yet turn out to have granted it first.
func (r *Replica) Provisional(ctx context.Context, held []Held) ([]bool, error) {
	answers := make([]bool, len(held))
	settled, err := r.horizon(ctx)
	if err != nil || settled == nil {
		return answers, err
	}
	refs, records := make([]region.Ref, 0, 2*len(held)), map[region.Ref]*region.Record{}
	for i := range held {
		if refs = append(refs, held[i].ref); i == 0 || held[i].namespace != held[i-1].namespace {
			refs = append(refs, homeRef(held[i].namespace))
		}
	}
	if err := r.Store.KeptRecords(ctx, refs, func(kept *region.Record) { records[kept.Ref] = kept }); err != nil {
		return nil, err
	}
	for i := range held {
		record := records[held[i].ref]
		if record == nil {
			continue
		}
		at, stands := held[i].claimed(record)
		home := records[homeRef(held[i].namespace)]
		answers[i] = !stands || !settled(at) && (home == nil || !isFirm(record, at, home))
	}
	return answers, nil
}

// horizon returns nil while there has been no other region.
func (r *Replica) horizon(ctx context.Context) (settled func(region.Stamp) bool, err error) {
	roster, err := r.Store.Roster(ctx)
	if err != nil || len(roster) < 2 {
		return nil, err
	}
	var here region.State
	if active := roster.Others(0); len(active) < len(roster) {
		if here, err = r.Store.RegionState(ctx); err != nil || slices.Equal(active, []region.ID{here.Region}) {
			return nil, err
		}
	}
	peers, err := r.Store.Peers(ctx)
	upTo := map[region.ID]int64{}
	for _, p := range peers {
		upTo[p.ID] = p.Said.Settled
	}
	// A retired region says no more, so the one that acts for it stands in, but only for what has reached the others.
	return func(at region.Stamp) bool {
		return at.Clock <= upTo[at.Region] || at.Region != here.Region && at.Clock <= upTo[roster.Acting(at.Region)]
	}, err
}
