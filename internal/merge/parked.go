package merge

import (
	"context"
	"errors"
	"strings"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/region"
)

var errStaysParked = errors.New("the message must stay parked")

func (m *merger) park(p region.Parked) {
	p.ID, p.ParkedAt = region.Digest(string(p.Body)), m.now
	if _, found := m.tx.Parked(p.ID); !found {
		m.tx.PutParked(p)
		m.countParked(p.Region, 1)
	}
}

func (m *merger) countParked(from region.ID, more int64) {
	peer := m.tx.Peer(from)
	peer.Parked += more
	m.tx.PutPeer(peer)
}

func (m *merger) parkRecords(from region.ID, records []region.Record, reason region.Reason, detail string) {
	body := encode(&region.Message{Head: region.Head{Version: region.Version, Region: from}, Records: records})
	m.park(region.Parked{Region: from, Reason: reason, Detail: detail, Body: []byte(body)})
}

func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return strings.ToValidUTF8(strings.ReplaceAll(line, "\x00", ""), "")
}

// Unpark applies the parked messages that have become fit, and returns how many. With trustClocks, those with a wild
// clock are among them, and take this region's clock along.
func (r *Replica) Unpark(ctx context.Context, trustClocks bool) (applied int, err error) {
	for after := ""; ; {
		parked, err := r.Store.ParkedAfter(ctx, after, pageRecords)
		if err != nil || len(parked) == 0 {
			return applied, err
		}
		for _, p := range parked {
			after = p.ID
			switch err := r.write(ctx, func(m *merger) error { return m.unpark(p.ID, trustClocks) }); {
			case err == nil:
				applied++
			case !fault.Is(err, fault.Internal):
				return applied, err
			}
		}
	}
}

func (m *merger) unpark(id string, trustClocks bool) error {
	p, found := m.tx.Parked(id)
	message, unread := parse(p.Body)
	if !found || unread != nil {
		return errStaysParked
	}
	for _, r := range message.Records {
		if kinds[r.Kind] == nil || !trustClocks && m.isWild(r.Latest()) {
			return errStaysParked
		}
		m.absorb(r)
	}
	m.tx.RemoveParked(id)
	m.countParked(p.Region, -1)
	return nil
}
