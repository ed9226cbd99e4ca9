package link

import (
	"context"
	"iter"
	"math/rand/v2"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/jaunt/jaunt/internal/access"
)

const (
	// cheapCount is how many links may be counted or skipped for each call. What lies beyond is remembered for rememberedFor.
	cheapCount    = 10_000
	rememberedFor = time.Minute
	rankingBatch  = 256
)

// Tally sums up the links of a space that are not deleted. Clicks are those of their counters.
type Tally struct{ Links, Clicks int64 }

type RankingStore interface {
	// TallyLinks leaves out the links that have the mark and are deleted.
	TallyLinks(ctx context.Context, spaceID int64, deleted Mark) (Tally, error)
	// RankedPositions skips some links of the whole space, in the scan's order, and gives the places of the next.
	RankedPositions(ctx context.Context, scan Scan, skip int64) ([]Position, error)
	// RecentLinksTo looks for a destination among the newest links with a mark.
	RecentLinksTo(ctx context.Context, spaceID int64, mark Mark, newest int, url string) ([]int64, error)
	ClickedLinks(ctx context.Context, ids []int64, found func(*Link)) error
}

// Rankings serves the callers who page by number and want totals, neither of which an index gives.
type Rankings struct {
	links *Service
	store RankingStore
	// slow lets one call at a time read through a large space.
	slow      *semaphore.Weighted
	tallies   recent[int64, Tally]
	bookmarks recent[bookmark, Position]
}

// bookmark says that a key has read a ranking up to an offset.
type bookmark struct {
	keyID, spaceID, offset int64
	order                  Order
	descending             bool
}

func NewRankings(links *Service, store RankingStore) *Rankings {
	return &Rankings{links: links, store: store, slow: semaphore.NewWeighted(1)}
}

// Tally sums up the caller's own space. For a large one it may be a minute old.
func (r *Rankings) Tally(ctx context.Context, caller access.Caller) (Tally, error) {
	spaceID, err := r.links.Guard.Enter(ctx, caller, access.SpaceRef{}, access.Viewer)
	if err != nil {
		return Tally{}, err
	}
	if tally, found := r.tallies.get(spaceID); found {
		return tally, nil
	}
	beyond, err := r.store.RankedPositions(ctx, Scan{SpaceID: spaceID, Order: ByCreation, Deleted: true, Limit: 1}, cheapCount)
	if err != nil {
		return Tally{}, err
	}
	large := len(beyond) > 0
	if large {
		if err := r.slow.Acquire(ctx, 1); err != nil {
			return Tally{}, err
		}
		defer r.slow.Release(1)
		if tally, found := r.tallies.get(spaceID); found {
			return tally, nil
		}
	}
	// If the counts cannot be saved now, a total that is a little old beats none.
	_ = r.links.Counters.Flush(ctx)
	tally, err := r.store.TallyLinks(ctx, spaceID, statusMark(Deleted))
	if large && err == nil {
		r.tallies.put(spaceID, tally)
	}
	return tally, err
}

// Window is a stretch of a space's links, archived ones included. With Shuffled, they are drawn from the newest 10,000.
type Window struct {
	Order                Order
	Descending, Shuffled bool
	Offset               int64
	Limit                int
}

// Read yields a window of the caller's own space in batches, and stops after an error. In a large space, a window
// that starts where the same key's last one ended goes on from that very link.
func (r *Rankings) Read(ctx context.Context, caller access.Caller, w Window) iter.Seq2[[]View, error] {
	return func(yield func([]View, error) bool) {
		spaceID, err := r.links.Guard.Enter(ctx, caller, access.SpaceRef{}, access.Viewer)
		emit := func(links []Link) bool {
			views, err := r.viewsOf(ctx, links)
			return yield(views, err) && err == nil
		}
		switch {
		case err != nil || w.Limit <= 0:
		case w.Shuffled:
			err = r.draw(ctx, spaceID, w.Limit, emit)
		default:
			err = r.follow(ctx, bookmark{caller.KeyID, spaceID, w.Offset, w.Order, w.Descending}, w.Limit, emit)
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

func (r *Rankings) follow(ctx context.Context, at bookmark, limit int, emit func([]Link) bool) (err error) {
	scan := Scan{SpaceID: at.spaceID, Order: at.order, Descending: at.descending}
	if scan.After, err = r.seek(ctx, at); err != nil || at.offset > 0 && scan.After.ID == 0 {
		return err
	}
	for ; limit > 0; limit -= scan.Limit {
		scan.Limit = min(limit, rankingBatch)
		batch, err := r.links.Store.ScanLinks(ctx, scan)
		if err != nil {
			return err
		}
		links := make([]Link, len(batch))
		for i := range batch {
			links[i], scan.After = batch[i].Link, batch[i].Position
		}
		if at.offset += int64(len(batch)); !emit(links) {
			return nil
		}
		if len(batch) < scan.Limit {
			break
		}
	}
	if at.offset > cheapCount {
		r.bookmarks.put(at, scan.After)
	}
	return nil
}

// seek returns the place of the link before the offset. It is zero at the start, and past the end.
func (r *Rankings) seek(ctx context.Context, at bookmark) (Position, error) {
	if position, found := r.bookmarks.get(at); found || at.offset == 0 {
		return position, nil
	}
	if at.offset > cheapCount {
		if err := r.slow.Acquire(ctx, 1); err != nil {
			return Position{}, err
		}
		defer r.slow.Release(1)
	}
	found, err := r.store.RankedPositions(ctx, Scan{SpaceID: at.spaceID, Order: at.order, Descending: at.descending, Limit: 1}, at.offset-1)
	if len(found) == 0 {
		return Position{}, err
	}
	return found[0], err
}

func (r *Rankings) draw(ctx context.Context, spaceID int64, limit int, emit func([]Link) bool) error {
	pool, err := r.store.RankedPositions(ctx, Scan{SpaceID: spaceID, Order: ByCreation, Descending: true, Limit: cheapCount}, 0)
	if err != nil {
		return err
	}
	rand.Shuffle(len(pool), func(i, j int) { pool[i], pool[j] = pool[j], pool[i] })
	for pool = pool[:min(limit, len(pool))]; len(pool) > 0; {
		ids := make([]int64, min(len(pool), rankingBatch))
		for i := range ids {
			ids[i], pool = pool[0].ID, pool[1:]
		}
		if links, err := r.inOrder(ctx, ids); err != nil || !emit(links) {
			return err
		}
	}
	return nil
}

// inOrder leaves out the links that have been deleted.
func (r *Rankings) inOrder(ctx context.Context, ids []int64) (links []Link, err error) {
	byID := map[int64]*Link{}
	err = r.store.ClickedLinks(ctx, ids, func(l *Link) { byID[l.ID] = l })
	for _, id := range ids {
		if l := byID[id]; l != nil && l.DeletedAt.IsZero() {
			links = append(links, *l)
		}
	}
	return links, err
}

func (r *Rankings) viewsOf(ctx context.Context, links []Link) ([]View, error) {
	views, counted, now := make([]View, len(links)), make([]*View, len(links)), time.Now()
	for i := range links {
		views[i], counted[i] = r.links.view(links[i], now), &views[i]
	}
	return views, r.links.addClicks(ctx, counted...)
}

// recent holds the last few values for rememberedFor.
type recent[K comparable, V any] struct {
	mu    sync.Mutex
	next  int
	slots [128]struct {
		key   K
		value V
		until time.Time
	}
}

func (r *recent[K, V]) get(key K) (value V, found bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	latest := time.Now()
	for i := range r.slots {
		if slot := &r.slots[i]; slot.key == key && slot.until.After(latest) {
			value, found, latest = slot.value, true, slot.until
		}
	}
	return value, found
}

func (r *recent[K, V]) put(key K, value V) {
	r.mu.Lock()
	defer r.mu.Unlock()
	slot := &r.slots[r.next]
	slot.key, slot.value, slot.until = key, value, time.Now().Add(rememberedFor)
	r.next = (r.next + 1) % len(r.slots)
}
