package link

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/page"
	"github.com/jaunt/jaunt/internal/text"
)

const (
	// A list that has read for this long returns what it has, with a cursor to go on from.
	searchTime   = 100 * time.Millisecond
	maxScanBatch = 1024

	newestFirst = "-" + string(ByCreation)
	byRelevance = "relevance"
)

// Query selects links of one space.
type Query struct {
	Space access.SpaceRef
	Filter
	// Expiring selects the links that redirect, end within ExpiringSpan, and were clicked within the last.
	Expiring bool
	// Cold selects the links that housekeeping has moved to the cold archive, which has nothing to do with Archived.
	Cold bool
	// Sort is an Order, after "-" for descending. The default is newest first, which "relevance" starts with the exact hits of a search.
	Sort string
	Page page.Request
}

type cursor struct {
	Sort string `json:"sort"`
	// Stage counts from 1 in a search that puts exact hits first, and is 0 in any other list.
	Stage int      `json:"stage,omitzero"`
	After Position `json:"after"`
}

// listing is a page in the making.
type listing struct {
	*Service
	query   *Query
	matches func(*Link, time.Time) bool
	scan    Scan
	stages  []stage
	at      cursor
	limit   int
	start   time.Time
	result  page.Of[View]
}

func (s *Service) List(ctx context.Context, caller access.Caller, q Query) (none page.Of[View], err error) {
	spaceID, err := s.Guard.Enter(ctx, caller, q.Space, access.Viewer)
	if err != nil {
		return none, err
	}
	l := &listing{Service: s, query: &q}
	if err := l.open(spaceID); err != nil || q.Status == Blocked && s.Blocklist.Generation() == 0 {
		return none, err
	}
	if l.scan.Order == ByClicks && q.Page.Cursor == "" {
		// If the counts cannot be saved now, an order that is a little old beats none.
		_ = s.Counters.Flush(ctx)
	}
	l.start = time.Now()
	for i := max(l.at.Stage-1, 0); i < len(l.stages) && l.result.Next == ""; i++ {
		if err := l.read(ctx, i); err != nil {
			return none, err
		}
		l.at.Stage, l.at.After = l.at.Stage+1, Position{}
	}
	views := make([]*View, len(l.result.Items))
	for i := range views {
		views[i] = &l.result.Items[i]
	}
	return l.result, s.addClicks(ctx, views...)
}

func (l *listing) open(spaceID int64) (err error) {
	q := l.query
	sort := cmp.Or(q.Sort, newestFirst)
	order, descending := strings.CutPrefix(sort, "-")
	if sort == byRelevance {
		order, descending = string(ByCreation), true
	}
	if !slices.Contains([]Order{ByCreation, ByClicks, ByCode}, Order(order)) {
		return fault.Field("sort", fmt.Sprintf(
			`sort must be created_at, clicks or code, after "-" for descending, or relevance; not %q`, text.Excerpt(sort)))
	}
	l.at.Sort = sort
	if l.limit, err = page.Open(q.Page, &l.at); err != nil {
		return err
	}
	if l.matches, err = l.matcher(&q.Filter); err != nil {
		return err
	}
	l.scan = l.scanFor(&q.Filter, spaceID)
	l.scan.Order, l.scan.Descending, l.scan.Cold = Order(order), descending, q.Cold
	if q.Expiring && q.Code == "" && q.ExternalID == "" {
		l.scan.Index = Index{ExpiringAt: time.Now()}
	}

	l.stages = []stage{{Index: l.scan.Index, takes: takesAll}}
	searching := sort == byRelevance && strings.TrimSpace(q.Text) != "" && l.scan.Index == Index{}
	if searching && q.Page.Cursor == "" {
		l.at.Stage = 1
	}
	if searching && l.at.Stage > 0 {
		l.stages = l.searchStages(q.Text)
	}
	if l.at.Sort != sort || strings.ContainsRune(l.at.After.Text, 0) || l.at.Stage < 0 || l.at.Stage > len(l.stages) {
		return page.ErrCursor
	}
	return nil
}

// read adds the links of one stage, until they run out or the page has a cursor. It reads at least one batch.
func (l *listing) read(ctx context.Context, number int) error {
	scan := l.scan
	scan.Index, scan.Limit = l.stages[number].Index, l.limit+1
	for more := !l.stages[number].absent; more && l.result.Next == ""; scan.Limit = min(4*scan.Limit, maxScanBatch) {
		scan.After = l.at.After
		batch, err := l.Store.ScanLinks(ctx, scan)
		if err != nil {
			return err
		}
		wanted, err := l.choose(ctx, batch, number)
		if err != nil {
			return err
		}
		full := false
		for i := range batch {
			if wanted[batch[i].Link.ID] {
				if full = len(l.result.Items) == l.limit; full {
					break
				}
				l.result.Items = append(l.result.Items, l.view(batch[i].Link, l.start))
			}
			l.at.After = batch[i].Position
		}
		if more = len(batch) == scan.Limit; full || more && time.Since(l.start) > searchTime {
			l.result.Next = page.Cursor(l.at)
		}
	}
	return nil
}

// choose returns the IDs of the links that belong to the list, in this stage.
func (l *listing) choose(ctx context.Context, batch []Found, number int) (map[int64]bool, error) {
	wanted := map[int64]bool{}
	var ending []int64
	for i := range batch {
		switch found := &batch[i].Link; {
		case l.query.Cold && !batch[i].Cold:
		case !l.matches(found, l.start) || slices.IndexFunc(l.stages, func(s stage) bool { return s.takes(found) }) != number:
		case !l.query.Expiring:
			wanted[found.ID] = true
		case !found.ExpiresAt.IsZero() && found.ExpiresAt.Sub(l.start) <= ExpiringSpan && l.statusOf(found, l.start).Redirects():
			ending = append(ending, found.ID)
		}
	}
	if len(ending) == 0 {
		return wanted, nil
	}
	counts, err := l.Counters.Counts(ctx, ending)
	for id, count := range counts {
		wanted[id] = l.start.Sub(count.LastAt) <= ExpiringSpan
	}
	return wanted, err
}

// Labelled returns the IDs of a space's links with the tag and the external ID, of which one may be empty.
func (s *Service) Labelled(ctx context.Context, caller access.Caller, spaceID int64, tag, externalID string) ([]int64, error) {
	if _, err := s.Guard.Enter(ctx, caller, access.SpaceRef{ID: spaceID}, access.Viewer); err != nil {
		return nil, err
	}
	if err := checkLabels(tag, externalID); err != nil {
		return nil, err
	}
	return s.Store.LinkIDs(ctx, spaceID, normalTag(tag), externalID)
}
