package mergetest

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/jaunt/jaunt/internal/merge"
	"github.com/jaunt/jaunt/internal/region"
)

// Receive takes a message as it would come over a network.
func (r *Region) Receive(ctx context.Context, message *region.Message) (merge.Receipt, error) {
	body, err := json.Marshal(message)
	if err != nil {
		return merge.Receipt{}, err
	}
	return r.Replica.Receive(ctx, body, 0)
}

// Peer is how far the region has come with another's log.
func (r *Region) Peer(ctx context.Context, id region.ID) (region.Peer, error) {
	peers, err := r.Store.Peers(ctx)
	for _, p := range peers {
		if p.ID == id {
			return p, err
		}
	}
	return region.Peer{ID: id}, err
}

// Hear reads another region's log to its end, and reports whether that held any record.
func (r *Region) Hear(ctx context.Context, from *Region) (carried bool, err error) {
	peer, err := r.Peer(ctx, from.ID)
	for receipt := (merge.Receipt{Cursor: peer.Cursor, More: true}); receipt.More && err == nil; carried = carried || receipt.Carried {
		var message region.Message
		if message, err = from.Replica.Read(ctx, receipt.Cursor); err == nil {
			receipt, err = r.Receive(ctx, &message)
		}
	}
	return carried, err
}

// Apply has a sponsor admit the region, which then has its copy to make.
func (r *Region) Apply(ctx context.Context, sponsor *Region) error {
	state, err := r.Replica.Enter(ctx, r.ID)
	if err != nil {
		return err
	}
	welcome, err := sponsor.Replica.Admit(ctx, r.ID, state.Token)
	if err != nil {
		return err
	}
	return r.Replica.Begin(ctx, &welcome)
}

// CopyPage reports whether the copy is whole.
func (r *Region) CopyPage(ctx context.Context, sponsor *Region) (done bool, err error) {
	state, err := r.Store.RegionState(ctx)
	if err != nil {
		return false, err
	}
	progress := merge.CopyOf(&state)
	page, err := sponsor.Replica.Walk(ctx, progress.Place, nil)
	if err != nil {
		return false, err
	}
	return page.Done, r.Replica.Continue(ctx, progress, &page)
}

// Ask is a store.Granter's work, with the home at hand.
func (r *Region) Ask(ctx context.Context, home *Region, need *merge.NeedsGrant, try int) (merge.Permits, error) {
	const tries = 3
	if try >= tries {
		return nil, merge.HomeUnreachable(need.Home, errors.New("the name is reserved"))
	} else if home == r {
		return nil, nil
	}
	answer, err := home.Replica.Grant(ctx, r.ID, need.Claims)
	if err != nil {
		return nil, err
	}
	return answer.Permits, r.Replica.Heed(ctx, home.ID, &answer)
}

// Heal lets the regions talk and erase until none has anything new.
func Heal(ctx context.Context, regions ...*Region) error {
	const rounds = 20
	for range rounds {
		busy := false
		for _, r := range regions {
			for _, from := range regions {
				if from == r {
					continue
				}
				carried, err := r.Hear(ctx, from)
				if busy = busy || carried; err != nil {
					return fmt.Errorf("region %d hears region %d: %w", r.ID, from.ID, err)
				}
			}
			for worked := r.Services != nil; worked; busy = busy || worked {
				var err error
				if worked, err = r.Erase(ctx); err != nil {
					return fmt.Errorf("region %d erases: %w", r.ID, err)
				}
			}
		}
		if !busy {
			return nil
		}
	}
	return fmt.Errorf("the regions still write after %d rounds", rounds)
}
