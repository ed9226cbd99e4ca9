package click

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/wake"
)

const (
	// Each watcher costs the consumer a look at every click of its space.
	maxWatchers, maxWatchersOfSpace = 256, 32
	// maxUnread clicks wait for a watcher, and further ones are only counted.
	maxUnread = 4096
)

// Watcher receives clicks as they are stored. The pipeline never waits for it.
type Watcher struct {
	all      *watchers
	spaceID  int64
	audience Audience
	ready    chan struct{}

	// all.mu guards these.
	matches func(*Row, []string) bool
	unread  []Click
	missed  int64
	// shownTo has the position after the last click from each journal, since another region's can come by two ways.
	shownTo map[string]uint64
}

type watchers struct {
	changed chan struct{}

	mu      sync.Mutex
	bySpace map[int64][]*Watcher
	count   int
}

// Watch starts a watcher, which must be closed. It heeds no To.
func (p *Pipeline) Watch(f Filter, audience Audience) (*Watcher, error) {
	w := &Watcher{all: &p.watchers, spaceID: f.SpaceID, audience: audience, ready: make(chan struct{}, 1), shownTo: map[string]uint64{}}
	w.Refilter(f)
	all := w.all
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.count >= maxWatchers || len(all.bySpace[f.SpaceID]) >= maxWatchersOfSpace {
		return nil, fault.New(fault.Unavailable, "too_many_streams", fmt.Sprintf(
			"too many live streams are open: the limit is %d for a space and %d in all", maxWatchersOfSpace, maxWatchers))
	}
	if all.bySpace == nil {
		all.bySpace = map[int64][]*Watcher{}
	}
	all.bySpace[f.SpaceID] = append(all.bySpace[f.SpaceID], w)
	all.count++
	wake.Up(all.changed)
	return w, nil
}

// WatchedSpaces returns the spaces that have a watcher.
func (p *Pipeline) WatchedSpaces() []int64 {
	p.watchers.mu.Lock()
	defer p.watchers.mu.Unlock()
	return slices.Collect(maps.Keys(p.watchers.bySpace))
}

// WatchersChanged receives after a watcher has come or gone. It serves one listener.
func (p *Pipeline) WatchersChanged() <-chan struct{} { return p.watchers.changed }

// Show passes another node's clicks to the watchers. It ignores this node's, which they get as they are stored.
func (p *Pipeline) Show(b *Batch) {
	if b.Journal != p.journal.ID() {
		p.watchers.publish(b)
	}
}

// Refilter replaces the filter, but not its space.
func (w *Watcher) Refilter(f Filter) {
	type wanted struct {
		column int
		value  string
	}
	var texts []wanted
	for dimension, value := range f.Dimensions {
		texts = append(texts, wanted{textIndex(dimension), value})
	}
	links, from := slices.Sorted(slices.Values(f.LinkIDs)), f.From.UnixMicro()
	w.all.mu.Lock()
	defer w.all.mu.Unlock()
	w.matches = func(row *Row, batchTexts []string) bool {
		_, listed := slices.BinarySearch(links, row.LinkID)
		return (listed || f.LinkIDs == nil) && (f.DomainID == 0 || f.DomainID == row.DomainID) && row.At >= from &&
			w.audience.has(row.Bot) &&
			!slices.ContainsFunc(texts, func(t wanted) bool { return batchTexts[row.Texts[t.column]] != t.value })
	}
}

// Ready fires when there is something to Take.
func (w *Watcher) Ready() <-chan struct{} { return w.ready }

// Take returns the clicks since the last call, and how many more there was no room for.
func (w *Watcher) Take() (clicks []Click, missed int64) {
	w.all.mu.Lock()
	defer w.all.mu.Unlock()
	clicks, missed, w.unread, w.missed = w.unread, w.missed, nil, 0
	return clicks, missed
}

func (w *Watcher) Close() {
	all := w.all
	all.mu.Lock()
	defer all.mu.Unlock()
	others := slices.DeleteFunc(all.bySpace[w.spaceID], func(other *Watcher) bool { return other == w })
	if all.bySpace[w.spaceID] = others; len(others) == 0 {
		delete(all.bySpace, w.spaceID)
	}
	all.count--
	wake.Up(all.changed)
}

func (all *watchers) publish(b *Batch) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.count == 0 {
		return
	}
	for i := range b.Rows {
		for _, w := range all.bySpace[b.Rows[i].SpaceID] {
			w.offer(b, &b.Rows[i])
		}
	}
}

func (w *Watcher) offer(b *Batch, row *Row) {
	if !w.matches(row, b.Texts) || row.Offset < w.shownTo[b.Journal] {
		return
	}
	w.shownTo[b.Journal] = row.Offset + 1
	if len(w.unread) == maxUnread {
		w.missed++
		return
	}
	w.unread = append(w.unread, row.Click(b.Texts))
	wake.Up(w.ready)
}
