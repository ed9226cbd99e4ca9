package webhook

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/page"
	"github.com/jaunt/jaunt/internal/wake"
)

// interest is what every node knows of a webhook. It travels in the feed, so it holds neither URL nor secret.
type interest struct {
	Events  Patterns `json:"events"`
	Status  Status   `json:"status"`
	Version int64    `json:"version"`
	// Owner is the creator, or where that is unknown the negated space. Calls are shared out by it.
	Owner int64 `json:"owner,omitzero"`
}

func (w *Webhook) interest() interest {
	return interest{Events: w.Events, Status: w.Status, Version: w.Version, Owner: cmp.Or(w.Creator, -w.SpaceID)}
}

// roster finds the webhooks that want an event without reading the store.
type roster struct {
	mu sync.RWMutex
	// byID remembers deleted webhooks too, since news from several nodes comes in any order.
	byID    map[int64]interest
	bySpace map[int64][]int64
}

func (r *roster) merge(id, spaceID int64, news interest) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if news.Version <= r.byID[id].Version {
		return
	}
	r.byID[id] = news
	ids := slices.DeleteFunc(r.bySpace[spaceID], func(other int64) bool { return other == id })
	if news.Status != Deleted {
		ids = append(ids, id)
	}
	if r.bySpace[spaceID] = ids; len(ids) == 0 {
		delete(r.bySpace, spaceID)
	}
}

func (r *roster) isEmpty() bool {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return len(r.bySpace) == 0
}

func (r *roster) of(id int64) interest {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.byID[id]
}

// outdates reports whether the webhook's settings have changed since it was read.
func (r *roster) outdates(w *Webhook) bool { return r.of(w.ID).Version > w.Version }

// wanting appends the webhooks that an event in a space is for.
func (r *roster) wanting(ids []int64, kind change.Kind, spaceID int64) []int64 {
	r.mu.RLock()
	defer r.mu.RUnlock()
	for _, owner := range slices.Compact([]int64{0, spaceID}) {
		for _, id := range r.bySpace[owner] {
			// A space's webhooks end with it, whatever they are for.
			ends := owner != 0 && kind == change.SpaceReclaimed
			if i := r.byID[id]; ends || i.Status != Disabled && i.Events.cover(kind) {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

// Load reads every webhook. The service must be subscribed to the feed first.
func (s *Service) Load(ctx context.Context) error {
	for after := int64(0); ; {
		webhooks, err := s.Store.WebhooksAfter(ctx, 0, after, page.MaxItems)
		for i := range webhooks {
			w := &webhooks[i]
			s.roster.merge(w.ID, w.SpaceID, w.interest())
			after = w.ID
		}
		if err != nil || len(webhooks) < page.MaxItems {
			wake.Up(s.work)
			return err
		}
	}
}

func (s *Service) Lost(ctx context.Context) error { return s.Load(ctx) }

func (s *Service) Changed(changes []change.Change) {
	for i := range changes {
		if c := &changes[i]; c.Kind.Subject() == "webhook" {
			var news interest
			if err := json.Unmarshal([]byte(c.State), &news); err != nil {
				s.Log.Error("cannot read the change of a webhook", "webhook", c.ID, "error", err)
				continue
			}
			s.roster.merge(c.ID, c.SpaceID, news)
			wake.Up(s.work)
		}
	}
	if s.parcelled.Swap(false) {
		wake.Up(s.work)
	}
}
