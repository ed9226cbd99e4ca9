package review

import (
	"cmp"
	"context"
	"math"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/page"
)

type Status string

const (
	Open    Status = "open"
	Decided Status = "decided"
	// Unqueued is that of a link which has never been in the queue nor had a verdict.
	Unqueued  Status = "none"
	anyStatus Status = "all"
)

// View is an item with all that a moderator needs to judge it.
type View struct {
	Item
	Status Status
	Link   link.View
	// SpaceHandle is empty for a reclaimed space.
	SpaceHandle, Username      string
	SpaceBanned, CreatorBanned bool
}

// Query selects items. ShortURL selects that link whatever the rest says, and even if it has no item.
type Query struct {
	// Status is open unless it is given.
	Status    Status
	Cause     link.Cause
	Reason    Reason
	Space     access.SpaceRef
	AccountID int64
	ShortURL  string
	Page      page.Request
}

func (q *Query) check() error {
	return cmp.Or(checkChoice("status", q.Status, Open, Decided, anyStatus),
		checkChoice("cause", cmp.Or(q.Cause, link.CauseHeld), link.CauseHeld, link.CauseEdited, link.CauseReported),
		checkChoice("reason", cmp.Or(q.Reason, Reasons[0]), Reasons...))
}

// List gives the longest waiting first.
func (s *Service) List(ctx context.Context, caller access.Caller, q Query) (found page.Of[View], err error) {
	q.Status = cmp.Or(q.Status, Open)
	if err := cmp.Or(caller.RequireAdmin("read the review queue"), q.check()); err != nil {
		return found, err
	}
	scope, err := s.scopeOf(ctx, caller, q.Space, 0, q.AccountID, q.ShortURL)
	if err != nil {
		return found, err
	}
	if scope.LinkID != 0 {
		view, err := s.Get(ctx, caller, scope.LinkID)
		return page.Of[View]{Items: []View{view}}, err
	}
	items, err := page.Filtered(q.Page, func(after Position, limit int) ([]Item, error) {
		return s.Store.ReviewItems(ctx, scope, q.Status == Open, after, limit)
	}, func(i *Item) (Position, bool) {
		return Position{OpenedAt: i.OpenedAt.UnixMicro(), LinkID: i.LinkID}, (q.Status == anyStatus || q.Status == s.statusOf(i)) &&
			(q.Cause == "" || i.has(q.Cause)) && (q.Reason == "" || i.Details.Reasons[q.Reason] > 0)
	})
	if err != nil {
		return found, err
	}
	found.Items, err = s.views(ctx, items.Items)
	found.Next = items.Next
	return found, err
}

// Get shows any link, so that one that nobody reported can be judged too.
func (s *Service) Get(ctx context.Context, caller access.Caller, linkID int64) (View, error) {
	if err := caller.RequireAdmin("read the review queue"); err != nil {
		return View{}, err
	}
	item, _, err := s.Store.ReviewItem(ctx, linkID)
	if err != nil {
		return View{}, err
	}
	item.LinkID = linkID
	views, err := s.views(ctx, []Item{item})
	if err != nil || len(views) == 0 {
		return View{}, cmp.Or(err, errNoLink(linkID))
	}
	return views[0], nil
}

func (s *Service) statusOf(item *Item) Status {
	switch {
	case item.OpenedAt.IsZero():
		return Unqueued
	case s.waits(item):
		return Open
	}
	return Decided
}

// views leaves out the items whose links are gone.
func (s *Service) views(ctx context.Context, items []Item) (views []View, err error) {
	ids := make([]int64, len(items))
	for i := range items {
		ids[i] = items[i].LinkID
	}
	links, err := s.Store.LinksByID(ctx, ids)
	if err != nil {
		return nil, err
	}
	for _, item := range items {
		l, found := links[item.LinkID]
		if !found {
			continue
		}
		v := View{
			Item: item, Status: s.statusOf(&item), Link: s.Links.Describe(l),
			SpaceBanned: s.SpaceBanned(l.SpaceID), CreatorBanned: s.Bans.Has(l.Creator),
		}
		home, spaceErr := s.Spaces.Memory.Space(ctx, l.SpaceID)
		creator, accountErr := s.Accounts.Account(ctx, l.Creator)
		if err := cmp.Or(spaceErr, accountErr); err != nil {
			return nil, err
		}
		if home != nil {
			v.SpaceHandle = home.Handle
		}
		if creator != nil {
			v.Username = creator.Username
		}
		views = append(views, v)
	}
	return views, nil
}

type VerdictQuery struct {
	Kind              Kind
	LinkID, AccountID int64
	Space             access.SpaceRef
	Page              page.Request
}

// Verdicts lists the newest first, with those that were undone.
func (s *Service) Verdicts(ctx context.Context, caller access.Caller, q VerdictQuery) (found page.Of[Verdict], err error) {
	if err := cmp.Or(caller.RequireAdmin("read verdicts"), cmp.Or(q.Kind, Allow).check()); err != nil {
		return found, err
	}
	scope, err := s.scopeOf(ctx, caller, q.Space, q.LinkID, q.AccountID, "")
	if err != nil {
		return found, err
	}
	return page.Filtered(q.Page, func(below int64, limit int) ([]Verdict, error) {
		return s.Store.Verdicts(ctx, scope, cmp.Or(below, math.MaxInt64), limit)
	}, func(v *Verdict) (int64, bool) { return v.ID, q.Kind == "" || v.Kind == q.Kind })
}
