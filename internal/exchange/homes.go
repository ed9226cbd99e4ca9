package exchange

import (
	"context"
	"fmt"
	"time"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/merge"
	"github.com/jaunt/jaunt/internal/pause"
	"github.com/jaunt/jaunt/internal/region"
)

const (
	// homeWithin bounds a call that a visitor or a program is waiting for.
	homeWithin = 2 * time.Second
	// A claim waits so long, so many times, for another region's claim of the same name to arrive.
	reservedPause, reservedTries = 50 * time.Millisecond, 40
)

type (
	homeRequest struct {
		Namespace int64 `json:"namespace"`
		Actor     int64 `json:"actor"`
	}
	spendRequest struct {
		LinkID int64 `json:"link"`
		// Link comes along, since the home may not have heard of its limit yet.
		Link *region.Record `json:"record,omitzero"`
	}
)

var (
	grant     = &Method[[]merge.Claim, merge.Answer]{Name: "grant", Within: homeWithin}
	takeHome  = &Method[homeRequest, struct{}]{Name: "home", Within: 3 * homeWithin}
	leaveHome = &Method[homeRequest, struct{}]{Name: "leave", Within: homeWithin}
	spend     = &Method[spendRequest, bool]{Name: "spend", Within: homeWithin}
)

func (e *Exchange) serveHomes() {
	grant.Serve(e, func(ctx context.Context, from region.ID, claims []merge.Claim) (merge.Answer, error) {
		return e.Grant(ctx, from, claims)
	})
	takeHome.Serve(e, func(ctx context.Context, _ region.ID, r homeRequest) (struct{}, error) {
		return struct{}{}, e.changeHome(ctx, r, true)
	})
	leaveHome.Serve(e, func(ctx context.Context, _ region.ID, r homeRequest) (struct{}, error) {
		return struct{}{}, e.SetHome(ctx, r.Namespace, false, r.Actor)
	})
}

// changeHome first has the present home let go, since that would go on granting names that nobody may lose.
func (e *Exchange) changeHome(ctx context.Context, r homeRequest, here bool) error {
	homes, err := e.Homes(ctx, []int64{r.Namespace})
	if present := homes[r.Namespace]; err == nil && present != 0 && present != e.here {
		if _, err = leaveHome.Call(ctx, e, present, r); err == nil {
			err = e.CatchUp(ctx, present)
		}
		if err != nil {
			return merge.HomeUnreachable(present, err)
		}
	}
	if err != nil {
		return err
	}
	return e.SetHome(ctx, r.Namespace, here, r.Actor)
}

// AskHome is the store's Granter.
func (e *Exchange) AskHome(ctx context.Context, need *merge.NeedsGrant, try int) (merge.Permits, error) {
	if try > 0 && (try >= reservedTries || !pause.For(ctx, reservedPause)) {
		return nil, fault.Outage("name_reserved", "another region is claiming or releasing the name, and has not said how that ended", nil)
	}
	if need.Home == e.here {
		return nil, nil
	}
	answer, err := grant.Call(ctx, e, need.Home, need.Claims)
	if err != nil {
		return nil, merge.HomeUnreachable(need.Home, err)
	}
	return answer.Permits, e.Heed(ctx, need.Home, &answer)
}

// MoveHome gives a namespace a home, or with 0 takes it away. The old home and the new must be reachable.
func (e *Exchange) MoveHome(ctx context.Context, namespaceID int64, home region.ID, actor int64) error {
	if home == 0 || home == e.here {
		return e.changeHome(ctx, homeRequest{Namespace: namespaceID, Actor: actor}, home != 0)
	}
	roster, err := e.Store.Roster(ctx)
	if member, found := roster.Find(home); err == nil && (!found || !member.RetiredAt.IsZero()) {
		return fault.Field("region", fmt.Sprintf("there is no region %d, or it is retired", home))
	}
	if _, err = takeHome.Call(ctx, e, home, homeRequest{Namespace: namespaceID, Actor: actor}); err != nil {
		return err
	}
	return e.CatchUp(ctx, home)
}

// Spender takes one click from a limited link, and reports whether there was one.
type Spender func(ctx context.Context, linkID int64) (granted bool, err error)

// SpendAtHome answers other regions with a local spender, and returns one that asks each link's home.
func (e *Exchange) SpendAtHome(local Spender) Spender {
	spend.Serve(e, func(ctx context.Context, from region.ID, r spendRequest) (bool, error) {
		if r.Link != nil {
			if known, _ := e.Knows(ctx, r.Link); !known {
				if _, err := e.Absorb(ctx, from, []region.Record{*r.Link}); err != nil {
					return false, err
				}
			}
		}
		if home, _, err := e.LinkHome(ctx, r.LinkID); err != nil {
			return false, err
		} else if home != e.here {
			return false, fault.Outage("region_unreachable", fmt.Sprintf("region %d takes region %d for the link's home", e.here, home), nil)
		}
		return local(ctx, r.LinkID)
	})
	return func(ctx context.Context, linkID int64) (bool, error) {
		home, kept, err := e.LinkHome(ctx, linkID)
		switch {
		case err != nil:
			return false, err
		case home == e.here:
			return local(ctx, linkID)
		}
		return spend.Call(ctx, e, home, spendRequest{LinkID: linkID, Link: kept})
	}
}
