package store

import (
	"context"

	"github.com/jaunt/jaunt/internal/review"
)

// EraseSpaceReview deletes the items and reports of a space's links, and the verdicts on it and on them. It lifts no
// ban, and may be repeated.
func (s *Store) EraseSpaceReview(ctx context.Context, spaceID int64) error {
	return s.sweepReview(ctx, "space_id", spaceID,
		func(tx *Tx, i review.Item) { reviewItemRows.in(tx).remove(key1(i.LinkID)) },
		func(tx *Tx, v review.Verdict) { verdictRows.in(tx).remove(key1(v.ID)) })
}

// EraseAccountReview deletes all notes about an account and the links that it made. Those links may live on in others'
// spaces, so they keep their place in the queue, and a ban can still be undone. It may be repeated.
func (s *Store) EraseAccountReview(ctx context.Context, accountID int64) error {
	return s.sweepReview(ctx, "account_id", accountID,
		func(tx *Tx, i review.Item) { tx.PutReviewItem(i.WithoutNotes()) },
		func(tx *Tx, v review.Verdict) {
			v.Note = ""
			tx.PutVerdict(v)
		})
}

func (s *Store) sweepReview(ctx context.Context, column string, id int64, item func(*Tx, review.Item), verdict func(*Tx, review.Verdict)) error {
	if id == 0 {
		// In these columns 0 stands for none.
		return nil
	}
	if err := sweepReviewRows(ctx, s, reviewItemRows, column, id, item); err != nil {
		return err
	}
	return sweepReviewRows(ctx, s, verdictRows, column, id, verdict)
}

// sweepReviewRows hands each row with the ID in the column to a write, a few at a time.
func sweepReviewRows[R any](ctx context.Context, s *Store, t *table[one[int64], R], column string, id int64, visit func(*Tx, R)) error {
	key := t.keyColumns[0]
	for after := int64(0); ; {
		keys, err := s.numbers(ctx, "SELECT "+key+" FROM "+t.name+" WHERE "+column+" = ? AND "+key+" > ? ORDER BY "+key+" LIMIT ?", id, after, trimBatch)
		if err != nil || len(keys) == 0 {
			return err
		}
		err = s.write(ctx, func(tx *Tx) {
			for _, k := range keys {
				t.in(tx).want(key1(k))
			}
		}, func(tx *Tx) error {
			for _, k := range keys {
				if row, found := t.in(tx).get(key1(k)); found {
					visit(tx, row)
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		after = keys[len(keys)-1]
	}
}
