package merge

import (
	"context"
	"time"

	"github.com/jaunt/jaunt/internal/region"
)

const (
	// A message or a page ends at so many records, or with the one that brings it to so many bytes.
	pageRecords, pageBytes = 512, 256 << 10
	// A report whose clock is older than this first moves the clock, which costs a commit.
	staleClock = 500 * time.Millisecond
)

// Read returns the next stretch of this region's log.
func (r *Replica) Read(ctx context.Context, after int64) (message region.Message, err error) {
	err = r.write(ctx, func(m *merger) error {
		// Earlier writes of this group are not in the log yet, so nothing of theirs may be reported.
		state, peers := m.tx.Committed()
		message = region.Message{Head: region.Head{Version: region.Version, Region: state.Region, Token: state.Token, After: after}}
		log, size := m.tx.LogAfter(after, pageRecords), 0
		for _, kept := range log {
			message.Records, message.Through = append(message.Records, kept.Record), kept.Position
			if size += kept.Size(); size > pageBytes || len(message.Records) == pageRecords {
				return nil
			}
		}
		message.Through = state.Clock
		if m.tx.RegionState().Clock == state.Clock && m.now.UnixMicro()-state.Clock > staleClock.Microseconds() {
			message.Through = m.tick()
		}
		message.Report = &region.Report{Heard: map[region.ID]int64{}}
		for _, id := range m.members().Others(state.Region) {
			message.Report.Heard[id] = 0
		}
		for _, peer := range peers {
			if peer.ID == state.Region {
				message.Report.Settled = peer.Said.Settled
			} else {
				message.Report.Heard[peer.ID] = peer.Heard
			}
		}
		return nil
	})
	return message, err
}

// SavePublished notes where publishing goes on after a restart.
func (r *Replica) SavePublished(ctx context.Context, through int64) error {
	return r.write(ctx, func(m *merger) error {
		if own := m.tx.Peer(m.here()); own.Cursor < through {
			own.Cursor = through
			m.tx.PutPeer(own)
		}
		return nil
	})
}
