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
	// A search that has read for this long returns what it has, with a cursor to go on from.
	searchTime   = 3 * time.Second
	maxScanBatch = 4096
)

// Query selects links of one space.
type Query struct {
	Space access.SpaceRef
	Filter
	// Sort is an Order, after "-" for descending. The default is newest first.
	Sort string
	Page page.Request
}

type Order string

const (
	ByCreation Order = "created_at"
	ByClicks   Order = "clicks"
	ByCode     Order = "code"
)

// Position is a link's place in an order: by Number or Text, and then by ID.
type Position struct {
	Number int64  `json:"n,omitzero"`
	Text   string `json:"t,omitzero"`
	ID     int64  `json:"id"`
}

// Scan asks the store for the next links of a space.
type Scan struct {
	SpaceID         int64
	Tag, ExternalID string
	// Deleted selects only deleted links, which have no tags. Otherwise they are left out.
	Deleted    bool
	Order      Order
	Descending bool
	// After is zero at the start.
	After Position
	Limit int
}

type Found struct {
	Link     Link
	Position Position
}

type cursor struct {
	Sort  string   `json:"sort"`
	After Position `json:"after"`
}

func (s *Service) List(ctx context.Context, caller access.Caller, q Query) (result page.Of[View], err error) {
	spaceID, err := s.Guard.Enter(ctx, caller, q.Space, access.Viewer)
	if err != nil {
		return result, err
	}
	q.Sort = cmp.Or(q.Sort, "-"+string(ByCreation))
	scan, limit, err := q.scan(spaceID)
	if err != nil {
		return result, err
	}
	matches, err := s.matcher(&q.Filter)
	if err != nil {
		return result, err
	}
	if scan.Order == ByClicks && q.Page.Cursor == "" {
		// If the counts cannot be saved now, an order that is a little old beats none.
		_ = s.Counters.Flush(ctx)
	}

	start := time.Now()
	for more := true; more && result.Next == ""; scan.Limit = min(4*scan.Limit, maxScanBatch) {
		batch, err := s.Store.ScanLinks(ctx, scan)
		if err != nil {
			return result, err
		}
		more = len(batch) == scan.Limit
		full := false
		for i := range batch {
			if matches(&batch[i].Link, start) {
				if full = len(result.Items) == limit; full {
					break
				}
				result.Items = append(result.Items, s.view(batch[i].Link, start))
			}
			scan.After = batch[i].Position
		}
		if full || more && time.Since(start) > searchTime {
			result.Next = page.Cursor(cursor{Sort: q.Sort, After: scan.After})
		}
	}
	views := make([]*View, len(result.Items))
	for i := range views {
		views[i] = &result.Items[i]
	}
	return result, s.addClicks(ctx, views...)
}

func (q *Query) scan(spaceID int64) (scan Scan, limit int, err error) {
	order, descending := strings.CutPrefix(q.Sort, "-")
	if !slices.Contains([]Order{ByCreation, ByClicks, ByCode}, Order(order)) {
		return scan, 0, fault.Field("sort", fmt.Sprintf(
			`sort must be created_at, clicks or code, after "-" for descending, not %q`, text.Excerpt(q.Sort)))
	}
	at := cursor{Sort: q.Sort}
	if limit, err = page.Open(q.Page, &at); err != nil {
		return scan, 0, err
	}
	if at.Sort != q.Sort || strings.ContainsRune(at.After.Text, 0) {
		return scan, 0, page.ErrCursor
	}
	scan = q.indexed(spaceID)
	scan.Order, scan.Descending, scan.After, scan.Limit = Order(order), descending, at.After, limit+1
	return scan, limit, nil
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
