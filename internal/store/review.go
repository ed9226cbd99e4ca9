package store

import (
	"context"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/review"
)

type reviewLedger struct{ id, lastVerdict int64 }

var reviewItemRows = newTable("review_items", "link_id", "space_id account_id is_open opened_at ask_at details",
	func(i *review.Item) one[int64] { return key1(i.LinkID) },
	func(i *review.Item, f []any) []any {
		return append(f, &i.LinkID, &i.SpaceID, &i.Creator, &i.Open, (*micros)(&i.OpenedAt), (*micros)(&i.AskAt), asJSON(&i.Details))
	})

var reviewLedgerRows = newTable("review_ledger", "id", "last_verdict",
	func(l *reviewLedger) one[int64] { return key1(l.id) },
	func(l *reviewLedger, f []any) []any { return append(f, &l.id, &l.lastVerdict) })

var verdictRows = newTable("review_verdicts", "id", "link_id space_id account_id actor created_at undone_by undone_at kind note earlier",
	func(v *review.Verdict) one[int64] { return key1(v.ID) },
	func(v *review.Verdict, f []any) []any {
		return append(f, &v.ID, &v.LinkID, &v.SpaceID, &v.AccountID, &v.Actor, (*micros)(&v.CreatedAt), &v.UndoneBy, (*micros)(&v.UndoneAt),
			(*string)(&v.Kind), &v.Note, asJSON(&v.Before))
	})

var accountBanRows = newTable("account_bans", "account_id", "turns",
	func(b *account.Ban) one[int64] { return key1(b.AccountID) },
	func(b *account.Ban, f []any) []any { return append(f, &b.AccountID, &b.Turns) })

func (s *Store) WriteReview(ctx context.Context, apply func(review.Tx) error) error {
	return s.write(ctx, nil, func(tx *Tx) error { return apply(tx) })
}

func (tx *Tx) QueueForReview(l *link.Link, cause link.Cause, actor int64) {
	review.Queue(tx, l, cause, actor)
}

func (tx *Tx) IsInReviewQueue(linkID int64) bool {
	item, _ := tx.ReviewItem(linkID)
	return item.Open
}

func (tx *Tx) ReviewItem(linkID int64) (review.Item, bool) {
	return reviewItemRows.in(tx).get(key1(linkID))
}
func (tx *Tx) AddReviewItem(i review.Item) { reviewItemRows.in(tx).add(i) }
func (tx *Tx) PutReviewItem(i review.Item) { reviewItemRows.in(tx).put(i) }

func (tx *Tx) Verdict(id int64) (review.Verdict, bool) { return verdictRows.in(tx).get(key1(id)) }
func (tx *Tx) PutVerdict(v review.Verdict)             { verdictRows.in(tx).put(v) }

func (tx *Tx) NextVerdictID() int64 {
	ledger, _ := reviewLedgerRows.in(tx).get(key1[int64](onlyLedger))
	reviewLedgerRows.in(tx).put(reviewLedger{onlyLedger, ledger.lastVerdict + 1})
	return ledger.lastVerdict + 1
}

func (tx *Tx) AccountBan(accountID int64) account.Ban {
	ban, _ := accountBanRows.in(tx).get(key1(accountID))
	ban.AccountID = accountID
	return ban
}

func (tx *Tx) PutAccountBan(b account.Ban) { accountBanRows.in(tx).put(b) }

// AccountBans returns every account that has ever been banned.
func (s *Store) AccountBans(ctx context.Context) (bans []account.Ban, err error) {
	for after := int64(0); ; after = bans[len(bans)-1].AccountID {
		next, err := selectRows(ctx, s.engine, accountBanRows, "WHERE account_id > ? ORDER BY account_id LIMIT ?", after, rowsPerRead)
		if bans = append(bans, next...); err != nil || len(next) < rowsPerRead {
			return bans, err
		}
	}
}

func (s *Store) LinksByID(ctx context.Context, ids []int64) (map[int64]link.Link, error) {
	links := make(map[int64]link.Link, len(ids))
	return links, readRows(ctx, s.engine, linkRows, keysOf(ids), func(l *link.Link) { links[l.ID] = *l })
}

func (s *Store) ReviewItem(ctx context.Context, linkID int64) (review.Item, bool, error) {
	return readRow(ctx, s.engine, reviewItemRows, key1(linkID))
}

func within(scope review.Scope) (q selection) {
	for i, id := range []int64{scope.LinkID, scope.SpaceID, scope.AccountID} {
		if id != 0 {
			q.where([]string{"link_id", "space_id", "account_id"}[i]+" = ?", id)
		}
	}
	return q
}

func (s *Store) ReviewItems(ctx context.Context, scope review.Scope, onlyOpen bool, after review.Position, limit int) ([]review.Item, error) {
	q := within(scope)
	if onlyOpen {
		q.where("is_open = 1")
	}
	q.where("opened_at >= ? AND (opened_at > ? OR link_id > ?)", after.OpenedAt, after.OpenedAt, after.LinkID)
	return selectRows(ctx, s.engine, reviewItemRows, "WHERE "+strings.Join(q.terms, " AND ")+" ORDER BY opened_at, link_id LIMIT ?",
		append(q.args, limit)...)
}

func (s *Store) DueReviewItems(ctx context.Context, now time.Time, limit int) ([]review.Item, error) {
	return selectRows(ctx, s.engine, reviewItemRows, "WHERE ask_at > 0 AND ask_at <= ? ORDER BY ask_at LIMIT ?", toMicros(now), limit)
}

func (s *Store) Verdicts(ctx context.Context, scope review.Scope, below int64, limit int) ([]review.Verdict, error) {
	q := within(scope)
	q.where("id < ?", below)
	return selectRows(ctx, s.engine, verdictRows, "WHERE "+strings.Join(q.terms, " AND ")+" ORDER BY id DESC LIMIT ?", append(q.args, limit)...)
}
