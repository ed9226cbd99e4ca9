package exchange

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/jaunt/jaunt/internal/backbone"
	"github.com/jaunt/jaunt/internal/region"
)

// A start waits no longer than this for each of NATS and the other regions.
const startWithin = time.Second

// heard gives the clock up to which the called region has the caller's writes.
var heard = &Method[struct{}, int64]{Name: "heard", Within: startWithin}

func (e *Exchange) serveHeard() {
	heard.Serve(e, func(ctx context.Context, from region.ID, _ struct{}) (int64, error) {
		peer, err := e.peer(ctx, from)
		return peer.Heard, err
	})
}

func awaitNATS(ctx context.Context, lines *backbone.Backbone) {
	ctx, cancel := context.WithTimeout(ctx, startWithin)
	defer cancel()
	lines.AwaitFirstTries(ctx)
}

// checkMemory refuses a database that has forgotten writes which other regions have. It would give their IDs out again.
func (e *Exchange) checkMemory(ctx context.Context) error {
	roster, err := e.Store.Roster(ctx)
	if err != nil {
		return err
	}
	var asking errgroup.Group
	for _, id := range roster.Others(e.here) {
		asking.Go(func() error {
			// A region that is cut off must start all the same.
			theirs, _ := heard.Call(ctx, e, id, struct{}{})
			state, err := e.Store.RegionState(ctx)
			if err == nil && theirs > state.Clock && theirs != region.PassedOn {
				return fmt.Errorf("region %d has heard more of region %d than this database holds, as after a restore, so it would give out IDs again; "+
					"retire region %[2]d, and join with an empty database under a new number", id, e.here)
			}
			return err
		})
	}
	return asking.Wait()
}

// Sponsors returns the installations that answer to a key.
func Sponsors(ctx context.Context, lines *backbone.Backbone, key string) []backbone.Sponsor {
	awaitNATS(ctx, lines)
	sponsors, _ := lines.Line("", []byte(key)).Sponsors(ctx)
	return sponsors
}
