package merge

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/region"
)

// ErrStranger refuses a message from a region that is retired, unknown here, or running on another database than it joined with.
var ErrStranger = errors.New("the message is from no active region's database")

// Receipt says what a message did.
type Receipt struct {
	region.Head
	// Gap says that the message begins beyond Cursor, so that the log must be asked for from there.
	Gap    bool
	Cursor int64
	// Carried says that it had records, and More that the log goes on beyond it.
	Carried, More bool
	// Level says that all which the region had written is applied.
	Level bool
}

// Receive applies a message of any version, in any order, any number of times. inStream is its number in its region's
// stream, or 0 if it came another way.
func (r *Replica) Receive(ctx context.Context, body []byte, inStream int64) (receipt Receipt, err error) {
	message, unread := parse(body)
	if message == nil {
		return receipt, fmt.Errorf("%w: %s", ErrStranger, unread.Detail)
	}
	receipt = Receipt{Head: message.Head, Carried: len(message.Records) > 0 || unread != nil}
	receipt.More = receipt.Carried && message.Report == nil
	take := func(records []region.Record) error {
		return r.write(ctx, func(m *merger) error {
			if member, found := m.members().Find(message.Region); !found || member.Token != message.Token || !member.RetiredAt.IsZero() {
				return ErrStranger
			}
			if unread != nil {
				m.park(*unread)
			}
			m.absorbAll(message.Region, records)
			receipt.Gap, receipt.Level, receipt.Cursor = m.advance(message, inStream)
			return nil
		})
	}
	if err = take(message.Records); fault.Is(err, fault.Internal) && !errors.Is(err, ErrStranger) {
		if _, err = r.absorbSingly(ctx, message.Region, message.Records); err == nil {
			err = take(nil)
		}
	}
	return receipt, err
}

// parse returns as much of a message as this release can read, and what must be parked of it.
func parse(body []byte) (*region.Message, *region.Parked) {
	var message region.Message
	err := json.Unmarshal(body, &message)
	if err == nil && message.Version <= region.Version {
		return &message, nil
	}
	var envelope region.Envelope
	if err := json.Unmarshal(body, &envelope); err != nil {
		return nil, &region.Parked{Detail: err.Error()}
	}
	unread := &region.Parked{Region: envelope.Region, Reason: region.NewerVersion, Body: body,
		Detail: fmt.Sprintf("the message has version %d, and this release reads up to %d", envelope.Version, region.Version)}
	if envelope.Version <= region.Version {
		unread.Reason, unread.Detail = region.Failed, fmt.Sprint("the message cannot be read: ", err)
	}
	if len(envelope.Records) == 0 {
		unread = nil
	}
	return &region.Message{Head: envelope.Head}, unread
}

func (m *merger) advance(message *region.Message, inStream int64) (gap, level bool, cursor int64) {
	peer := m.tx.Peer(message.Region)
	if inStream != 0 {
		peer.InStream = inStream
	}
	if gap = message.After > peer.Cursor; !gap {
		peer.Cursor = max(peer.Cursor, message.Through)
	}
	level = message.Report != nil && !gap && peer.Parked == 0
	if said := message.Report; level && message.Through >= peer.Heard {
		if !m.isWild(message.Through) {
			m.observe(message.Through)
		}
		// Two reports may have one clock, and come in either order.
		heard := map[region.ID]int64{}
		for id, clock := range said.Heard {
			if id == m.here() && clock == region.PassedOn {
				// This region has been retired, and nobody takes what it has written since.
				clock = 0
			}
			heard[id] = max(clock, peer.Said.Heard[id])
		}
		peer.Heard, peer.Said = message.Through, region.Report{Heard: heard, Settled: max(said.Settled, peer.Said.Settled)}
	}
	m.tx.PutPeer(peer)
	m.settle()
	return gap, level, peer.Cursor
}

// settle moves the clock up to which every region has seen this one's claims.
func (m *merger) settle() {
	own, seen := m.tx.Peer(m.here()), int64(math.MaxInt64)
	for _, member := range m.members() {
		if member.ID != own.ID && m.isAwaited(member) {
			seen = min(seen, m.tx.Peer(member.ID).Said.Heard[own.ID])
		}
	}
	if m.isRetired() {
		return
	}
	if seen = min(seen, m.tx.RegionState().Clock); seen > own.Said.Settled {
		own.Said.Settled = seen
		m.tx.PutPeer(own)
	}
}

func (m *merger) isWild(clock int64) bool {
	return clock > max(m.now.Add(region.MaxSkew).UnixMicro(), m.tx.RegionState().Clock+region.MaxSkew.Microseconds())
}

// Absorb merges records that came outside any log, and returns how many of them told this region something.
func (r *Replica) Absorb(ctx context.Context, from region.ID, records []region.Record) (news int, err error) {
	if len(records) == 0 {
		return 0, nil
	}
	err = r.write(ctx, func(m *merger) error {
		news = m.absorbAll(from, records)
		return nil
	})
	if fault.Is(err, fault.Internal) {
		return r.absorbSingly(ctx, from, records)
	}
	return news, err
}

// absorbSingly finds the records that fail, and parks them, so that they hold up no others.
func (r *Replica) absorbSingly(ctx context.Context, from region.ID, records []region.Record) (news int, err error) {
	for i := range records {
		one, told := records[i:i+1], 0
		err := r.write(ctx, func(m *merger) error {
			told = m.absorbAll(from, one)
			return nil
		})
		if cause := err; fault.Is(cause, fault.Internal) {
			told, err = 0, r.write(ctx, func(m *merger) error {
				m.parkRecords(from, one, region.Failed, fmt.Sprintf("a record of the kind %q cannot be stored: %s", one[0].Kind, firstLine(cause)))
				return nil
			})
		}
		if news += told; err != nil {
			return news, err
		}
	}
	return news, nil
}

func (m *merger) absorbAll(from region.ID, records []region.Record) (news int) {
	var known, unknown, wild []region.Record
	for _, r := range records {
		switch k := kinds[r.Kind]; {
		case k == nil:
			unknown = append(unknown, r)
		case m.isWild(r.Latest()):
			wild = append(wild, r)
		default:
			known = append(known, r)
			m.want(k, r.Key)
		}
	}
	if len(unknown) > 0 {
		m.parkRecords(from, unknown, region.NewerVersion, fmt.Sprintf("this release knows no records of the kind %q", unknown[0].Kind))
	}
	if len(wild) > 0 {
		m.parkRecords(from, wild, region.WildClock, "a write is stamped "+time.UnixMicro(wild[0].Latest()).UTC().Format(time.RFC3339))
	}
	for _, r := range known {
		if m.absorb(r) {
			news++
		}
	}
	return news
}

// want has what a record's show is sure to need read in one go with the others'.
func (m *merger) want(k *kind, key string) {
	m.tx.WantKept(k.ref(key))
	switch {
	case k.table == codesTable:
		m.tx.Table(codesTable).Want(codeRowKey(key))
	case k.table != "" && k.rowOf == nil:
		m.tx.Table(k.table).Want(key)
	}
}
