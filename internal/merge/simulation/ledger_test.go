package simulation

import (
	"fmt"
	"slices"
	"strings"

	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/merge"
	"github.com/jaunt/jaunt/internal/name"
	"github.com/jaunt/jaunt/internal/region"
)

// ledger is what the regions have told their callers. The end of a seed is checked against it.
type ledger struct {
	// made has the IDs that were given, by table, and drawn those of the one open sequence.
	made   map[string][]int64
	drawn  map[int64]bool
	claims []*claim
	bans   []turn
	lifts  []turn
	// generated has the links' codes that came from the sequence.
	generated []*claim
	revoked   []int64
	// deleted has the things that a caller has deleted, and owned the spaces that each account has been made an owner of.
	deleted map[thing]bool
	owned   map[int64][]int64
	// homed has the namespaces that were given a home, which is then never moved.
	homed map[int64]bool
	texts int
}

func newLedger() *ledger {
	return &ledger{
		made: map[string][]int64{}, drawn: map[int64]bool{}, deleted: map[thing]bool{}, owned: map[int64][]int64{}, homed: map[int64]bool{},
	}
}

type thing struct {
	table string
	id    int64
}

// claim is a name that a region has granted.
type claim struct {
	contest       region.Contest
	namespace, id int64
	name          string
	by            *node
	at            region.Stamp
	// disturbed says that the thing's name was also changed or given up by some other write, and replaced that this came later.
	disturbed, replaced bool
	settled             bool
}

func (c *claim) String() string {
	return fmt.Sprintf("the %s %q of %d, from region %d", c.contest, c.name, c.id, c.by.ID)
}

// turn is a ban or a lifting, with what its region may have known.
type turn struct {
	of    thing
	by    *node
	knows knowledge
}

func (w *world) gave(table string, id int64) {
	if slices.Contains(w.made[table], id) {
		w.fail("no ID is given twice", "%d of %s", id, table)
	}
	w.made[table] = append(w.made[table], id)
}

// some returns the ID of a thing that was made anywhere, and mostly one of the first, so that writes meet.
func (w *world) some(table string) int64 {
	ids := w.made[table]
	return pick(w, ids[:min(len(ids), 1+w.rand.IntN(8))])
}

func (w *world) claimed(n *node, contest region.Contest, namespace, id int64, text string) *claim {
	state, err := n.Store.RegionState(w.ctx)
	w.must(err)
	// The clock has moved by a step for each record of the write, which is too little to matter unless claims are that close.
	c := &claim{contest: contest, namespace: namespace, id: id, name: strings.ToLower(text), by: n, at: region.Stamp{Clock: state.Clock, Region: n.ID}}
	if contest == region.OverCode {
		// A link keeps its earlier codes.
		c.name, c.disturbed = text, w.deleted[thing{"links", id}]
	} else {
		c.disturbed = w.gaveUp(contest, namespace, id)
	}
	w.claims = append(w.claims, c)
	w.noteSettled(n)
	return c
}

// gaveUp reports whether the thing had claimed anything.
func (w *world) gaveUp(contest region.Contest, namespace, id int64) (had bool) {
	for _, c := range w.claims {
		if c.contest == contest && c.namespace == namespace && c.id == id {
			c.disturbed, c.replaced, had = true, true, true
		}
	}
	return had
}

// noteSettled notes the names that a region would now show as safe to print.
func (w *world) noteSettled(n *node) {
	var open []*claim
	var held []merge.Held
	for _, c := range w.claims {
		if c.by != n || c.settled || c.replaced || c.contest == region.OverEmail {
			continue
		}
		if h, holds := w.shown(n, c); holds {
			open, held = append(open, c), append(held, h)
		}
	}
	if len(open) == 0 {
		return
	}
	provisional, err := n.Replica.Provisional(w.ctx, held)
	w.must(err)
	for i, c := range open {
		if !provisional[i] {
			c.settled = true
			w.note("%d: has settled %s", n.ID, c)
		}
	}
}

func (w *world) shown(n *node, c *claim) (h merge.Held, holds bool) {
	if c.contest == region.OverCode {
		l, _, err := n.Store.LinkByCode(w.ctx, domain.DefaultID, c.name)
		w.must(err)
		return merge.HeldCode(domain.DefaultID, c.name, c.id), l.ID == c.id
	}
	w.must(n.Store.BindingsOf(w.ctx, c.namespace, []int64{c.id}, func(b *name.Binding) { h, holds = merge.HeldName(b), b.Folded == c.name }))
	return h, holds
}

// secret returns a text that must not outlast the erasure of a thing.
func (w *world) secret(table string, id int64) string {
	w.texts++
	return fmt.Sprint(secretOf(thing{table, id}), w.texts)
}

func secretOf(of thing) string { return fmt.Sprintf("secret-%s-%d-", of.table, of.id) }
