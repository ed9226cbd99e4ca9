package merge

import (
	"context"

	"github.com/jaunt/jaunt/internal/region"
)

// Replica is one region's copy of the records. It is safe for concurrent use, by any number of nodes.
type Replica struct{ Store Store }

func (r *Replica) write(ctx context.Context, apply func(*merger) error) error {
	return r.Store.WriteRegion(ctx, func(tx Tx) error { return apply(begin(tx)) })
}

// AboutCode returns what a region needs to serve a code that it has not heard of, or nothing if it is unknown here too.
func (r *Replica) AboutCode(ctx context.Context, domainID int64, written string) (records []region.Record, err error) {
	err = r.write(ctx, func(m *merger) error {
		if records = m.withDependants(codeRef(domainID, written)); len(records) > 1 {
			// A ban of the space or of the link's maker may be as new as the link.
			v := records[0].Values()
			space, ban := m.withDependants(spaceRef(number(v["space_id"]))), m.withDependants(kinds["account_ban"].ref(v["creator"]))
			records = append(append(space, ban...), records...)
		}
		return nil
	})
	return records, err
}

// LinkHome returns the region that spends a link's clicks, and the link's record if one is kept.
func (r *Replica) LinkHome(ctx context.Context, linkID int64) (home region.ID, kept *region.Record, err error) {
	roster, err := r.Store.Roster(ctx)
	if err == nil {
		err = r.Store.KeptRecords(ctx, []region.Ref{linkRef(linkID)}, func(link *region.Record) {
			home, kept = link.Fields["created_at"].Region, link
		})
	}
	return roster.Acting(home), kept, err
}

// Knows reports whether a record would tell this region nothing. It may say no although it would not.
func (r *Replica) Knows(ctx context.Context, theirs *region.Record) (known bool, err error) {
	err = r.Store.KeptRecords(ctx, []region.Ref{theirs.Ref}, func(ours *region.Record) {
		merged := region.Merge(*ours, *theirs)
		known = merged.Equal(ours)
	})
	return known, err
}
