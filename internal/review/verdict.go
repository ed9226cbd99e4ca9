package review

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/receipt"
	"github.com/jaunt/jaunt/internal/space"
	"github.com/jaunt/jaunt/internal/stamp"
	"github.com/jaunt/jaunt/internal/text"
)

// Kind is stored.
type Kind string

const (
	Allow      Kind = "allow"
	Warn       Kind = "warn"
	BanLink    Kind = "ban_link"
	BanSpace   Kind = "ban_space"
	BanAccount Kind = "ban_account"
)

func (k Kind) check() error {
	return checkChoice("verdict", k, Allow, Warn, BanLink, BanSpace, BanAccount)
}

// OnLink reports whether the verdict is on a link, rather than on a space or an account.
func (k Kind) OnLink() bool { return k != BanSpace && k != BanAccount }

// Verdict is a decision. One on a link also names its space and creator, and a wider ban the link that led to it.
type Verdict struct {
	ID   int64
	Kind Kind
	Scope
	// Actor is 0 for the outside service.
	Actor, UndoneBy     int64
	Note                string
	CreatedAt, UndoneAt time.Time
	Before              Before
}

// Before is what undoing a verdict needs. It is stored as JSON.
type Before struct {
	Flags     link.Flags `json:"flags,omitzero"`
	VerdictID int64      `json:"verdict,omitzero"`
	// Causes is empty unless the link was in the queue.
	Causes []link.Cause `json:"causes,omitempty"`
	Reach  string       `json:"reach,omitzero"`
	// Turn is the one that began a ban of a space or an account.
	Turn int64 `json:"turn,omitzero"`
}

// Decision asks for a verdict on one of LinkID, ShortURL, Space and AccountID.
type Decision struct {
	Kind              Kind
	LinkID, AccountID int64
	ShortURL          string
	Space             access.SpaceRef
	// Seen is the ReachDigest of the link as the moderator saw it.
	Seen, Note string
}

func (d *Decision) check() error {
	if err := cmp.Or(d.Kind.check(), text.Paragraphs("note", d.Note, maxNote), text.Line("seen", d.Seen, 64)); err != nil {
		return err
	}
	named, bySpace := 0, d.Space != access.SpaceRef{}
	for _, given := range []bool{d.LinkID != 0, d.ShortURL != "", bySpace, d.AccountID != 0} {
		if given {
			named++
		}
	}
	switch {
	case named != 1:
		return fault.Field("link", "give exactly one of link, url, space and account")
	case bySpace && d.Kind != BanSpace:
		return fault.Field("space", "the only verdict on a space is ban_space")
	case d.AccountID != 0 && d.Kind != BanAccount:
		return fault.Field("account", "the only verdict on an account is ban_account")
	}
	return nil
}

// Decide gives a verdict. Redirects follow it before it returns.
func (s *Service) Decide(ctx context.Context, caller access.Caller, d Decision) (v Verdict, err error) {
	if err := cmp.Or(caller.RequireAdmin("give verdicts"), d.check()); err != nil {
		return v, err
	}
	scope, err := s.scopeOf(ctx, caller, d.Space, d.LinkID, d.AccountID, d.ShortURL)
	if err != nil {
		return v, err
	}
	err = s.Store.WriteReview(ctx, func(tx Tx) error {
		return receipt.Once(ctx, tx, &v, func() error {
			v = Verdict{Kind: d.Kind, Scope: scope, Actor: caller.AccountID, Note: d.Note}
			return give(tx, &v, d.Seen)
		})
	})
	return v, err
}

func (s *Service) scopeOf(ctx context.Context, caller access.Caller, ref access.SpaceRef, linkID, accountID int64, shortURL string) (_ Scope, err error) {
	scope := Scope{LinkID: linkID, SpaceID: ref.ID, AccountID: accountID}
	if shortURL != "" {
		scope.LinkID, err = s.Links.IDAt(ctx, shortURL)
	}
	if err == nil && ref.Handle != "" {
		scope.SpaceID, err = s.Spaces.Enter(ctx, caller, ref, access.Viewer)
	}
	return scope, err
}

func give(tx Tx, v *Verdict, seen string) (err error) {
	v.ID, v.CreatedAt = tx.NextVerdictID(), stamp.Now()
	var l link.Link
	if v.LinkID != 0 {
		var found bool
		if l, found = tx.Link(v.LinkID); !found {
			return errNoLink(v.LinkID)
		}
		if err := checkSeen(&l, v.Kind, seen); err != nil {
			return err
		}
		if v.SpaceID = l.SpaceID; !l.Flags.Has(link.ByAnonymous) {
			v.AccountID = l.Creator
		}
	}
	switch v.Kind {
	case BanSpace:
		v.AccountID, err = 0, banSpace(tx, v)
	case BanAccount:
		v.SpaceID, err = 0, banAccount(tx, v)
	default:
		err = judgeLink(tx, v, &l)
	}
	if err == nil {
		tx.PutVerdict(*v)
		tx.Record(v.change(change.ReviewDecided, v.Actor))
	}
	return err
}

// checkSeen runs while the link is locked, so no edit can slip between what was seen and what is let through.
func checkSeen(l *link.Link, kind Kind, seen string) error {
	switch letsThrough := kind == Allow || kind == Warn && l.Flags.Has(link.Held|link.Banned); {
	case seen == "" && letsThrough:
		return fault.Field("seen", "a verdict that lets visitors through needs seen, the digest of the review item that you looked at")
	case seen != "" && seen != l.ReachDigest() && (kind == Allow || kind == Warn):
		return fault.New(fault.Conflict, "destinations_changed", "the link's destinations are not those that you saw; look at it again").On("seen")
	}
	return nil
}

func (v *Verdict) change(kind change.Kind, actor int64) change.Change {
	c := change.Change{Kind: kind, ID: v.LinkID, Actor: actor, Names: []string{string(v.Kind)}}
	if !v.Kind.OnLink() {
		c.ID = cmp.Or(v.SpaceID, v.AccountID)
	}
	return c
}

func errBannedAlready(what string) error {
	return fault.New(fault.Conflict, "already_banned", "the "+what+" is banned already")
}

func judgeLink(tx Tx, v *Verdict, l *link.Link) error {
	if err := checkNotErased(l, "link"); err != nil {
		return err
	}
	item := itemOf(tx, l)
	v.Before = Before{Flags: l.Flags & link.VerdictFlags, VerdictID: item.Details.VerdictID, Reach: l.ReachDigest()}
	if item.Open {
		v.Before.Causes = item.Details.Causes
	}
	flags := link.Judged
	switch {
	case v.Kind == Warn:
		flags |= link.Warned
	case v.Kind == BanLink && l.Flags.Has(link.Banned):
		return errBannedAlready("link")
	case v.Kind == BanLink:
		flags = l.Flags | link.Banned
	}
	link.PutVerdict(tx, l, flags, v.Actor)
	item.Details.VerdictID = v.ID
	item.close()
	tx.PutReviewItem(item)
	return nil
}

func banSpace(tx Tx, v *Verdict) error {
	changed, err := space.SetBanned(tx, v.SpaceID, true, v.Actor)
	if err != nil || !changed {
		return cmp.Or(err, errBannedAlready("space"))
	}
	v.Before.Turn = tx.Standing(v.SpaceID).BanTurns
	return nil
}

func banAccount(tx Tx, v *Verdict) error {
	if v.AccountID == 0 {
		return fault.Field("verdict", "the link was made without an account, so there is none to ban")
	}
	switch _, found := tx.Account(v.AccountID); {
	// Deleting an account must not save the links that it made in others' spaces.
	case !found && v.LinkID == 0:
		return fault.New(fault.NotFound, "account_not_found", fmt.Sprintf("there is no account %d", v.AccountID))
	case v.AccountID == account.FirstID:
		// It cannot lose its role either, so one administrator always remains.
		return fault.New(fault.Conflict, "first_administrator",
			"the first administrator cannot be banned, so that the admin-key setting always opens the server")
	case v.AccountID == v.Actor:
		return fault.New(fault.Conflict, "own_account", "an administrator cannot ban their own account")
	case tx.AccountBan(v.AccountID).InForce():
		return errBannedAlready("account")
	}
	v.Before.Turn = turnAccountBan(tx, v.AccountID, v.Actor)
	return nil
}

func turnAccountBan(tx Tx, accountID, actor int64) (turn int64) {
	ban, kind := tx.AccountBan(accountID), change.AccountUnbanned
	if ban.Turns++; ban.InForce() {
		kind = change.AccountBanned
	}
	tx.PutAccountBan(ban)
	tx.Record(change.Change{Kind: kind, ID: accountID, Actor: actor, Turn: ban.Turns})
	return ban.Turns
}
