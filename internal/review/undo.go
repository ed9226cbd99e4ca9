package review

import (
	"context"
	"fmt"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/space"
	"github.com/jaunt/jaunt/internal/stamp"
)

// Undo takes a verdict back, and keeps its record. A link's verdicts are undone latest first.
func (s *Service) Undo(ctx context.Context, caller access.Caller, id int64) (v Verdict, err error) {
	if err := caller.RequireAdmin("undo verdicts"); err != nil {
		return v, err
	}
	err = s.Store.WriteReview(ctx, func(tx Tx) (err error) {
		var found bool
		if v, found = tx.Verdict(id); !found {
			return fault.New(fault.NotFound, "verdict_not_found", fmt.Sprintf("there is no verdict %d", id))
		}
		if !v.UndoneAt.IsZero() {
			return nil
		}
		v.UndoneAt, v.UndoneBy = stamp.Now(), caller.AccountID
		switch {
		case v.Kind.OnLink():
			err = undoOnLink(tx, &v)
		// A ban that has been lifted by other means, and perhaps given again, is no longer this verdict's.
		case v.Kind == BanSpace && tx.Standing(v.SpaceID).BanTurns == v.Before.Turn:
			_, err = space.SetBanned(tx, v.SpaceID, false, v.UndoneBy)
		case v.Kind == BanAccount && tx.AccountBan(v.AccountID).Turns == v.Before.Turn:
			turnAccountBan(tx, v.AccountID, v.UndoneBy)
		}
		tx.PutVerdict(v)
		tx.Record(v.change(change.ReviewUndone, v.UndoneBy))
		return err
	})
	return v, err
}

func undoOnLink(tx Tx, v *Verdict) error {
	l, found := tx.Link(v.LinkID)
	if !found {
		return errNoLink(v.LinkID)
	}
	item := itemOf(tx, &l)
	if item.Details.VerdictID != v.ID {
		return fault.New(fault.Conflict, "verdict_superseded",
			fmt.Sprintf("the link has the later verdict %d; undo that first, or give a new one", item.Details.VerdictID))
	}
	// A hold that an edit has brought since then stays.
	link.PutVerdict(tx, &l, v.Before.Flags|l.Flags&link.Held, v.UndoneBy)
	item.Details.VerdictID = v.Before.VerdictID

	wasOpen := item.Open
	if !wasOpen {
		item.Details.Causes = nil
	}
	item.addCauses(v.Before.Causes...)
	if l.Flags.Has(link.Judged|link.Held) && l.ReachDigest() != v.Before.Reach {
		item.addCauses(link.CauseEdited)
	}
	if l.Flags.Has(link.Held) && len(item.Details.Causes) == 0 {
		item.addCauses(link.CauseHeld)
	}
	// The outside service is not asked, since it would only repeat what a person has just taken back.
	if item.Open = len(item.Details.Causes) > 0; l.Flags.Has(link.Banned) {
		item.close()
	}
	if item.Open && !wasOpen {
		tx.Record(change.Change{Kind: change.ReviewQueued, ID: l.ID, Actor: v.UndoneBy, Names: []string{string(item.Details.Causes[0])}})
	}
	tx.PutReviewItem(item)
	return nil
}
