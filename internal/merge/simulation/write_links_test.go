package simulation

import (
	"slices"

	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/merge"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/region"
)

func (w *world) someLink(n *node) (l link.Link, at link.Address) {
	id := w.some("links")
	links, err := n.Store.LinksByID(w.ctx, []int64{id})
	w.must(err)
	l = links[id]
	// A deleted link's code may be another's by now.
	if holder, _, err := n.Store.LinkByCode(w.ctx, domain.DefaultID, l.Code); err == nil && holder.ID == id {
		at.Code = l.Code
	}
	w.note("   link %d at %q", id, at.Code)
	return l, at
}

func (w *world) code() string {
	// Somebody may choose by chance what another region has generated. A home cannot know of that.
	if c := pick(w, w.generated); c != nil && !w.homed[merge.CodesNamespace] && w.oneIn(4) {
		return c.name
	}
	return w.word()
}

func (w *world) newLink(n *node) error {
	d := link.Draft{Space: w.someSpace()}
	d.URL = optional.Of("https://example.com/" + w.secret("spaces", d.Space.ID))
	d.MaxClicks = optional.Of(w.rand.Int64N(3))
	if !w.oneIn(3) {
		d.Code = optional.Of(w.code())
	}
	made, _, err := n.Links.Create(w.ctx, admin, d)
	if err != nil {
		return err
	}
	w.note("   link %d in %d at %q", made.ID, made.SpaceID, made.Code)
	w.gave("links", made.ID)
	if c := w.claimed(n, region.OverCode, 0, made.ID, made.Code); !d.Code.Given {
		if slices.ContainsFunc(w.generated, func(other *claim) bool { return other.name == c.name }) {
			w.fail("no ID is given twice", "%s", c)
		}
		c.at, w.generated = region.Stamp{}, append(w.generated, c)
	}
	return nil
}

func (w *world) editLink(n *node) error {
	l, at := w.someLink(n)
	var f link.Fields
	switch text := w.secret("spaces", l.SpaceID); w.rand.IntN(5) {
	case 0:
		f.URL = optional.Of("https://example.com/" + text)
	case 1:
		f.Title = optional.Of(pick(w, []string{text, ""}))
	case 2:
		f.Tags, f.Description = optional.Of([]string{text}), optional.Of(text)
	case 3:
		f.Paused = optional.Of(!l.Flags.Has(link.Paused))
	default:
		f.MaxClicks = optional.Of(w.rand.Int64N(3))
	}
	_, err := n.Links.Edit(w.ctx, admin, at, f)
	return err
}

func (w *world) renameLink(n *node) error {
	l, at := w.someLink(n)
	to := w.code()
	_, err := n.Links.Edit(w.ctx, admin, at, link.Fields{Code: optional.Of(to)})
	if w.note("   to %q", to); err == nil && to != l.Code && !slices.Contains(l.Details.Aliases, to) {
		w.claimed(n, region.OverCode, 0, l.ID, to)
	}
	return err
}

func (w *world) dropLink(n *node) error {
	l, at := w.someLink(n)
	err := n.Links.Delete(w.ctx, admin, at)
	if err == nil {
		w.gaveUp(region.OverCode, 0, l.ID)
		w.deleted[thing{"links", l.ID}] = true
	}
	return err
}

func (w *world) restoreLink(n *node) error {
	_, at := w.someLink(n)
	_, err := n.Links.Restore(w.ctx, admin, at, 0)
	return err
}

func (w *world) spend(n *node) error {
	l, _ := w.someLink(n)
	if l.Behaviour().MaxClicks == 0 {
		return errNothing
	}
	_, err := n.Links.Spend(w.ctx, l.ID)
	return err
}
