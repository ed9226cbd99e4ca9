package simulation

import (
	"fmt"

	"github.com/jaunt/jaunt/internal/blocklist"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/review"
	"github.com/jaunt/jaunt/internal/sequence"
	"github.com/jaunt/jaunt/internal/space"
)

func (w *world) turned(n *node, of thing, banned bool, err error) error {
	if w.note("   %v, banned %t", of, banned); err == nil && banned {
		w.bans = append(w.bans, turn{of, n, n.knows})
	} else if err == nil {
		w.lifts = append(w.lifts, turn{of, n, n.knows})
	}
	return err
}

func (w *world) block(n *node) error {
	number := 1 + w.rand.Int64N(2)
	entry, created, err := n.Blocklist.Add(w.ctx, admin, blocklist.Draft{Host: blockedHost(number), Action: blocklist.Block})
	if err == nil && created {
		w.gave("blocklist", entry.ID)
	} else if err == nil {
		err = n.Blocklist.Remove(w.ctx, admin, entry.ID)
	}
	return w.turned(n, thing{"blocklist_entries", number}, created, err)
}

func blockedHost(number int64) string { return fmt.Sprintf("bad%d.example", number) }

func (w *world) banLink(n *node) error { return w.judge(n, w.some("links")) }

func (w *world) crossBans(n *node) error {
	id := w.some("links")
	err := w.judge(n, id)
	for i := 0; i < 2 && err == nil; i++ {
		w.elsewhere(n, func(other *node) error { return w.judge(other, id) })
	}
	return err
}

func (w *world) judge(n *node, id int64) error {
	links, err := n.Store.LinksByID(w.ctx, []int64{id})
	w.must(err)
	l := links[id]
	d := review.Decision{Kind: review.BanLink, LinkID: l.ID}
	if l.Flags.Has(link.Banned) {
		d.Kind, d.Seen = review.Allow, l.ReachDigest()
	}
	_, err = n.Review.Decide(w.ctx, admin, d)
	return w.turned(n, thing{"links", l.ID}, d.Kind == review.BanLink, err)
}

func (w *world) banSpace(n *node) (err error) {
	ref := w.someSpace()
	banned, _ := n.Standings.Of(ref.ID)
	if banned {
		_, err = n.Spaces.Edit(w.ctx, admin, ref, space.Fields{RemoveFlags: []string{"banned"}})
	} else {
		_, err = n.Review.Decide(w.ctx, admin, review.Decision{Kind: review.BanSpace, Space: ref})
	}
	return w.turned(n, thing{"spaces", ref.ID}, !banned, err)
}

func (w *world) banAccount(n *node) error {
	id := w.some("accounts")
	if !n.Bans.Has(id) {
		_, err := n.Review.Decide(w.ctx, admin, review.Decision{Kind: review.BanAccount, AccountID: id})
		return w.turned(n, thing{"accounts", id}, true, err)
	}
	verdicts, err := n.Store.Verdicts(w.ctx, review.Scope{AccountID: id}, sequence.MaxID, 1)
	if w.must(err); len(verdicts) == 0 || !verdicts[0].UndoneAt.IsZero() {
		return errNothing
	}
	_, err = n.Review.Undo(w.ctx, admin, verdicts[0].ID)
	return w.turned(n, thing{"accounts", id}, false, err)
}
