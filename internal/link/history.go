package link

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/page"
	"github.com/jaunt/jaunt/internal/receipt"
)

// keptRevisions are the latest that stay. So does the first.
const keptRevisions = 100

// Revision is a link as one edit left it.
type Revision struct {
	LinkID, Number int64
	// Actor is the account that made the edit, or 0 if that is not known.
	Actor     int64
	CreatedAt time.Time
	Content   RevisionContent
}

// RevisionContent is stored as JSON.
type RevisionContent struct {
	// Changed names the fields that differ from the revision before.
	Changed []string `json:"changed,omitempty"`
	Deleted bool     `json:"deleted,omitzero"`
	Fields  Fields   `json:"fields"`
}

// Link returns a link that has only the revision's settings.
func (r *Revision) Link() Link {
	l := Link{ID: r.LinkID, Code: r.Content.Fields.Code.Value}
	// Only a campaign can be refused, and a revision has that in its URL.
	_, _ = r.Content.Fields.applyTo(&l)
	return l
}

// firstRevision is not stored until the first edit, which keeps history from slowing down creation.
func (l *Link) firstRevision() Revision {
	first := Revision{LinkID: l.ID, Number: 1, CreatedAt: l.UpdatedAt, Content: l.content(nil)}
	// A link may have been edited before there was history.
	if l.UpdatedAt.Equal(l.CreatedAt) {
		first.Actor = l.Creator
	}
	return first
}

func (l *Link) content(changed []string) RevisionContent {
	content := RevisionContent{Changed: changed, Deleted: !l.DeletedAt.IsZero(), Fields: l.fields()}
	if l.Flags.Has(TitleFound) {
		content.Fields.Title.Value = ""
	}
	return content
}

func remember(tx Tx, before, after *Link, actor int64, changed []string) {
	if before.Details.Revision == 0 {
		tx.AddRevision(before.firstRevision())
	}
	number := max(before.Details.Revision, 1) + 1
	after.Details.Revision = number
	tx.AddRevision(Revision{LinkID: after.ID, Number: number, Actor: actor, CreatedAt: after.UpdatedAt, Content: after.content(changed)})
	if oldest := number - keptRevisions; oldest > 1 {
		tx.RemoveRevision(after.ID, oldest)
	}
}

// History lists a link's revisions, newest first, also if it is deleted.
func (s *Service) History(ctx context.Context, caller access.Caller, at Address, r page.Request) (page.Of[Revision], error) {
	l, err := s.FindEvenDeleted(ctx, caller, at, access.Viewer)
	if err != nil {
		return page.Of[Revision]{}, err
	}
	return page.Filtered(r,
		func(below int64, limit int) ([]Revision, error) {
			return s.revisions(ctx, &l, cmp.Or(below, math.MaxInt64), limit)
		},
		func(r *Revision) (int64, bool) { return r.Number, true })
}

func (s *Service) revisions(ctx context.Context, l *Link, below int64, limit int) ([]Revision, error) {
	if l.Details.Revision == 0 && below > 1 {
		return []Revision{l.firstRevision()}, nil
	}
	return s.Store.Revisions(ctx, l.ID, below, limit)
}

// Restore gives a link all the settings of a revision, as a new edit. It also brings back a deleted link, for which
// the number may be 0: as it was.
func (s *Service) Restore(ctx context.Context, caller access.Caller, at Address, number int64) (View, error) {
	l, err := s.FindEvenDeleted(ctx, caller, at, access.Editor)
	if err != nil {
		return View{}, err
	}
	var patch Fields
	if number != 0 {
		found, err := s.revisions(ctx, &l, min(number, math.MaxInt64-1)+1, 1)
		if err != nil {
			return View{}, err
		}
		if len(found) == 0 || found[0].Number != number {
			return View{}, fault.Field("revision", fmt.Sprintf("the link has no revision %d; it keeps the first and the latest %d", number, keptRevisions))
		}
		patch = found[0].Content.Fields
		patch.Title.Given = patch.Title.Value != "" || l.HasOwnTitle()
	}
	e, err := s.prepareEdit(ctx, caller, &l, patch)
	if err != nil {
		return View{}, err
	}
	id, expiry := l.ID, l.ExpiresAt
	err = s.Store.WriteLinks(ctx, s.wantShared(&l), func(tx Tx) error {
		l, _ = tx.Link(id)
		return receipt.Once(ctx, tx, new(struct{}), func() error {
			if l.DeletedAt.IsZero() && number == 0 {
				return fault.Field("revision", "revision is required, since the link is not deleted")
			}
			if !l.DeletedAt.IsZero() {
				if err := l.keepOwnCodes(tx); err != nil {
					return err
				}
			}
			// An old code may have gone to a new link while this one was deleted.
			own := *e
			own.Code.Given = slices.Contains(l.Details.Aliases, e.Code.Value) && e.Code.Given
			_, err := s.apply(tx, &l, &own)
			return err
		})
	})
	view, err := s.viewAfter(ctx, l, err)
	if at := view.ExpiresAt; !at.IsZero() && (expiry.IsZero() || at.Before(expiry)) {
		view.Warnings = append(view.Warnings, "the revision has an earlier expiry, so the link now expires at "+at.Format(time.RFC3339))
	}
	return view, err
}

// keepOwnCodes drops the codes that the space has given to new links since this one was deleted.
func (l *Link) keepOwnCodes(tx Tx) error {
	own := slices.DeleteFunc(l.codes(), func(code string) bool {
		claim, _ := tx.Claim(l.DomainID, code)
		return claim.LinkID != l.ID
	})
	if len(own) == 0 {
		return fault.New(fault.Conflict, "code_taken", "the link's codes have been taken by new links")
	}
	l.Code, l.Details.Aliases = own[0], own[1:]
	return nil
}
