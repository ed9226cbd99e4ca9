package link

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/code"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/page"
	"github.com/jaunt/jaunt/internal/text"
)

// Only a Catalog has these orders. Visits are the clicks of people and of bots.
const (
	ByURL    Order = "url"
	ByTitle  Order = "title"
	ByVisits Order = "visits"
)

const (
	// catalogReaders is how many calls may read through a space at once, so that the store keeps connections for the others.
	catalogReaders = 2
	// deepestSort is the furthest that a page may start in an order without an index, for which all before it is kept sorted.
	deepestSort = 100_000
)

// Criteria select links that are not deleted. A zero part selects all.
type Criteria struct {
	Tags, WithoutTags TagSet
	DomainID          int64
	// From and To bound the time of creation. To is exclusive.
	From, To                   time.Time
	WithoutUsedUp, WithoutPast bool
	Order                      Order
	Descending                 bool
}

// TagSet fits a link that has any of the tags, or else All.
type TagSet struct {
	Names []string
	All   bool
}

type CatalogStore interface {
	SelectLinks(ctx context.Context, spaceID int64, c *Criteria, span page.Span) (ids []int64, err error)
	CountSelectedLinks(ctx context.Context, spaceID int64, c Criteria) (int64, error)
	EachSelectedLink(ctx context.Context, spaceID int64, c *Criteria, visit func(*Link)) error
	EachTagCount(ctx context.Context, spaceID int64, order TagOrder, descending bool, visit func(TagCount)) error
}

// Catalog answers for the caller's own space what no index can: any mix of filters and orders, with page numbers and
// totals. It may read the whole space for that, in flat memory and within a time limit.
type Catalog struct {
	rankings *Rankings
	links    *Service
	jobs     *Jobs
	store    CatalogStore
	timeout  time.Duration
	readers  *semaphore.Weighted
}

func NewCatalog(rankings *Rankings, jobs *Jobs, store CatalogStore, timeout time.Duration) *Catalog {
	return &Catalog{
		rankings: rankings, links: rankings.links, jobs: jobs, store: store, timeout: timeout, readers: semaphore.NewWeighted(catalogReaders),
	}
}

func (c *Catalog) bounded(ctx context.Context, caller access.Caller, read func(ctx context.Context, spaceID int64) error) error {
	spaceID, err := c.links.Guard.Enter(ctx, caller, access.SpaceRef{}, access.Viewer)
	if err != nil {
		return err
	}
	limited, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	if err = c.readers.Acquire(limited, 1); err == nil {
		defer c.readers.Release(1)
		err = read(limited, spaceID)
	}
	if err != nil && errors.Is(limited.Err(), context.DeadlineExceeded) {
		return fault.New(fault.Invalid, "query_too_slow", fmt.Sprintf(
			"the list ran past this server's query-timeout of %v; narrow it by a tag or by dates", c.timeout))
	}
	return err
}

// Select counts the links that fit the criteria and hold the term, in any case, in their destination, code, title, tags
// or domain. Those in the span come in batches, which stop after an error.
func (c *Catalog) Select(
	ctx context.Context, caller access.Caller, criteria Criteria, term string, span page.Span,
) (batches iter.Seq2[[]View, error], total int64, err error) {
	if err := cmp.Or(text.Line("q", term, maxQuery), criteria.Tags.clean(), criteria.WithoutTags.clean()); err != nil {
		return nil, 0, err
	}
	var ids []int64
	err = c.bounded(ctx, caller, func(ctx context.Context, spaceID int64) (err error) {
		if criteria.Order == ByClicks || criteria.Order == ByVisits {
			// If the counts cannot be saved now, an order that is a little old beats none.
			_ = c.links.Counters.Flush(ctx)
		}
		if term == "" {
			ids, total, err = c.selectInStore(ctx, caller, spaceID, &criteria, span)
			return err
		}
		// Searching here, not in SQL, folds case alike on every engine.
		folded := code.Fold(term)
		holds := func(part string) bool { return strings.Contains(code.Fold(part), folded) }
		homes := c.links.Domains.AddedLike(holds)
		return c.store.EachSelectedLink(ctx, spaceID, &criteria, func(l *Link) {
			if homes[l.DomainID] || holds(l.URL) || holds(l.Code) || holds(l.Title) || slices.ContainsFunc(l.Details.Tags, holds) {
				if span.Has(total) {
					ids = append(ids, l.ID)
				}
				total++
			}
		})
	})
	return func(yield func([]View, error) bool) {
		for batch := range slices.Chunk(ids, rankingBatch) {
			if views, err := c.viewsByID(ctx, batch); !yield(views, err) || err != nil {
				return
			}
		}
	}, total, err
}

func (c *Catalog) selectInStore(
	ctx context.Context, caller access.Caller, spaceID int64, criteria *Criteria, span page.Span,
) (ids []int64, total int64, err error) {
	if criteria.selectAll() {
		var tally Tally
		tally, err = c.rankings.Tally(ctx, caller)
		total = tally.Links
	} else {
		total, err = c.store.CountSelectedLinks(ctx, spaceID, *criteria)
	}
	if err != nil || span.Offset > total {
		return nil, total, err
	}
	if span.Offset >= deepestSort && slices.Contains([]Order{ByURL, ByTitle, ByVisits}, criteria.Order) {
		return nil, 0, fault.Field("page", fmt.Sprintf("in this order, pages reach only the first %d links; narrow the list", deepestSort))
	}
	ids, err = c.store.SelectLinks(ctx, spaceID, criteria, span)
	return ids, total, err
}

func (c *Criteria) selectAll() bool {
	return len(c.Tags.Names)+len(c.WithoutTags.Names) == 0 && c.DomainID == 0 && c.From.IsZero() && c.To.IsZero() &&
		!c.WithoutUsedUp && !c.WithoutPast
}

func (c *Catalog) viewsByID(ctx context.Context, ids []int64) ([]View, error) {
	links, err := c.rankings.inOrder(ctx, ids)
	if err != nil {
		return nil, err
	}
	return c.rankings.viewsOf(ctx, links)
}

func (t *TagSet) clean() (err error) {
	t.Names, err = cleanTags(t.Names)
	return err
}

// Existing returns the oldest link of the caller's own space that has the draft's destination and domain, and whichever
// of code, tags, start, expiry and limit it gives. Without a code it looks among the newest links to the same host, and
// passes over those that are somebody's or that visitors cannot open.
func (c *Catalog) Existing(ctx context.Context, caller access.Caller, d *Draft) (none View, found bool, err error) {
	s := c.links
	spaceID, err := s.Guard.Enter(ctx, caller, access.SpaceRef{}, access.Editor)
	if err != nil {
		return none, false, err
	}
	home, err := s.Domains.Named(d.Domain)
	if err != nil {
		return none, false, err
	}
	var wanted Link
	if wanted.URL, err = s.Policy.cleanURL(d.URL.Value); err != nil {
		return none, false, err
	}
	if wanted.Details.Tags, err = cleanTags(d.Tags.Value); err != nil {
		return none, false, err
	}
	var ids []int64
	if d.Code.Given {
		var l Link
		if l, err = s.Find(ctx, caller, Address{Domain: d.Domain, Code: d.Code.Value}, access.Viewer); fault.Is(err, fault.NotFound) {
			return none, false, nil
		}
		ids = []int64{l.ID}
	} else {
		ids, err = c.rankings.store.RecentLinksTo(ctx, spaceID, hostMark(wanted.host()), sameHostReach, wanted.URL)
	}
	if err != nil {
		return none, false, err
	}
	for batch := range slices.Chunk(ids, rankingBatch) {
		views, err := c.viewsByID(ctx, batch)
		if err != nil {
			return none, false, err
		}
		for _, v := range views {
			if v.SpaceID == spaceID && v.DomainID == home.ID && v.URL == wanted.URL && d.describes(&v, wanted.Details.Tags) {
				return v, true, nil
			}
		}
	}
	return none, false, nil
}

func (d *Draft) describes(v *View, tags []string) bool {
	b := v.Behaviour()
	sameTime := func(a, b time.Time) bool { return a.Unix() == b.Unix() }
	// A link that has ended is what was asked for only if the draft names that end.
	open := v.Status.Redirects() || v.Status == Scheduled && d.StartsAt.Given || v.Status == Expired && d.ExpiresAt.Given ||
		v.Status == StatusUsedUp && d.MaxClicks.Given
	return (d.Code.Given || open && v.ExternalID == "" && b.PasswordHash == "" && !b.Private) &&
		d.MaxClicks.Or(b.MaxClicks) == b.MaxClicks && sameTime(d.StartsAt.Or(b.StartsAt), b.StartsAt) &&
		sameTime(d.ExpiresAt.Or(v.ExpiresAt), v.ExpiresAt) &&
		(len(tags) == 0 || slices.Equal(slices.Sorted(slices.Values(tags)), slices.Sorted(slices.Values(v.Details.Tags))))
}
