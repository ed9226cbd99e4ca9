package merge_test

import (
	"fmt"
	"testing"

	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/merge"
	"github.com/jaunt/jaunt/internal/merge/mergetest"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/signin"
	"github.com/jaunt/jaunt/internal/space"
)

func TestWritesThatCross(t *testing.T) {
	inRegions(t, aRestoreClaimsItsCode, aLostNameIsNeverSettled, aBanFollowsTheCode, anOwnersTitleStays, signingOutAndClearingStand)
}

func aRestoreClaimsItsCode(w trio) {
	l := newLink(w.one, firstSpace, "back")
	check(w, w.one.Links.Delete(ctx, admin, link.Address{Code: "back"}))
	w.heal()
	must(w.one.Links.Restore(ctx, admin, link.Address{Code: "back"}, 0))
	if !provisional(w.one, merge.HeldCode(l.DomainID, l.Code, l.ID)) {
		w.Error("a restored code is not provisional")
	}
	w.later()
	newLink(w.two, firstSpace, "back")
	w.agree()
	w.equal("the holder", fmt.Sprint(linkAt(w.three, "back").ID), fmt.Sprint(l.ID))
}

// The caller has read each name just before it was lost.
func aLostNameIsNeverSettled(w trio) {
	newLink(w.one, firstSpace, "stale")
	newSpace(w.one, "stale", admin.AccountID)
	w.later()
	l, in := newLink(w.two, firstSpace, "stale"), newSpace(w.two, "stale", admin.AccountID)
	stale := handleIn(w.two, in)
	w.agree()
	if !provisional(w.two, merge.HeldCode(l.DomainID, l.Code, l.ID)) || !provisional(w.two, stale) || provisional(w.two, handleIn(w.two, in)) {
		w.Error("a lost name is settled, or its fallback is not")
	}
	must(w.two.Spaces.Edit(ctx, admin, in, space.Fields{Handle: optional.Of("fresh")}))
}

func changeLink(r *mergetest.Region, id int64, change func(*link.Link)) {
	must(0, r.Store.WriteLinks(ctx, func(link.Prefetch) {}, func(tx link.Tx) error {
		l, _ := tx.Link(id)
		change(&l)
		tx.ReplaceLink(l)
		return nil
	}))
}

func aBanFollowsTheCode(w trio) {
	l := newLink(w.one, firstSpace, "shed")
	w.heal()
	changeLink(w.one, l.ID, func(l *link.Link) { l.Flags |= link.Banned })
	check(w, w.two.Links.Delete(ctx, admin, link.Address{Code: "shed"}))
	successor := newLink(w.two, firstSpace, "shed")
	w.agree()
	if got := linkAt(w.three, "shed"); got.ID != successor.ID || !got.Flags.Has(link.Banned) {
		w.Errorf("the code leads to %+v", got)
	}
	changeLink(w.one, successor.ID, func(l *link.Link) { l.Flags &^= link.Banned })
	if w.agree(); linkAt(w.three, "shed").Flags.Has(link.Banned) {
		w.Error("the ban cannot be lifted")
	}
}

func anOwnersTitleStays(w trio) {
	l := newLink(w.one, firstSpace, "titled")
	w.heal()
	editLink(w.two, "titled", link.Fields{Title: optional.Of("the owner's")})
	w.later()
	changeLink(w.one, l.ID, func(l *link.Link) { l.Title, l.Flags = "found", l.Flags|link.TitleFound })
	w.hear(w.three, w.one)
	w.equal("the title that was found", linkAt(w.three, "titled").Title, "found")
	w.agree()
	if got := linkAt(w.three, "titled"); got.Title != "the owner's" || got.Flags.Has(link.TitleFound) {
		w.Errorf("the link is %+v", got)
	}
}

func signingOutAndClearingStand(w trio) {
	id := newAccount(w.one, "guarded")
	change := func(r *mergetest.Region, change func(*signin.Credentials)) (c signin.Credentials) {
		check(w, r.Store.WriteSignIn(ctx, func(tx signin.Tx) error {
			c = tx.Credentials(id)
			c.AccountID = id
			change(&c)
			tx.PutCredentials(c)
			return nil
		}))
		return c
	}
	change(w.one, func(c *signin.Credentials) {
		c.Generation, c.TwoStep = 1, signin.TwoStep{Secret: "stolen", Recovery: []string{"b", "a"}}
	})
	w.heal()
	change(w.one, func(c *signin.Credentials) {
		c.Generation, c.TwoStep = 2, signin.TwoStep{Secret: "new", Recovery: []string{"c"}}
	})
	w.later()
	change(w.two, func(c *signin.Credentials) {
		c.Generation, c.TwoStep.Failures, c.TwoStep.Recovery = 2, 1, []string{"a"}
	})
	w.agree()
	c := change(w.three, func(*signin.Credentials) {})
	w.equal("the credentials", fmt.Sprint(c.Generation, " ", c.TwoStep.Secret, c.TwoStep.Recovery), "3 new[c]")
}
