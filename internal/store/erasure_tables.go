package store

import (
	"context"

	"github.com/jaunt/jaunt/internal/erasure"
	"github.com/jaunt/jaunt/internal/link"
)

// sweep erases what one table holds of a deleted account or space, in small writes. It must be safe to repeat.
type sweep func(ctx context.Context, s *Store, id int64) error

// sweeps and removeBesideLink name the tables that a deletion clears. A new table with anything of an account, a space
// or a link in it belongs in one of them. A space's webhooks end with its reclaiming, and package erasure sees to
// links, domains, memberships and identities.
var sweeps = map[erasure.Kind][]sweep{
	erasure.OfAccount: {
		deleting(keyRows, "account_id = ?"),
		deleting(sessionRows, "account_id = ?"),
		deleting(ticketRows, "account_id = ?"),
		deleting(ticketRows, "creator = ?"),
		deleting(shareRows, "creator = ?"),
		deleting(yourlsTokenRows, "account_id = ?"),
		deleting(credentialRows, "account_id = ?", freeEmail),
		deleting(bareImportRows, "account_id = ?"),
		deleting(conflictRows, "account_id = ?"),
		func(ctx context.Context, s *Store, id int64) error { return s.EraseAccountReview(ctx, id) },
	},
	erasure.OfSpace: {
		deleting(keyRows, "space_id = ? AND kind = 'space'"),
		deleting(shareRows, "space_id = ?"),
		deleting(yourlsTokenRows, "space_id = ?"),
		deleting(jobRows, "space_id = ?", func(tx *Tx, j *link.Job) { voidReceipt(tx, j.Task.Receipt) }),
		deleting(ticketRows, "space_id = ?"),
		func(ctx context.Context, s *Store, id int64) error { return s.EraseSpaceReview(ctx, id) },
		deleting(profileRows, "space_id = ?"),
		deleting(avatarRows, "space_id = ?"),
		deleting(conflictRows, "space_id = ?"),
		clearMisses,
		redactAuditLog,
	},
}

func removeBesideLink(tx *Tx, linkID int64) {
	limitRows.in(tx).remove(key1(linkID))
	countRows.in(tx).remove(key1(linkID))
	importedRows.in(tx).remove(key1(linkID))
	rankRows.in(tx).remove(key1(linkID))
	lookupRows.in(tx).remove(key1(linkID))
	failureRows.in(tx).remove(key1(linkID))
}

func (s *Store) EraseRows(ctx context.Context, of erasure.Subject) error {
	for _, erase := range sweeps[of.Kind] {
		if err := erase(ctx, s, of.ID); err != nil {
			return err
		}
	}
	return nil
}

// deleting deletes the rows that meet a condition, whose one argument is the ID. Each of also is called for each row.
func deleting[K rowKey[K], R any](t *table[K, R], condition string, also ...func(*Tx, *R)) sweep {
	return func(ctx context.Context, s *Store, id int64) error {
		for {
			rows, err := selectRows(ctx, s.engine, t, "WHERE "+condition+" LIMIT ?", id, erasure.Batch)
			if err != nil || len(rows) == 0 {
				return err
			}
			err = s.write(ctx, nil, func(tx *Tx) error {
				for i := range rows {
					t.in(tx).remove(t.key(&rows[i]))
					for _, erase := range also {
						erase(tx, &rows[i])
					}
				}
				return nil
			})
			if err != nil {
				return err
			}
		}
	}
}
