package exchange

import (
	"context"
	"time"

	"github.com/jaunt/jaunt/internal/region"
)

// MaxBacklog is where the counting of a backlog stops.
const MaxBacklog = 100_000

// Standing is how this region stands with one member. Its own has only the Member and Err.
type Standing struct {
	region.Member
	// HeardUntil is the time up to which all of the member's writes are here, or zero if none is known to be.
	HeardUntil time.Time
	// Backlog counts this region's records that the member has not said it has.
	Backlog int64
	Parked  int64
	// Err is the current trouble with following it, or with publishing. Only the node that runs the exchange knows one.
	Err error
}

// Standings lists the members by number.
func (e *Exchange) Standings(ctx context.Context) ([]Standing, error) {
	roster, err := e.Store.Roster(ctx)
	if err != nil {
		return nil, err
	}
	standings := make([]Standing, len(roster))
	for i, m := range roster {
		s := &standings[i]
		if s.Member = m; m.RetiredAt.IsZero() {
			s.Err = e.troubles[m.ID].get()
		}
		peer, err := e.peer(ctx, m.ID)
		if s.Parked = peer.Parked; err == nil && m.ID != e.here && m.RetiredAt.IsZero() {
			s.Backlog, err = e.Store.CountLog(ctx, peer.Said.Heard[e.here], MaxBacklog)
		}
		if err != nil {
			return nil, err
		}
		if peer.Heard != 0 && peer.Heard != region.PassedOn {
			// Its stamps may be ahead of the time.
			if levelAt := e.levelAt[m.ID].Load(); levelAt != 0 {
				peer.Heard = min(peer.Heard, levelAt)
			}
			s.HeardUntil = time.UnixMicro(peer.Heard).UTC()
		}
	}
	return standings, nil
}
