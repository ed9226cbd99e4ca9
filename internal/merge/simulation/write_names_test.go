package simulation

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/merge"
	"github.com/jaunt/jaunt/internal/name"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/region"
	"github.com/jaunt/jaunt/internal/sequence"
)

func (w *world) newNamespace(n *node) error {
	_, err := n.Names.CreateNamespace(w.ctx, admin, pick(w, []string{"pets", "boats"}), pick(w, []name.Folding{name.Exact, name.Handle}))
	return err
}

func (w *world) newName(n *node) error {
	b, err := n.Names.Claim(w.ctx, admin, name.Draft{Namespace: "pets", Name: strings.ToLower(w.word())})
	if err == nil {
		w.note("   name %d of %d as %q", b.ID, b.NamespaceID, b.Folded)
		w.gave(fmt.Sprint("names of ", b.NamespaceID), b.ID)
		w.claimed(n, region.OverName, b.NamespaceID, b.ID, b.Folded)
	}
	return err
}

func (w *world) editName(n *node) error {
	b, err := n.Names.Get(w.ctx, admin, "pets", name.Ref{Name: strings.ToLower(w.word())})
	if err != nil {
		return err
	}
	to := strings.ToLower(w.word())
	if w.note("   name %d of %d to %q", b.ID, b.NamespaceID, to); to != b.Folded {
		if _, err = n.Names.Rename(w.ctx, admin, "pets", b.ID, to, optional.Value[string]{}); err == nil {
			w.claimed(n, region.OverName, b.NamespaceID, b.ID, to)
		}
	} else if err = n.Names.Release(w.ctx, admin, "pets", name.Ref{ID: optional.Of(b.ID)}); err == nil {
		w.note("   released")
		w.gaveUp(region.OverName, b.NamespaceID, b.ID)
		w.deleted[thing{fmt.Sprint("names of ", b.NamespaceID), b.ID}] = true
	}
	return err
}

func (w *world) setHome(n *node) error {
	pets, _, err := n.Store.Namespace(w.ctx, "pets")
	w.must(err)
	id := cmp.Or(pets.ID, pick(w, []int64{name.Handles.ID, merge.CodesNamespace}))
	if n.stage != serving || w.homed[id] {
		return errNothing
	}
	w.note("   of %d", id)
	w.homed[id] = true
	return n.Replica.SetHome(w.ctx, id, true, admin.AccountID)
}

func (w *world) draw(n *node) error {
	_, err := n.Sequences.Create(w.ctx, admin, sequence.Draft{Name: "orders", Step: optional.Of(pick(w, []int64{700, 1000, 2500}))})
	if fault.Is(err, fault.Internal) {
		return err
	}
	ids, err := n.Sequences.Next(w.ctx, admin, "orders", pick(w, []int{3, 1100}))
	for _, id := range ids {
		if w.drawn[id] {
			w.fail("no ID is given twice", "%d of orders", id)
		}
		w.drawn[id] = true
	}
	return err
}
