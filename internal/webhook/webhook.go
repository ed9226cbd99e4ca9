// Package webhook tells other programs of changes and clicks, as Standard Webhooks specifies. A commit leaves its
// events in an outbox, from where they move to each webhook's queue, which one worker at a time sends.
package webhook

import (
	"context"
	"time"

	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/sequence"
)

// maxQueuedBytes bounds the payloads that wait for one webhook.
const maxQueuedBytes = 32 << 20

// Status is stored, so its texts never change.
type Status string

const (
	Active Status = "active"
	// A Paused webhook gathers events, and sends none. A Disabled one gathers none either.
	Paused   Status = "paused"
	Disabled Status = "disabled"
	// A Deleted webhook is kept until its deliveries are gone.
	Deleted Status = "deleted"
)

type Webhook struct {
	// SpaceID is 0 for a webhook of the whole installation.
	ID, SpaceID int64
	Settings
	Queue                Queue
	CreatedAt, UpdatedAt time.Time
}

// Settings are stored as JSON.
type Settings struct {
	URL         string      `json:"url"`
	Description string      `json:"description,omitempty"`
	Events      Patterns    `json:"events"`
	Secret      []byte      `json:"secret"`
	OldSecrets  []OldSecret `json:"old_secrets,omitempty"`
	Status      Status      `json:"status"`
	// Creator is the account that made the webhook, or 0 if that was not recorded.
	Creator int64 `json:"creator,omitzero"`
	// Version counts the changes of the settings.
	Version int64 `json:"version"`
}

// Queue is how a webhook's deliveries stand. It is stored as JSON.
type Queue struct {
	// Last is the number of the latest delivery.
	Last         int64 `json:"last,omitzero"`
	Pending      int64 `json:"pending,omitzero"`
	PendingBytes int64 `json:"pending_bytes,omitzero"`
	// Dropped counts the events and clicks for which there was no room.
	Dropped int64 `json:"dropped,omitzero"`
	// Failures counts the attempts since the last success, of which the first was at FailingSince.
	Failures     int64     `json:"failures,omitzero"`
	FailingSince time.Time `json:"failing_since,omitzero"`
	// NextAt is when the first pending delivery is due.
	NextAt time.Time `json:"next_at,omitzero"`
	// RestUntil spares a receiver that fails, and HeldUntil is the end of a worker's lease.
	RestUntil time.Time `json:"rest_until,omitzero"`
	HeldUntil time.Time `json:"held_until,omitzero"`
}

// DueAt is when a worker should next take the webhook, or zero for never.
func (w *Webhook) DueAt() time.Time {
	switch {
	case w.Status == Deleted:
		return later(w.UpdatedAt, w.Queue.HeldUntil)
	case w.Status != Active || w.Queue.NextAt.IsZero():
		return time.Time{}
	}
	return later(w.Queue.NextAt, later(w.Queue.RestUntil, w.Queue.HeldUntil))
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// earlier takes the zero time for never.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

// enqueue reports whether there was room. The caller saves the webhook.
func (w *Webhook) enqueue(tx Tx, m Message, now time.Time) (Delivery, bool) {
	q := &w.Queue
	if q.PendingBytes+int64(len(m.Payload)) > maxQueuedBytes {
		return Delivery{}, false
	}
	q.Last++
	q.Pending++
	q.PendingBytes += int64(len(m.Payload))
	q.NextAt = earlier(q.NextAt, now)
	d := Delivery{WebhookID: w.ID, Number: q.Last, Message: m, State: Pending, CreatedAt: now, DueAt: now}
	tx.AddDelivery(d)
	return d, true
}

// Message is the same in every attempt and every replay.
type Message struct{ ID, Type, Payload string }

// State is stored, so its texts never change.
type State string

const (
	Pending   State = "pending"
	Delivered State = "delivered"
	Failed    State = "failed"
)

type Delivery struct {
	WebhookID, Number int64
	Message           Message
	State             State
	Attempts          []Attempt
	// DueAt is zero unless the delivery is pending.
	CreatedAt, DueAt time.Time
}

// Attempt is stored as JSON. It has a Status if the receiver answered, and otherwise an Error.
type Attempt struct {
	At           time.Time `json:"at"`
	Milliseconds int64     `json:"ms"`
	Status       int       `json:"status,omitzero"`
	Error        string    `json:"error,omitempty"`
}

// Parcel holds events of one commit, in the outbox.
type Parcel struct {
	Clock, Lane int64
	Events      []Event
}

type Store interface {
	// WriteWebhooks runs apply in a durable transaction, perhaps more than once.
	WriteWebhooks(ctx context.Context, apply func(Tx) error) error
	Webhook(ctx context.Context, id int64) (Webhook, bool, error)
	// WebhooksAfter lists those of a space, or with 0 all.
	WebhooksAfter(ctx context.Context, spaceID, after int64, limit int) ([]Webhook, error)
	// DueWebhooks returns those that are due by a time, the longest due first.
	DueWebhooks(ctx context.Context, by time.Time) ([]int64, error)
	// Parcels returns the oldest in the outbox.
	Parcels(ctx context.Context, limit int) ([]Parcel, error)
	// Deliveries returns those with lower numbers, newest first. An empty state means any.
	Deliveries(ctx context.Context, webhookID int64, state State, below int64, limit int) ([]Delivery, error)
	// PendingDeliveries come in the order in which they are due.
	PendingDeliveries(ctx context.Context, webhookID int64, limit int) ([]Delivery, error)
	// FinishedDeliveries returns their numbers, newest first, after skipping some.
	FinishedDeliveries(ctx context.Context, webhookID int64, state State, skip, limit int) ([]int64, error)
	ClickedLinks(ctx context.Context, ids []int64, found func(*link.Link)) error
}

// Tx changes a webhook's deliveries only after reading the webhook, which locks it.
type Tx interface {
	sequence.Tx
	Webhook(id int64) (Webhook, bool)
	PutWebhook(Webhook)
	RemoveWebhook(id int64)
	WebhookCount(spaceID int64) int64
	PutWebhookCount(spaceID, count int64)
	// TakeParcel removes a parcel, unless another node has.
	TakeParcel(*Parcel) bool
	Delivery(webhookID, number int64) (Delivery, bool)
	AddDelivery(Delivery)
	// ReplaceDeliveries is for deliveries that are stored.
	ReplaceDeliveries([]Delivery)
	RemoveDelivery(webhookID, number int64)
}
