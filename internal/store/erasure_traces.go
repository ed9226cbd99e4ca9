package store

import (
	"context"
	"database/sql/driver"
	"errors"
	"slices"
	"time"

	"github.com/jaunt/jaunt/internal/erasure"
	"github.com/jaunt/jaunt/internal/webhook"
)

func (s *Store) EraseTraces(ctx context.Context, of erasure.Subjects) (whole bool, err error) {
	if err := s.redactFeed(ctx, of); err != nil {
		return false, err
	}
	ids, err := s.numbers(ctx, "SELECT id FROM webhooks WHERE space_id = 0")
	whole = true
	for i := 0; i < len(ids) && err == nil; i++ {
		if err = s.redactDeliveries(ctx, ids[i], of); errors.Is(err, errBeingSent) {
			whole, err = false, nil
		}
	}
	if err != nil || s.shared {
		return whole, err
	}
	return whole, s.emptyLog(ctx)
}

// redactFeed also voids the receipts that the changes name.
func (s *Store) redactFeed(ctx context.Context, of erasure.Subjects) error {
	place := func(r *changeRow) (int64, int64) { return r.lane, r.lastNumber }
	return inBatches(ctx, s, changeRows, "last_number > ?", 0, "lane", "last_number", place, func(rows []changeRow) error {
		var receipts []string
		var keys []two[int64, int64]
		for _, r := range rows {
			for i := range r.changes {
				if c := &r.changes[i]; c.Receipt != "" && of.Concern(c) {
					receipts = append(receipts, c.Receipt)
				}
			}
			if redactRow(&r, of) {
				keys = append(keys, changeRows.key(&r))
			}
		}
		if len(keys) == 0 {
			return nil
		}
		return s.write(ctx, nil, func(tx *Tx) error {
			// Another node may have redacted other changes of a row, so each is read again under its lock.
			for _, key := range keys {
				if r, found := changeRows.in(tx).get(key); found && redactRow(&r, of) {
					changeRows.in(tx).put(r)
				}
			}
			for _, id := range receipts {
				voidReceipt(tx, id)
			}
			return nil
		})
	})
}

func redactRow(r *changeRow, of erasure.Subjects) (changed bool) {
	r.changes = slices.Clone(r.changes)
	for i := range r.changes {
		if c := &r.changes[i]; of.Concern(c) && erasure.Redact(c) {
			changed = true
		}
	}
	return changed
}

// errBeingSent says that a worker holds a delivery, and would write it back as it was.
var errBeingSent = errors.New("a delivery is being sent")

func (s *Store) redactDeliveries(ctx context.Context, webhookID int64, of erasure.Subjects) error {
	place := func(d *webhook.Delivery) (int64, int64) { return d.WebhookID, d.Number }
	return inBatches(ctx, s, deliveryRows, "webhook_id = ?", webhookID, "webhook_id", "number", place, func(seen []webhook.Delivery) error {
		var numbers []int64
		for _, d := range seen {
			if held, err := d.Message.Redact(of.HasSpace); err != nil {
				return err
			} else if held {
				numbers = append(numbers, d.Number)
			}
		}
		if len(numbers) == 0 {
			return nil
		}
		return s.write(ctx, nil, func(tx *Tx) error { return redactLocked(tx, webhookID, numbers, of) })
	})
}

func redactLocked(tx *Tx, webhookID int64, numbers []int64, of erasure.Subjects) error {
	w, exists := tx.Webhook(webhookID)
	for _, number := range numbers {
		d, found := tx.Delivery(webhookID, number)
		if !found || !exists {
			continue
		}
		before := len(d.Message.Payload)
		if _, err := d.Message.Redact(of.HasSpace); err != nil {
			return err
		}
		if d.State == webhook.Pending {
			if w.Queue.HeldUntil.After(time.Now()) {
				return errBeingSent
			}
			w.Queue.PendingBytes -= int64(before - len(d.Message.Payload))
			tx.PutWebhook(w)
		}
		deliveryRows.in(tx).put(d)
	}
	return nil
}

// emptyLog cuts SQLite's write-ahead log, which holds old copies of pages. It gives way to a long read, since writes
// would have to wait for that too.
func (s *Store) emptyLog(ctx context.Context) error {
	conn, err := s.writes.Conn(ctx)
	if err != nil {
		return s.explain(err)
	}
	// Reporting the connection as bad keeps its short timeout out of the pool.
	defer func() { _ = conn.Raw(func(any) error { return driver.ErrBadConn }) }()
	_, err = conn.ExecContext(ctx, "PRAGMA busy_timeout = 200; PRAGMA wal_checkpoint(PASSIVE); PRAGMA wal_checkpoint(TRUNCATE)")
	return s.explain(err)
}
