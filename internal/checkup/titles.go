package checkup

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/pause"
	"github.com/jaunt/jaunt/internal/rarely"
	"github.com/jaunt/jaunt/internal/wake"
)

const (
	maxNews = 4096
	// Links beyond these numbers wait in the store for a later sweep.
	maxWaiting        = 1024
	maxWaitingPerHost = 128
)

// Titles looks up the titles of links that have none. The change feed makes that prompt, and sweeps through the store
// find whatever is left: from before the start, from a burst, or to be tried again.
type Titles struct {
	Options
	firstRetry time.Duration
	news       chan news
	// replan tells Run that sweepAt has changed.
	replan  chan struct{}
	running sync.WaitGroup
	warning rarely.Gate

	mu      sync.Mutex
	waiting map[int64]bool
	perHost map[string]int
	// sweepAt is zero if no sweep is needed.
	sweepAt time.Time
}

type news struct {
	linkID int64
	// titled says that an owner set or cleared the title.
	titled bool
}

// NewTitles takes the pause after a look-up's first failure. Later pauses are longer.
func NewTitles(o Options, firstRetry time.Duration) *Titles {
	return &Titles{
		Options: o, firstRetry: firstRetry, news: make(chan news, maxNews), replan: make(chan struct{}, 1),
		waiting: map[int64]bool{}, perHost: map[string]int{},
	}
}

func (t *Titles) Changed(changes []change.Change) {
	for i := range changes {
		c := &changes[i]
		if c.Kind != change.LinkCreated && c.Kind != change.LinkEdited {
			continue
		}
		select {
		case t.news <- news{c.ID, c.Kind == change.LinkEdited && slices.Contains(c.Fields, "title")}:
		default:
			t.sweepIn(t.firstRetry)
			return
		}
	}
}

func (t *Titles) Lost(context.Context) error {
	t.sweepIn(0)
	return nil
}

// Run works until ctx ends.
func (t *Titles) Run(ctx context.Context) {
	defer t.running.Wait()
	t.running.Go(func() { t.followNews(ctx) })
	t.sweepIn(0)
	var due <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-t.replan:
			t.mu.Lock()
			if !t.sweepAt.IsZero() {
				due = time.After(time.Until(t.sweepAt))
			}
			t.mu.Unlock()
		case <-due:
			began := time.Now()
			t.recoverFrom(ctx, t.sweep(ctx))
			// A sweep reads every link, which may take only a tenth of the time.
			pause.For(ctx, 9*time.Since(began))
		}
	}
}

func (t *Titles) sweepIn(pause time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if at := time.Now().Add(pause); t.sweepAt.IsZero() || at.Before(t.sweepAt) {
		t.sweepAt = at
		wake.Up(t.replan)
	}
}

func (t *Titles) recoverFrom(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		if t.warning.Open(time.Now(), 10*time.Minute) {
			t.Log.Warn("title look-ups pause", "error", err)
		}
		t.sweepIn(afterStoreFailure)
	}
}

func (t *Titles) sweep(ctx context.Context) error {
	t.mu.Lock()
	t.sweepAt = time.Time{}
	t.mu.Unlock()
	for after := int64(0); ctx.Err() == nil; {
		links, err := t.Store.LinksToCheck(ctx, after, linksPerPage)
		if err != nil || len(links) == 0 {
			return err
		}
		after = links[len(links)-1].ID
		if err := t.consider(ctx, links); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (t *Titles) followNews(ctx context.Context) {
	for {
		var batch []news
		select {
		case <-ctx.Done():
			return
		case first := <-t.news:
			for batch = append(batch, first); len(t.news) > 0 && len(batch) < linksPerPage; {
				batch = append(batch, <-t.news)
			}
		}
		t.recoverFrom(ctx, t.hear(ctx, batch))
	}
}

func (t *Titles) hear(ctx context.Context, batch []news) error {
	var ids, titled []int64
	for _, n := range batch {
		if ids = append(ids, n.linkID); n.titled {
			titled = append(titled, n.linkID)
		}
	}
	if len(titled) > 0 {
		if err := t.leaveToOwners(ctx, titled); err != nil {
			return err
		}
	}
	links, err := t.Store.LinksToCheckAgain(ctx, ids)
	if err != nil {
		return err
	}
	return t.consider(ctx, links)
}

// consider starts the look-ups that are due, and plans a sweep for those that will be.
func (t *Titles) consider(ctx context.Context, links []link.Link) error {
	links = slices.DeleteFunc(links, func(l link.Link) bool { return !t.lacksTitle(&l) })
	lookups, err := t.Store.Lookups(ctx, idsOf(links))
	if err != nil {
		return err
	}
	for i := range links {
		l := &links[i]
		switch due, open := lookups[l.ID].dueFor(l); {
		case !open:
		case time.Until(due) > 0:
			t.sweepIn(time.Until(due))
		default:
			if at, isWeb := targetOf(l.URL); isWeb {
				t.start(ctx, l.ID, at.host)
			} else if l.Title != "" {
				err = errors.Join(err, t.dropTitle(ctx, l.ID, l.URL))
			}
		}
	}
	return err
}

func (t *Titles) start(ctx context.Context, linkID int64, host string) {
	t.mu.Lock()
	known, full := t.waiting[linkID], len(t.waiting) >= maxWaiting || t.perHost[host] >= maxWaitingPerHost
	if !known && !full {
		t.waiting[linkID] = true
		t.perHost[host]++
	}
	t.mu.Unlock()
	switch {
	case known:
	case full:
		t.sweepIn(t.firstRetry)
	default:
		t.running.Go(func() {
			t.Pacer.do(ctx, host, true, func() bool {
				// From here on, news of an edit starts a look-up of its own.
				t.stopWaiting(linkID, host)
				sent, err := t.lookUp(ctx, linkID, host)
				t.recoverFrom(ctx, err)
				return sent
			})
		})
	}
}

func (t *Titles) stopWaiting(linkID int64, host string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.waiting, linkID)
	if t.perHost[host]--; t.perHost[host] == 0 {
		delete(t.perHost, host)
	}
}
