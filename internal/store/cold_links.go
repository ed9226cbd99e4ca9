package store

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/housekeeping"
	"github.com/jaunt/jaunt/internal/link"
)

type coldRound struct {
	id int64
	housekeeping.Round
}

var coldRoundRows = newTable("cold_rounds", "id", "started_at after_id finished",
	func(r *coldRound) one[int64] { return key1(r.id) },
	func(r *coldRound, f []any) []any {
		return append(f, &r.id, (*micros)(&r.StartedAt), &r.AfterID, &r.Finished)
	})

func (s *Store) ColdRound(ctx context.Context) (housekeeping.Round, error) {
	row, _, err := readRow(ctx, s.engine, coldRoundRows, key1[int64](onlyRound))
	return row.Round, err
}

func (s *Store) HotLinksAfter(ctx context.Context, id int64, limit int) ([]link.Link, error) {
	links, err := selectRows(ctx, s.engine, linkRows, "WHERE id > ? ORDER BY id LIMIT ?", id, limit)
	if isUnreadable(err) {
		// Columns are scanned in order, so the row that failed has its ID.
		return nil, fmt.Errorf("the row of link %d is damaged, and jaunt check lists all such: %w", links[len(links)-1].ID, err)
	}
	return links, err
}

// MoveToCold records no change, since no reader can tell the difference.
func (s *Store) MoveToCold(ctx context.Context, ids []int64, due func(*link.Link, time.Time) bool, reached housekeeping.Round) (moved int, err error) {
	err = s.write(ctx, func(tx *Tx) {
		for _, id := range ids {
			tx.WantLink(id)
		}
	}, func(tx *Tx) error {
		// Counts are written past their overlay, so it must not read them.
		lastClicks := map[int64]time.Time{}
		tx.err = countRows.fetch(context.Background(), tx.engine, tx.sql, keysOf(ids), "", func(c *click.Count) { lastClicks[c.LinkID] = c.LastAt })
		moved = 0
		for _, id := range ids {
			if s := linkRows.in(tx).load(key1(id)); s.record != nil && !s.toCold && due(s.record, lastClicks[id]) {
				linkRows.in(tx).move(s.key, true)
				moved++
			}
		}
		coldRoundRows.in(tx).put(coldRound{onlyRound, reached})
		return nil
	})
	return moved, err
}

// bringBack is for a write beside a link that needs it in the hot table. A write to the link itself does this unasked.
func (tx *Tx) bringBack(linkID int64) { linkRows.in(tx).move(key1(linkID), false) }

// bringBackClicked leaves the links that have expired, which would only be moved again.
func (tx *Tx) bringBackClicked(linkIDs []int64) {
	if len(linkIDs) == 0 || tx.err != nil {
		return
	}
	// This takes no lock, for which every node's counts would wait.
	some := false
	if tx.err = tx.engine.each(context.Background(), tx.sql, "SELECT 1 FROM cold_links LIMIT 1", nil, func(*sql.Rows) error {
		some = true
		return nil
	}); !some || tx.err != nil {
		return
	}
	var live []int64
	tx.err = byKeys([]string{"id"}, keysOf(linkIDs), func(condition string, args []any) error {
		query := "SELECT id FROM cold_links" + condition + " AND (expires_at = 0 OR expires_at > ?)"
		return tx.engine.each(context.Background(), tx.sql, query, append(args, toMicros(time.Now())), func(rows *sql.Rows) error {
			live = append(live, 0)
			return rows.Scan(&live[len(live)-1])
		})
	})
	for _, id := range live {
		tx.WantLink(id)
	}
	for _, id := range live {
		tx.bringBack(id)
	}
}

// NewestLinkID is 0 if there are no links.
func (s *Store) NewestLinkID(ctx context.Context) (newest int64, err error) {
	for _, table := range linkTables {
		ids, err := s.numbers(ctx, "SELECT id FROM "+table+" ORDER BY id DESC LIMIT 1")
		if err != nil {
			return 0, err
		}
		if len(ids) > 0 {
			newest = max(newest, ids[0])
		}
	}
	return newest, nil
}
