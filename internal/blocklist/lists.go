package blocklist

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/outbound"
)

// The State of these changes is a Rule, and their Turn is the Ledger's.
const (
	Added   change.Kind = "blocklist.added"
	Removed change.Kind = "blocklist.removed"
)

type Options struct {
	// AllowOnly blocks whatever no entry allows.
	AllowOnly bool
	// OwnHosts are the operator's, without ports. Only an entry blocks them.
	OwnHosts []string
	// Feeds are paths and URLs. Refresh is the time between two readings, or 0 for only the first.
	Feeds   []string
	Refresh time.Duration
	// Folder keeps the last good list of each feed.
	Folder string
	Client *outbound.Client
	Log    *slog.Logger
}

// Lists holds the entries and the feeds in memory. It must be subscribed to the store's changes, and then loaded.
type Lists struct {
	store      Store
	options    Options
	generation atomic.Uint64

	mu             sync.RWMutex
	generations    uint64
	blocks, allows *rules
	feeds          []*feed
	// turn is the last that was applied. Later ones wait in news, since those of other nodes come in any order.
	turn int64
	news map[int64]change.Change
	// loading keeps all news, to be applied again to what is being read.
	loading bool
}

func NewLists(store Store, options Options) *Lists {
	l := &Lists{store: store, options: options, blocks: newRules(Block), allows: newRules(Allow), news: map[int64]change.Change{}}
	for _, source := range options.Feeds {
		if !slices.ContainsFunc(l.feeds, func(f *feed) bool { return f.source == source }) {
			l.feeds = append(l.feeds, &feed{source: source, state: FeedState{Name: nameOf(source)}})
		}
	}
	l.advance()
	return l
}

// advance outdates all verdicts. The caller holds mu.
func (l *Lists) advance() {
	if l.options.AllowOnly || l.blocks.size() > 0 || slices.ContainsFunc(l.feeds, func(f *feed) bool { return len(f.keys) > 0 }) {
		l.generations++
		l.generation.Store(l.generations)
	} else {
		l.generation.Store(0)
	}
}

func (l *Lists) Changed(changes []change.Change) {
	for i := range changes {
		if c := &changes[i]; c.Kind == Added || c.Kind == Removed {
			l.mu.Lock()
			l.news[c.Turn] = *c
			l.applyNews()
			l.mu.Unlock()
		}
	}
}

func (l *Lists) applyNews() {
	for c, found := l.news[l.turn+1]; found; c, found = l.news[l.turn+1] {
		l.turn++
		var rule Rule
		if json.Unmarshal([]byte(c.State), &rule) != nil {
			continue
		}
		if held := choose(rule.Action, l.blocks, l.allows); c.Kind == Added {
			held.put(c.ID, rule)
		} else {
			held.remove(rule)
		}
	}
	if !l.loading {
		maps.DeleteFunc(l.news, func(turn int64, _ change.Change) bool { return turn <= l.turn })
	}
	l.advance()
}

func choose(action Action, blocks, allows *rules) *rules {
	if action == Allow {
		return allows
	}
	return blocks
}

func (l *Lists) Lost(ctx context.Context) error { return l.Load(ctx) }

// Load reads all entries. It reads the turn first, so whatever changes meanwhile is applied on top.
func (l *Lists) Load(ctx context.Context) error {
	const batch = 4096
	l.mu.Lock()
	l.loading = true
	clear(l.news)
	l.mu.Unlock()

	ledger, err := l.store.BlocklistLedger(ctx)
	if err != nil {
		return err
	}
	blocks, allows := newRules(Block), newRules(Allow)
	for after, more := int64(0), true; more; {
		entries, err := l.store.BlocklistEntries(ctx, after, batch)
		if err != nil {
			return err
		}
		for _, e := range entries {
			choose(e.Action, blocks, allows).put(e.ID, e.Rule)
			after = e.ID
		}
		more = len(entries) == batch
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	l.blocks, l.allows, l.turn, l.loading = blocks, allows, ledger.Turn, false
	l.applyNews()
	return nil
}
