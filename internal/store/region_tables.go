package store

import (
	"context"
	"database/sql"
	"database/sql/driver"

	"github.com/go-json-experiment/json"

	"github.com/jaunt/jaunt/internal/merge"
	"github.com/jaunt/jaunt/internal/region"
)

// onlyState is the key of the one row of region_state.
const onlyState int64 = 1

type (
	stateRow struct {
		id int64
		region.State
	}
	waitersRow struct {
		slot string
		keys []string
	}
	namespaceHome struct{ namespaceID, region int64 }
)

var stateRows = newTable("region_state", "id", "region clock dealt ready token copying",
	func(r *stateRow) one[int64] { return key1(r.id) },
	func(r *stateRow, f []any) []any {
		return append(f, &r.id, (*int64)(&r.Region), &r.Clock, &r.Dealt, &r.Ready, &r.Token, &r.Copying)
	})

var rosterRows = newTable("regions", "id", "joined_at retired_at token",
	func(m *region.Member) one[int64] { return key1(int64(m.ID)) },
	func(m *region.Member, f []any) []any {
		return append(f, (*int64)(&m.ID), (*micros)(&m.JoinedAt), (*micros)(&m.RetiredAt), &m.Token)
	})

var peerRows = newTable("region_peers", "id", "read_to heard in_stream parked said",
	func(p *region.Peer) one[int64] { return key1(int64(p.ID)) },
	func(p *region.Peer, f []any) []any {
		return append(f, (*int64)(&p.ID), &p.Cursor, &p.Heard, &p.InStream, &p.Parked, asJSON(&p.Said))
	})

var keptRows = newTable("region_records", "kind record_key", "log_position body",
	func(k *merge.Kept) two[string, string] { return keyOfRecord(k.Ref) },
	func(k *merge.Kept, f []any) []any {
		return append(f, &k.Kind, &k.Key, &k.Position, recordBody{&k.Record})
	})

var waiterRows = newTable("region_waiters", "slot", "waiters",
	func(w *waitersRow) one[string] { return key1(w.slot) },
	func(w *waitersRow, f []any) []any { return append(f, &w.slot, asJSON(&w.keys)) })

var grantRows = newTable("region_grants", "slot", "region until_clock claims",
	func(g *merge.Grant) one[string] { return key1(g.Slot) },
	func(g *merge.Grant, f []any) []any {
		return append(f, &g.Slot, (*int64)(&g.Region), &g.Until, &g.Count)
	})

var parkedRows = newTable("region_parked", "id", "reason region parked_at detail body",
	func(p *region.Parked) one[string] { return key1(p.ID) },
	func(p *region.Parked, f []any) []any { return append(parkedHead(p, f), &p.Body) })

var parkedHeadRows = newTable("region_parked", "id", "reason region parked_at detail", parkedRows.key, parkedHead)

func parkedHead(p *region.Parked, f []any) []any {
	return append(f, &p.ID, (*string)(&p.Reason), (*int64)(&p.Region), (*micros)(&p.ParkedAt), &p.Detail)
}

var namespaceHomeRows = newTable("namespace_homes", "namespace_id", "region",
	func(h *namespaceHome) one[int64] { return key1(h.namespaceID) },
	func(h *namespaceHome, f []any) []any { return append(f, &h.namespaceID, &h.region) })

func keyOfRecord(ref region.Ref) two[string, string] { return key2(ref.Kind, ref.Key) }

// recordBody stores a record without its name, which the key holds.
type recordBody struct{ record *region.Record }

func (b recordBody) Value() (driver.Value, error) {
	encoded, err := json.Marshal(region.Record{Fields: b.record.Fields, Sealed: b.record.Sealed})
	return string(encoded), err
}

func (b recordBody) Scan(stored any) error {
	ref := b.record.Ref
	err := asJSON(b.record).Scan(stored)
	b.record.Ref = ref
	return err
}

func (tx *Tx) PutRegionState(s region.State) { stateRows.in(tx).put(stateRow{onlyState, s}) }
func (tx *Tx) PutPeer(p region.Peer)         { peerRows.in(tx).put(p) }
func (tx *Tx) ExpectNoKept(ref region.Ref)   { keptRows.in(tx).expectAbsent(keyOfRecord(ref)) }
func (tx *Tx) WantKept(ref region.Ref)       { keptRows.in(tx).want(keyOfRecord(ref)) }
func (tx *Tx) PutKept(k merge.Kept)          { keptRows.in(tx).put(k) }
func (tx *Tx) PutGrant(g merge.Grant)        { grantRows.in(tx).put(g) }
func (tx *Tx) RemoveGrant(slot string)       { grantRows.in(tx).remove(key1(slot)) }
func (tx *Tx) PutParked(p region.Parked)     { parkedRows.in(tx).put(p) }
func (tx *Tx) RemoveParked(id string)        { parkedRows.in(tx).remove(key1(id)) }

func (tx *Tx) Kept(ref region.Ref) (merge.Kept, bool) { return keptRows.in(tx).get(keyOfRecord(ref)) }
func (tx *Tx) Grant(slot string) (merge.Grant, bool)  { return grantRows.in(tx).get(key1(slot)) }
func (tx *Tx) Parked(id string) (region.Parked, bool) { return parkedRows.in(tx).get(key1(id)) }

func (tx *Tx) RegionState() region.State {
	row, _ := stateRows.in(tx).get(key1(onlyState))
	return row.State
}

func (tx *Tx) Roster() (roster region.Roster) {
	rows := rosterRows.in(tx)
	for id := region.First; id <= region.Last; id++ {
		rows.want(key1(int64(id)))
	}
	for id := region.First; id <= region.Last; id++ {
		if member, found := rows.get(key1(int64(id))); found {
			roster = append(roster, member)
		}
	}
	return roster
}

func (tx *Tx) Peer(id region.ID) region.Peer {
	peer, _ := peerRows.in(tx).get(key1(int64(id)))
	peer.ID = id
	return peer
}

func (tx *Tx) Committed() (state region.State, peers []region.Peer) {
	for _, row := range selectIn(tx, stateRows, "") {
		state = row.State
	}
	return state, selectIn(tx, peerRows, "")
}

func (tx *Tx) LogAfter(position int64, limit int) []merge.Kept {
	return selectIn(tx, keptRows, "WHERE log_position > 0 AND log_position > ? ORDER BY log_position LIMIT ?", position, limit)
}

func (tx *Tx) KeptAfter(after region.Ref, limit int) []merge.Kept {
	return keptRows.after(tx, keyOfRecord(after), false, limit)
}

func (tx *Tx) Waiters(slot string) []string {
	row, _ := waiterRows.in(tx).get(key1(slot))
	return row.keys
}

func (tx *Tx) PutWaiters(slot string, keys []string) {
	if len(keys) == 0 {
		waiterRows.in(tx).remove(key1(slot))
	} else {
		waiterRows.in(tx).put(waitersRow{slot, keys})
	}
}

func (s *Store) RegionState(ctx context.Context) (region.State, error) {
	row, _, err := readRow(ctx, s.engine, stateRows, key1(onlyState))
	return row.State, err
}

func (s *Store) Roster(ctx context.Context) (region.Roster, error) {
	return selectRows(ctx, s.engine, rosterRows, "ORDER BY id")
}

func (s *Store) Peers(ctx context.Context) ([]region.Peer, error) {
	return selectRows(ctx, s.engine, peerRows, "ORDER BY id")
}

func (s *Store) KeptRecords(ctx context.Context, refs []region.Ref, found func(*region.Record)) error {
	keys := make([]two[string, string], len(refs))
	for i, ref := range refs {
		keys[i] = keyOfRecord(ref)
	}
	return readRows(ctx, s.engine, keptRows, keys, func(k *merge.Kept) { found(&k.Record) })
}

func (s *Store) CountLog(ctx context.Context, after int64, limit int) (count int64, err error) {
	err = s.read(ctx, "SELECT COUNT(*) FROM (SELECT 1 AS one FROM region_records WHERE log_position > 0 AND log_position > ? LIMIT ?) waiting",
		[]any{after, limit}, func(rows *sql.Rows) error { return rows.Scan(&count) })
	return count, err
}

func (s *Store) Grants(ctx context.Context) ([]merge.Grant, error) {
	return selectRows(ctx, s.engine, grantRows, "ORDER BY until_clock LIMIT ?", rowsPerRead)
}

func (s *Store) ParkedAfter(ctx context.Context, id string, limit int) ([]region.Parked, error) {
	return selectRows(ctx, s.engine, parkedHeadRows, "WHERE id > ? ORDER BY id LIMIT ?", id, limit)
}
