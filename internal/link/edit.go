package link

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/stamp"
)

const maxAliases = 100

// Edit changes the given fields. A new code keeps the old one as an alias, since that may be printed somewhere.
func (s *Service) Edit(ctx context.Context, caller access.Caller, at Address, patch Fields) (View, error) {
	l, err := s.Find(ctx, caller, at, access.Editor)
	if err != nil {
		return View{}, err
	}
	e, err := s.prepareEdit(ctx, caller, &l, patch)
	if err != nil {
		return View{}, err
	}
	id := l.ID
	err = s.Store.WriteLinks(ctx, func(p Prefetch) { p.WantLink(id) }, func(tx Tx) error {
		var found bool
		if l, found = tx.Link(id); !found || !l.DeletedAt.IsZero() {
			return notFound(at.Code)
		}
		_, err := s.apply(tx, &l, e)
		return err
	})
	return s.viewAfter(ctx, l, err)
}

// viewAfter shows a link that has been written, unless that failed.
func (s *Service) viewAfter(ctx context.Context, l Link, err error) (View, error) {
	if err != nil {
		return View{}, err
	}
	view := s.view(l, time.Now())
	// The edit is stored, so a failure to count clicks must not make it look failed.
	_ = s.addClicks(ctx, &view)
	return view, nil
}

// edit is a patch that has been checked as far as it can be without a transaction.
type edit struct {
	Fields
	actor int64
	by    scrutiny
	at    time.Time
	home  *domain.Domain
	// clicks is for followLimit.
	clicks   map[int64]int64
	verdicts verdicts
}

func (s *Service) prepareEdit(ctx context.Context, caller access.Caller, l *Link, patch Fields) (e *edit, err error) {
	e = &edit{actor: caller.AccountID, at: stamp.Now(), verdicts: verdicts{}}
	if e.by, err = s.scrutinyOf(ctx, caller); err != nil {
		return nil, err
	}
	// What a client read and sends back unchanged stays allowed, even if the rules have tightened since.
	patch.Code.Given = patch.Code.Given && patch.Code.Value != l.Code
	patch.ExpiresAt.Given = patch.ExpiresAt.Given && !patch.ExpiresAt.Value.Equal(l.ExpiresAt)
	e.home = s.Domains.ByID(l.DomainID)
	if e.Fields, err = s.clean(patch, e.home, e.at); err != nil {
		return nil, err
	}
	if e.Code.Given && !slices.Contains(l.codes(), e.Code.Value) {
		if err := e.home.UsableBy(l.SpaceID); err != nil {
			return nil, err
		}
	}
	if err := s.hashPassword(ctx, &e.Fields, randomSalt()); err != nil {
		return nil, err
	}
	s.prejudge(*l, &e.Fields, e.verdicts)
	e.clicks, err = s.clicksSoFar(ctx, &e.Fields, l.ID)
	return e, err
}

// apply edits a locked link, and brings it back if it is deleted. Unless the edit renames it, a refusal writes nothing.
func (s *Service) apply(tx Tx, l *Link, e *edit) (edited bool, err error) {
	before := *l
	changed, err := e.applyTo(l)
	if err != nil {
		return false, err
	}
	if !l.DeletedAt.IsZero() {
		l.DeletedAt, changed = time.Time{}, append(changed, "status")
	}
	tookOver := false
	if e.Code.Given && e.Code.Value != l.Code {
		tookOver = s.reviewTakeover(tx, l, e.Code.Value, e.by)
		if err := rename(tx, l, e.Code.Value); err != nil {
			return false, err
		}
		changed = append(changed, "code")
	}
	if len(changed) == 0 {
		return false, nil
	}
	if err := cmp.Or(l.checkWhole(changed, e.at), s.screen(l, changed, e.verdicts)); err != nil {
		return false, err
	}
	if spreads := !before.DeletedAt.IsZero() || l.Behaviour().ForwardPath && !before.Behaviour().ForwardPath; spreads && !e.home.Admits(l.SpaceID) {
		return false, fault.New(fault.Invalid, "unknown_domain",
			e.home.Host+" is no longer a domain of this space, so no link can come back there or begin to forward paths").On("domain")
	}
	if slices.ContainsFunc(changed, func(field string) bool { return slices.Contains(routingFields, field) }) {
		if err := s.checkNoLoop(tx, l); err != nil {
			return false, err
		}
	}
	if !before.DeletedAt.IsZero() {
		if err := s.Quotas.CheckLink(tx, l.share()); err != nil {
			return false, err
		}
		s.Quotas.AddLink(tx, l.share())
	}
	if slices.Contains(changed, "max_clicks") {
		followLimit(tx, l, before.Behaviour().MaxClicks > 0, e.clicks[l.ID])
	}
	l.forgetDeadIfGone()
	l.UpdatedAt = e.at
	if (s.reviewEdit(&before, l, e.by) || tookOver) && !l.Flags.Has(Banned) {
		tx.QueueForReview(l, CauseEdited, e.actor)
	}
	remember(tx, &before, l, e.actor, changed)
	tx.ReplaceLink(*l)
	tx.Record(l.change(change.LinkEdited, e.actor, changed))
	return true, nil
}

// routingFields are those whose change can close a loop.
var routingFields = []string{"url", "code", "status", "expired_url", "rules", "variants", "forward_path"}

func rename(tx Tx, l *Link, to string) error {
	aliases := slices.DeleteFunc(slices.Clone(l.Details.Aliases), func(alias string) bool { return alias == to })
	if len(aliases) >= maxAliases {
		return fault.Field("code", fmt.Sprintf("the link already has %d earlier codes, which is the limit", maxAliases))
	}
	l.Code, l.Details.Aliases = to, append(aliases, l.Code)
	if err := checkFree(tx, l); err != nil {
		return err
	}
	tx.PutClaim(l.claim(true))
	return nil
}

// Delete makes the link answer 410. Its codes stay with its space.
func (s *Service) Delete(ctx context.Context, caller access.Caller, at Address) error {
	seen, err := s.Find(ctx, caller, at, access.Editor)
	if err != nil {
		return err
	}
	return s.Store.WriteLinks(ctx, s.wantShared(&seen), func(tx Tx) error {
		l, found := tx.Link(seen.ID)
		if !found || !l.DeletedAt.IsZero() {
			return notFound(at.Code)
		}
		s.remove(tx, l, caller.AccountID)
		return nil
	})
}

func (s *Service) remove(tx Tx, l Link, actor int64) {
	before := l
	l.DeletedAt = stamp.Now()
	l.UpdatedAt = l.DeletedAt
	remember(tx, &before, &l, actor, []string{"status"})
	tx.ReplaceLink(l)
	s.Quotas.RemoveLink(tx, l.share())
	tx.Record(l.change(change.LinkDeleted, actor, nil))
}

func (l *Link) forgetDeadIfGone() {
	if dead := l.Details.Dead; dead != nil && !slices.Contains(l.Destinations(), dead.URL) {
		l.Details.Dead = nil
	}
}
