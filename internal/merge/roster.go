package merge

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"

	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/region"
)

const rosterTable = "regions"

func regionRef(id region.ID) region.Ref { return region.Ref{Kind: "region", Key: text(id)} }

func rosterKinds() []*kind {
	roster := &kind{name: "region", table: rosterTable}
	roster.show = func(m *merger, r *region.Record) {
		row := roster.columns(m, r)
		if m.put(rosterTable, r.Key, row) {
			m.roster = nil
			m.announce(change.Change{Kind: change.RegionMerged, ID: number(r.Key)})
		}
	}
	return []*kind{roster, {name: "home", table: homesTable}}
}

// Enter gives the database its region's number, unless it has one. Region 1 is then ready, and any other must join.
func (r *Replica) Enter(ctx context.Context, id region.ID) (state region.State, err error) {
	err = r.Store.EnterRegion(ctx, func(tx Tx) error {
		if state = tx.RegionState(); state.Region != 0 {
			return nil
		}
		state = region.State{Region: id, Token: rand.Text(), Dealt: id != region.First, Ready: id == region.First}
		if tx.PutRegionState(state); id == region.First {
			begin(tx).enrol(id, state.Token)
		}
		return nil
	})
	return state, err
}

func (m *merger) enrol(id region.ID, token string) {
	m.write(regionRef(id), region.Values{"token": token, "joined_at": text(m.now.UnixMicro())})
	m.tx.Record(change.Change{Kind: change.RegionJoined, ID: int64(id)})
}

// Welcome is where a new region begins: the secrets, the roster, and for each region a point of its log that the copy will cover.
type Welcome struct {
	Sponsor region.ID `json:"sponsor"`
	// Now is the sponsor's time. Its stamps may be far beyond that, after a wild clock has been accepted.
	Now     int64           `json:"now"`
	Records []region.Record `json:"records"`
	Starts  []Start         `json:"starts"`
}

type Start struct {
	Region region.ID `json:"region"`
	Cursor int64     `json:"cursor"`
	Heard  int64     `json:"heard"`
}

// Admit binds a number to a database. It may be repeated.
func (r *Replica) Admit(ctx context.Context, id region.ID, token string) (w Welcome, err error) {
	err = r.write(ctx, func(m *merger) error {
		state := m.tx.RegionState()
		switch known, found := m.members().Find(id); {
		case id < region.First || id > region.Last || token == "":
			return fault.Field("region", fmt.Sprintf("a region's number is from 1 to %d", region.Last))
		case !state.Ready || m.members().Lowest() != state.Region:
			return fault.Outage("region_unreachable", fmt.Sprintf("only region %d admits others", m.members().Lowest()), nil)
		case found && known.Token != token:
			return fault.New(fault.Conflict, "region_taken", fmt.Sprintf("region %d has joined with another database, and may have given out IDs; "+
				"start with that database, or take a number that was never used and retire the old one", id))
		case !found:
			if !state.Dealt {
				// Nobody else could have granted what this region has so far.
				own := m.tx.Peer(state.Region)
				own.Cursor, own.Said.Settled = state.Clock, state.Clock
				m.tx.PutPeer(own)
				m.deal()
			}
			m.enrol(id, token)
		}
		// The copy reads what is committed, which by then is at least this.
		w = Welcome{Sponsor: state.Region, Now: m.now.UnixMicro(), Records: []region.Record{m.load(kinds["setting"].ref(secretsSetting))}}
		for _, member := range m.members() {
			peer := m.tx.Peer(member.ID)
			if member.ID == state.Region {
				peer.Cursor = m.tx.RegionState().Clock
				peer.Heard = peer.Cursor
			} else if peer.Parked > 0 {
				// What is parked here is missing from the copy.
				peer.Cursor = peer.Heard
			}
			w.Records, w.Starts = append(w.Records, m.load(regionRef(member.ID))), append(w.Starts, Start{member.ID, peer.Cursor, peer.Heard})
		}
		return nil
	})
	return w, err
}

// Begin takes a welcome, unless another node of this region has.
func (r *Replica) Begin(ctx context.Context, w *Welcome) error {
	return r.write(ctx, func(m *merger) error {
		state := m.tx.RegionState()
		if state.Ready || state.Copying != "" {
			return nil
		}
		if m.isWild(w.Now) {
			return fault.New(fault.Conflict, "wild_clock", fmt.Sprintf("the clock of region %d is more than %s ahead of this machine's", w.Sponsor, region.MaxSkew))
		}
		state.Copying = encode(&Copy{From: w.Sponsor})
		m.tx.PutRegionState(state)
		for _, record := range w.Records {
			m.absorb(record)
		}
		for _, start := range w.Starts {
			if start.Region != state.Region {
				m.tx.PutPeer(region.Peer{ID: start.Region, Cursor: start.Cursor, Heard: start.Heard})
			}
		}
		return nil
	})
}

// Copy is how far a new region has come with its copy of the records.
type Copy struct {
	From    region.ID `json:"from"`
	Place   Place     `json:"place"`
	Records int64     `json:"records"`
	Done    bool      `json:"done"`
}

// CopyOf returns the zero Copy for a region that has not been admitted, or is ready.
func CopyOf(state *region.State) Copy { return decode[Copy](state.Copying) }

// Continue stores one page of the copy, which was read from a place.
func (r *Replica) Continue(ctx context.Context, from Copy, page *Page) error {
	if _, err := r.Absorb(ctx, from.From, page.Records); err != nil {
		return err
	}
	return r.write(ctx, func(m *merger) error {
		if state := m.tx.RegionState(); CopyOf(&state) == from {
			state.Copying = encode(&Copy{From: from.From, Place: page.Next, Records: from.Records + int64(len(page.Records)), Done: page.Done})
			m.tx.PutRegionState(state)
		}
		return nil
	})
}

// CopyAnew starts the copy again from another region, if its source has been retired.
func (r *Replica) CopyAnew(ctx context.Context) error {
	return r.write(ctx, func(m *merger) error {
		state := m.tx.RegionState()
		others := m.members().Others(state.Region)
		if progress := CopyOf(&state); state.Ready || progress.Done || len(others) == 0 || slices.Contains(others, progress.From) {
			return nil
		}
		state.Copying = encode(&Copy{From: others[0]})
		m.tx.PutRegionState(state)
		// The new source may not have come as far with the others' logs as the old had.
		for _, id := range others {
			m.tx.PutPeer(region.Peer{ID: id, Parked: m.tx.Peer(id).Parked})
		}
		return nil
	})
}

// Finish makes a region ready that has its copy, unless it must wait for some regions to show that they know of it.
// Until they do, they may take claims for settled that it has not seen.
func (r *Replica) Finish(ctx context.Context) (awaited []region.ID, err error) {
	err = r.write(ctx, func(m *merger) error {
		state := m.tx.RegionState()
		awaited = slices.DeleteFunc(m.members().Others(state.Region), func(id region.ID) bool {
			peer := m.tx.Peer(id)
			_, knows := peer.Said.Heard[state.Region]
			return state.Ready || knows && peer.Parked == 0 && CopyOf(&state).Done
		})
		if len(awaited) == 0 && !state.Ready {
			state.Ready, state.Copying = true, ""
			m.tx.PutRegionState(state)
		}
		return nil
	})
	return awaited, err
}
