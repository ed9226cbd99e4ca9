package store

import (
	"context"
	"time"

	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/webhook"
)

// webhookRow repeats when the webhook is due, in a column that a query can select by.
type webhookRow struct {
	webhook.Webhook
	dueAt time.Time
}

type webhookCount struct{ spaceID, count int64 }

var webhookRows = newTable("webhooks", "id", "space_id due_at created_at updated_at settings queue",
	func(w *webhookRow) one[int64] { return key1(w.ID) },
	func(w *webhookRow, f []any) []any {
		return append(f, &w.ID, &w.SpaceID, (*micros)(&w.dueAt), (*micros)(&w.CreatedAt), (*micros)(&w.UpdatedAt),
			asJSON(&w.Settings), asJSON(&w.Queue))
	})

var webhookCountRows = newTable("webhook_counts", "space_id", "webhooks",
	func(c *webhookCount) one[int64] { return key1(c.spaceID) },
	func(c *webhookCount, f []any) []any { return append(f, &c.spaceID, &c.count) })

var parcelRows = newTable("webhook_outbox", "clock lane", "events",
	func(p *webhook.Parcel) two[int64, int64] { return key2(p.Clock, p.Lane) },
	func(p *webhook.Parcel, f []any) []any { return append(f, &p.Clock, &p.Lane, asJSON(&p.Events)) })

var deliveryRows = newTable("webhook_deliveries", "webhook_id number", "created_at due_at state message_id type attempts payload",
	func(d *webhook.Delivery) two[int64, int64] { return key2(d.WebhookID, d.Number) },
	func(d *webhook.Delivery, f []any) []any {
		return append(f, &d.WebhookID, &d.Number, (*micros)(&d.CreatedAt), (*micros)(&d.DueAt), (*string)(&d.State),
			&d.Message.ID, &d.Message.Type, asJSON(&d.Attempts), &d.Message.Payload)
	})

// eventPicker runs inside a commit, so it must be quick.
type eventPicker = func([]change.Change) []webhook.Event

// FillOutbox has every later commit of this process store, in its own transaction, the events that pick returns.
func (s *Store) FillOutbox(pick eventPicker) { s.feed.pickEvents.Store(&pick) }

func (f *feed) fillOutbox(tx *Tx, rows []*changeRow) {
	pick := f.pickEvents.Load()
	if pick == nil {
		return
	}
	for _, row := range rows {
		if events := (*pick)(row.changes); len(events) > 0 {
			parcelRows.insert(tx, []*webhook.Parcel{{Clock: row.lastClock, Lane: row.lane, Events: events}}, "")
		}
	}
}

func (s *Store) WriteWebhooks(ctx context.Context, apply func(webhook.Tx) error) error {
	return s.write(ctx, nil, func(tx *Tx) error { return apply(tx) })
}

func (tx *Tx) Webhook(id int64) (webhook.Webhook, bool) {
	row, found := webhookRows.in(tx).get(key1(id))
	return row.Webhook, found
}

func (tx *Tx) PutWebhook(w webhook.Webhook) { webhookRows.in(tx).put(webhookRow{w, w.DueAt()}) }
func (tx *Tx) RemoveWebhook(id int64)       { webhookRows.in(tx).remove(key1(id)) }

func (tx *Tx) WebhookCount(spaceID int64) int64 {
	row, _ := webhookCountRows.in(tx).get(key1(spaceID))
	return row.count
}

func (tx *Tx) PutWebhookCount(spaceID, count int64) {
	webhookCountRows.in(tx).put(webhookCount{spaceID, count})
}

func (tx *Tx) TakeParcel(p *webhook.Parcel) bool {
	_, found := parcelRows.in(tx).get(parcelRows.key(p))
	if found {
		parcelRows.in(tx).remove(parcelRows.key(p))
	}
	return found
}

func (tx *Tx) Delivery(webhookID, number int64) (webhook.Delivery, bool) {
	return deliveryRows.in(tx).get(key2(webhookID, number))
}

func (tx *Tx) AddDelivery(d webhook.Delivery) { deliveryRows.in(tx).add(d) }

func (tx *Tx) ReplaceDeliveries(deliveries []webhook.Delivery) {
	rows := deliveryRows.in(tx)
	for _, d := range deliveries {
		rows.set(rows.slot(rows.key(&d)), &d, true)
	}
}

func (tx *Tx) RemoveDelivery(webhookID, number int64) {
	deliveryRows.in(tx).remove(key2(webhookID, number))
}

func (s *Store) Webhook(ctx context.Context, id int64) (webhook.Webhook, bool, error) {
	row, found, err := readRow(ctx, s.engine, webhookRows, key1(id))
	return row.Webhook, found, err
}

func (s *Store) WebhooksAfter(ctx context.Context, spaceID, after int64, limit int) (webhooks []webhook.Webhook, err error) {
	var rows []webhookRow
	if spaceID == 0 {
		rows, err = selectRows(ctx, s.engine, webhookRows, "WHERE id > ? ORDER BY id LIMIT ?", after, limit)
	} else {
		rows, err = selectRows(ctx, s.engine, webhookRows, "WHERE space_id = ? AND id > ? ORDER BY id LIMIT ?", spaceID, after, limit)
	}
	for i := range rows {
		webhooks = append(webhooks, rows[i].Webhook)
	}
	return webhooks, err
}

func (s *Store) DueWebhooks(ctx context.Context, by time.Time) ([]int64, error) {
	return s.numbers(ctx, "SELECT id FROM webhooks WHERE due_at > 0 AND due_at <= ? ORDER BY due_at", toMicros(by))
}

func (s *Store) Parcels(ctx context.Context, limit int) ([]webhook.Parcel, error) {
	return selectRows(ctx, s.engine, parcelRows, "ORDER BY clock, lane LIMIT ?", limit)
}

func (s *Store) Deliveries(ctx context.Context, webhookID int64, state webhook.State, below int64, limit int) ([]webhook.Delivery, error) {
	const rest = "webhook_id = ? AND number < ? ORDER BY number DESC LIMIT ?"
	if state == "" {
		return selectRows(ctx, s.engine, deliveryRows, "WHERE "+rest, webhookID, below, limit)
	}
	return selectRows(ctx, s.engine, deliveryRows, "WHERE state = ? AND "+rest, string(state), webhookID, below, limit)
}

func (s *Store) PendingDeliveries(ctx context.Context, webhookID int64, limit int) ([]webhook.Delivery, error) {
	return selectRows(ctx, s.engine, deliveryRows, "WHERE webhook_id = ? AND due_at > 0 ORDER BY due_at, number LIMIT ?", webhookID, limit)
}

func (s *Store) FinishedDeliveries(ctx context.Context, webhookID int64, state webhook.State, skip, limit int) ([]int64, error) {
	return s.numbers(ctx, "SELECT number FROM webhook_deliveries WHERE webhook_id = ? AND due_at = 0 AND state = ? ORDER BY number DESC LIMIT ? OFFSET ?",
		webhookID, string(state), limit, skip)
}
