package merge

import (
	"context"

	"github.com/jaunt/jaunt/internal/name"
	"github.com/jaunt/jaunt/internal/region"
)

// Held is a code or a name, and the thing that has it.
type Held struct {
	ref       region.Ref
	namespace int64
	linkID    int64
}

func HeldCode(domainID int64, code string, linkID int64) Held {
	return Held{codeRef(domainID, code), CodesNamespace, linkID}
}

func HeldHandle(spaceID int64) Held { return Held{ref: spaceRef(spaceID), namespace: name.Handles.ID} }

func HeldUsername(accountID int64) Held {
	return Held{ref: accountRef(accountID), namespace: name.Usernames.ID}
}

// HeldName also takes Jaunt's own namespaces.
func HeldName(namespaceID, id int64) Held {
	switch namespaceID {
	case name.Handles.ID:
		return HeldHandle(id)
	case name.Usernames.ID:
		return HeldUsername(id)
	}
	return Held{ref: bindingRef(namespaceID, id), namespace: namespaceID}
}

// claimed returns when the name was claimed.
func (h *Held) claimed(r *region.Record) (at region.Stamp) {
	if n := kinds[r.Kind].naming; n != nil {
		return r.Fields[n.field].Stamp
	}
	for _, c := range lineage(claimsOf(r)) {
		if c.holder == h.linkID {
			at = c.Stamp
		}
	}
	return at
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
		at := held[i].claimed(record)
		home := records[homeRef(held[i].namespace)]
		answers[i] = !settled(at) && (home == nil || !isFirm(record, at, home))
	}
	return answers, nil
}

// horizon returns nil while there is no other region.
func (r *Replica) horizon(ctx context.Context) (settled func(region.Stamp) bool, err error) {
	roster, err := r.Store.Roster(ctx)
	if err != nil || len(roster.Others(0)) < 2 {
		return nil, err
	}
	peers, err := r.Store.Peers(ctx)
	upTo := map[region.ID]int64{}
	for _, p := range peers {
		upTo[p.ID] = p.Said.Settled
	}
	// A retired region says no more, so the one that acts for it stands in.
	return func(at region.Stamp) bool { return at.Clock <= max(upTo[at.Region], upTo[roster.Acting(at.Region)]) }, err
}
