package webhook

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/stamp"
)

// Few events move in one write, so that requests do not wait behind it.
const parcelsAtOnce, eventsAtOnce = 64, 256

// Event is a change that some webhooks want. It is stored as JSON.
type Event struct {
	Kind      change.Kind `json:"kind"`
	Clock     int64       `json:"clock"`
	ID        int64       `json:"id,omitzero"`
	SpaceID   int64       `json:"space,omitzero"`
	Actor     int64       `json:"actor,omitzero"`
	AccountID int64       `json:"account,omitzero"`
	Name      string      `json:"name,omitempty"`
	Fields    []string    `json:"fields,omitempty"`
	Webhooks  []int64     `json:"webhooks"`
}

// Select picks the events for the outbox from changes that are about to commit.
func (s *Service) Select(changes []change.Change) (events []Event) {
	if s.roster.isEmpty() {
		return nil
	}
	for i := range changes {
		c := &changes[i]
		if ids := s.roster.wanting(nil, c.Kind, c.SpaceID); len(ids) > 0 && !c.Merged {
			events = append(events, Event{
				Kind: c.Kind, Clock: c.Clock, ID: c.ID, SpaceID: c.SpaceID, Actor: c.Actor, AccountID: c.AccountID,
				Name: c.PublicName(), Fields: c.Fields, Webhooks: ids,
			})
			s.parcelled.Store(true)
		}
	}
	return events
}

// mail is a message on its way into queues.
type mail struct {
	Message
	webhooks []int64
	// count is the number of events or clicks that it stands for.
	count int64
}

// unpack moves the oldest events from the outbox to the queues, and reports whether there were any.
func (s *Service) unpack(ctx context.Context) (bool, error) {
	parcels, err := s.Store.Parcels(ctx, parcelsAtOnce)
	if err != nil || len(parcels) == 0 {
		return false, err
	}
	var linkIDs []int64
	taken := 0
	for events := 0; taken < len(parcels) && events < eventsAtOnce; taken++ {
		for _, e := range parcels[taken].Events {
			if events++; e.isAboutLink() {
				linkIDs = append(linkIDs, e.ID)
			}
		}
	}
	links, err := s.links(ctx, linkIDs)
	if err != nil {
		return false, err
	}
	mails := make([][]mail, taken)
	for i := range mails {
		for _, e := range parcels[i].Events {
			data := changeData{ID: e.ID, Space: e.SpaceID, Actor: e.Actor, Account: e.AccountID, Name: e.Name, Fields: e.Fields}
			if e.isAboutLink() {
				data.setLink(links[e.ID])
			} else if e.Kind.Subject() == "conflict" {
				if data.Conflict, err = s.conflict(ctx, e.ID); err != nil {
					return false, err
				}
			}
			m, err := newMessage(e.Kind, time.UnixMicro(e.Clock), data)
			if err != nil {
				return false, err
			}
			mails[i] = append(mails[i], mail{Message: m, webhooks: e.Webhooks, count: 1})
		}
	}
	return true, s.Store.WriteWebhooks(ctx, func(tx Tx) error {
		var ours []mail
		for i := range mails {
			if tx.TakeParcel(&parcels[i]) {
				ours = append(ours, mails[i]...)
			}
		}
		return s.post(tx, ours)
	})
}

// post adds messages to the queues of their webhooks. One without a payload only counts as dropped.
func (s *Service) post(tx Tx, mails []mail) error {
	byWebhook := map[int64][]*mail{}
	for i := range mails {
		for _, id := range mails[i].webhooks {
			byWebhook[id] = append(byWebhook[id], &mails[i])
		}
	}
	reclaims := func(m *mail) bool { return m.Type == string(change.SpaceReclaimed) }
	now := stamp.Now()
	for _, id := range slices.Sorted(maps.Keys(byWebhook)) {
		switch w, found := tx.Webhook(id); {
		case !found || w.Status == Deleted:
		case w.SpaceID != 0 && slices.ContainsFunc(byWebhook[id], reclaims):
			if err := w.delete(tx, 0); err != nil {
				return err
			}
		case w.Status != Disabled && !s.Barred(w.SpaceID):
			for _, m := range byWebhook[id] {
				if m.Payload == "" {
					w.Queue.Dropped += m.count
				} else if _, room := w.enqueue(tx, m.Message, now); !room {
					w.Queue.Dropped += m.count
				}
			}
			tx.PutWebhook(w)
		}
	}
	return nil
}
