package simulation

import (
	"context"
	"errors"
	"slices"

	"github.com/jaunt/jaunt/internal/merge"
	"github.com/jaunt/jaunt/internal/merge/mergetest"
	"github.com/jaunt/jaunt/internal/region"
)

type stage int

const (
	outside stage = iota
	copying
	waiting
	serving
)

// knowledge has, for each region, the last of its writes that may have been heard of.
type knowledge [3]int

func (k *knowledge) learn(other knowledge) {
	for i := range k {
		k[i] = max(k[i], other[i])
	}
}

type node struct {
	*site
	stage     stage
	skew      int64
	published int64
	// Only nodes on the same side of a partition reach each other.
	side  int
	knows knowledge
}

// parcel is a message on its way.
type parcel struct {
	from, to *node
	message  region.Message
	knows    knowledge
}

func (w *world) networkStep() {
	n := pick(w, w.nodes)
	switch chance := w.rand.IntN(100); {
	case chance < 25 || len(w.flying) == 0:
		w.publish(n)
	case chance < 85:
		w.deliver()
	case chance < 89:
		w.counts["loss"]++
		w.takeOff(w.rand.IntN(len(w.flying)))
	case chance < 93:
		w.counts["partition"]++
		for _, each := range w.nodes {
			each.side = w.rand.IntN(2) * w.rand.IntN(3)
		}
	case chance < 95:
		w.setClocks()
	case n.stage != serving:
		w.joinStep(n)
	case chance < 96:
		w.counts["restart"]++
		w.must(errors.Join(n.Stop(), n.Serve(w.ctx)))
	default:
		w.erase(n)
	}
}

func (w *world) erase(n *node) {
	worked, err := n.Erase(w.ctx)
	if w.must(err); worked {
		w.note("%d: erases", n.ID)
	}
}

func (w *world) publish(n *node) {
	if n.stage != outside {
		n.published = w.send(n, n.published, w.nodes)
	}
}

// send puts a stretch of a log on its way, and returns where that ends.
func (w *world) send(from *node, after int64, to []*node) int64 {
	whole, err := from.Replica.Read(w.ctx, after)
	w.must(err)
	messages := []region.Message{whole}
	if len(whole.Records) > 1 && w.oneIn(2) {
		messages = w.split(from, whole)
	}
	for _, n := range to {
		for i := 0; i < len(messages) && n != from && n.stage != outside; i++ {
			w.flying = append(w.flying, parcel{from, n, messages[i], from.knows})
		}
	}
	return whole.Through
}

// split cuts a message in two, as a full one would be.
func (w *world) split(from *node, whole region.Message) []region.Message {
	w.counts["split"]++
	at, first, second := 1+w.rand.IntN(len(whole.Records)-1), whole, whole
	w.must(from.db.QueryRow("SELECT log_position FROM region_records WHERE kind = ? AND record_key = ?",
		whole.Records[at-1].Kind, whole.Records[at-1].Key).Scan(&first.Through))
	first.Records, first.Report = whole.Records[:at], nil
	second.Records, second.After = whole.Records[at:], first.Through
	return []region.Message{first, second}
}

func (w *world) takeOff(at int) { w.flying = slices.Delete(w.flying, at, at+1) }

func (w *world) deliver() {
	at := w.rand.IntN(len(w.flying))
	if w.oneIn(2) {
		at = 0
	}
	p := w.flying[at]
	if p.from.side != p.to.side {
		return
	}
	if w.takeOff(at); w.oneIn(8) {
		w.counts["duplicate"]++
		w.flying = append(w.flying, p)
	}
	w.receive(&p)
}

func (w *world) receive(p *parcel) {
	receipt, err := p.to.Receive(w.ctx, &p.message)
	if errors.Is(err, merge.ErrStranger) {
		// It has not heard of the newcomer yet.
		return
	}
	var refs []region.Ref
	for _, r := range p.message.Records {
		refs = append(refs, r.Ref)
	}
	w.note("%d: hears %d, gap %t: %v", p.to.ID, p.from.ID, receipt.Gap, refs)
	w.must(err)
	w.counts["message"]++
	p.to.knows.learn(p.knows)
	if receipt.Gap {
		if w.counts["gap"]++; w.oneIn(2) {
			w.send(p.from, receipt.Cursor, []*node{p.to})
		}
	}
	if p.message.Report != nil {
		w.noteSettled(p.to)
	}
}

func (w *world) askHomes() {
	for _, n := range w.nodes {
		n.Store.AskHomesWith(func(ctx context.Context, need *merge.NeedsGrant, try int) (merge.Permits, error) {
			home := w.nodes[need.Home-1]
			if home.side != n.side {
				return nil, merge.HomeUnreachable(need.Home, nil)
			}
			w.counts["grant asked"]++
			n.knows.learn(home.knows)
			return n.Ask(ctx, home.Region, need, try)
		})
	}
}

func (w *world) joinStep(n *node) {
	sponsor := w.nodes[0]
	w.note("%d: joins, from stage %d", n.ID, n.stage)
	switch n.stage {
	case outside:
		w.must(n.Apply(w.ctx, sponsor.Region))
		n.stage = copying
	case copying:
		done, err := n.CopyPage(w.ctx, sponsor.Region)
		if w.must(err); done {
			n.stage = waiting
		}
		n.knows.learn(sponsor.knows)
	case waiting:
		awaited, err := n.Replica.Finish(w.ctx)
		w.must(err)
		for _, id := range awaited {
			other := w.nodes[id-1]
			if other != sponsor {
				w.hear(other, sponsor)
			}
			w.hear(n, other)
		}
		if len(awaited) == 0 {
			w.must(n.Serve(w.ctx))
			n.stage = serving
		}
	}
}

func (w *world) hear(n, from *node) {
	_, err := n.Hear(w.ctx, from.Region)
	w.must(err)
	n.knows.learn(from.knows)
}

func (w *world) join(nodes []*node) {
	for _, n := range nodes {
		for steps := 0; n.stage != serving; steps++ {
			if w.joinStep(n); steps > 10 {
				w.fail("a region joins", "region %d stays in stage %d", n.ID, n.stage)
			}
		}
	}
}

func (w *world) heal() {
	w.join(w.nodes)
	w.note("the network heals")
	var regions []*mergetest.Region
	for _, at := range w.rand.Perm(len(w.nodes)) {
		regions = append(regions, w.nodes[at].Region)
	}
	w.must(mergetest.Heal(w.ctx, regions...))
	// What was under way all the while must change nothing.
	for _, p := range w.flying[:min(2, len(w.flying))] {
		w.receive(&p)
	}
}
