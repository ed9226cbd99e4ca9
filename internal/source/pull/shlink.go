package pull

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/rule"
	"github.com/jaunt/jaunt/internal/shlinkrule"
	"github.com/jaunt/jaunt/internal/source"
	"github.com/jaunt/jaunt/internal/source/jsonl"
)

// shlink lists links by their codes. Unlike their dates, those are hardly ever equal.
type shlink struct {
	*caller
	// prefix has the newest version of the API that the server knows.
	prefix string
	// fixedPageSize is set for an old server that ignores itemsPerPage, and lacksRules for one before version 4.
	fixedPageSize int
	lacksRules    bool
}

func newShlink(c *caller) *shlink {
	c.name = "Shlink"
	c.header.Set("X-Api-Key", c.key)
	c.trimBase("/rest/v3", "/rest/v2", "/rest/v1", "/rest")
	return &shlink{caller: c}
}

type shlinkPage struct {
	Data       rows `json:"data"`
	Pagination struct {
		ItemsPerPage count `json:"itemsPerPage"`
		TotalItems   count `json:"totalItems"`
	} `json:"pagination"`
}

// page is nil if the answer is 404.
func (s *shlink) page(ctx context.Context, path string, query url.Values, number, size int) (*shlinkPage, error) {
	query.Set("page", strconv.Itoa(number))
	query.Set("itemsPerPage", strconv.Itoa(size))
	a, err := s.call(ctx, s.prefix+path, query, nil)
	if err != nil || a.isMissing() {
		return nil, err
	}
	var body struct {
		ShortURLs *shlinkPage `json:"shortUrls"`
		Visits    *shlinkPage `json:"visits"`
	}
	err = json.Unmarshal(a.body, &body)
	page := body.ShortURLs
	if page == nil {
		page = body.Visits
	}
	if err != nil || page == nil || page.Data == nil || page.Pagination.TotalItems < 0 {
		return nil, s.foreign(a)
	}
	return page, nil
}

func (s *shlink) check(ctx context.Context) error {
	for _, s.prefix = range []string{"/rest/v3", "/rest/v2", "/rest/v1"} {
		page, err := s.page(ctx, "/short-urls", url.Values{}, 1, 1)
		if err != nil {
			return err
		}
		if page != nil {
			if size := int(page.Pagination.ItemsPerPage); size > 1 {
				s.fixedPageSize = size
			}
			return nil
		}
	}
	return s.foreign(answer{status: 404})
}

func (s *shlink) list(ctx context.Context, offset, limit int) (listing, error) {
	size := s.fixedPageSize
	if size == 0 {
		size = sizeFor(offset, limit)
	}
	page, err := s.page(ctx, "/short-urls", url.Values{"orderBy": {"shortCode"}, jsonl.Parameter: {"1"}}, offset/size+1, size)
	if err != nil {
		return listing{}, err
	}
	if page == nil {
		return listing{}, s.foreign(answer{status: 404})
	}
	found := listing{start: offset - offset%size, total: int(page.Pagination.TotalItems), rigid: s.fixedPageSize != 0}
	for _, row := range page.Data {
		found.entries = append(found.entries, shlinkEntry(row))
	}
	return found, nil
}

// sizeFor picks the size of page, up to limit, whose page with the offset on it reaches farthest.
func sizeFor(offset, limit int) (best int) {
	best = limit
	for size := limit; size > limit/2; size-- {
		if size-offset%size > best-offset%best {
			best = size
		}
	}
	return best
}

type shlinkLink struct {
	ShortCode        string   `json:"shortCode"`
	Domain           string   `json:"domain"`
	LongURL          string   `json:"longUrl"`
	Title            string   `json:"title"`
	Tags             []string `json:"tags"`
	DateCreated      string   `json:"dateCreated"`
	Crawlable        bool     `json:"crawlable"`
	ForwardQuery     *bool    `json:"forwardQuery"`
	HasRedirectRules *bool    `json:"hasRedirectRules"`
	Meta             struct {
		ValidSince string `json:"validSince"`
		ValidUntil string `json:"validUntil"`
		MaxVisits  *count `json:"maxVisits"`
	} `json:"meta"`
	VisitsSummary struct {
		Total count `json:"total"`
		Bots  count `json:"bots"`
	} `json:"visitsSummary"`
	// Servers before version 4 have these.
	VisitsCount    count `json:"visitsCount"`
	DeviceLongURLs struct {
		Android string `json:"android"`
		IOS     string `json:"ios"`
		Desktop string `json:"desktop"`
	} `json:"deviceLongUrls"`
	Export json.RawMessage `json:"jaunt"`
}

func shlinkEntry(row []byte) entry {
	in, err := decodeRow[shlinkLink](row)
	if in.Export != nil {
		return exportedEntry(in.Export)
	}
	c := checker{err}
	l := &source.Link{
		Address: source.Address{Host: in.Domain, Code: in.ShortCode}, CreatedAt: c.time("dateCreated", in.DateCreated), Counted: true,
		Visits: max(c.count("visitsSummary.total", in.VisitsSummary.Total), c.count("visitsCount", in.VisitsCount)),
		Bots:   c.count("visitsSummary.bots", in.VisitsSummary.Bots),
	}
	l.URL, l.Title = optional.Of(in.LongURL), unlessZero(in.Title)
	l.Tags = optional.Value[[]string]{Given: len(in.Tags) > 0, Value: in.Tags}
	// Servers without the field always forward.
	l.ForwardQuery = optional.Of(in.ForwardQuery == nil || *in.ForwardQuery)
	l.StartsAt = unlessZero(c.time("validSince", in.Meta.ValidSince))
	l.ExpiresAt = unlessZero(c.time("validUntil", in.Meta.ValidUntil))
	if in.Meta.MaxVisits != nil {
		if l.MaxClicks = unlessZero(c.count("maxVisits", *in.Meta.MaxVisits)); !l.MaxClicks.Given {
			l.Withheld = "it allows no visits at its source"
		}
	}
	if in.Crawlable {
		l.Losses = append(l.Losses, "its own line in robots.txt is not kept")
	}
	devices := in.DeviceLongURLs
	for _, device := range [][2]string{{"android", devices.Android}, {"ios", devices.IOS}, {"desktop", devices.Desktop}} {
		if device[1] != "" {
			condition := shlinkrule.Condition{Type: shlinkrule.Device, MatchValue: &device[0]}
			addRule(l, "the URL for "+device[0], shlinkrule.Rule{LongURL: device[1], Conditions: []shlinkrule.Condition{condition}})
		}
	}
	// Some databases sort without regard to case.
	e := newEntry(row, l, c.refusal, strings.ToLower(in.ShortCode))
	e.mayHaveRules = in.HasRedirectRules == nil || *in.HasRedirectRules
	return e
}

func addRule(l *source.Link, name string, r shlinkrule.Rule) {
	translated, matchable, err := r.Translate()
	if err != nil {
		l.Losses = append(l.Losses, fmt.Sprintf("%s is not kept: %v", name, err))
	} else if matchable {
		l.Rules = optional.Of(append(l.Rules.Value, translated))
	}
}

// about gives the path and query for a part of a link.
func about(l *source.Link, part string) (string, url.Values) {
	query := url.Values{}
	if l.Host != "" {
		query.Set("domain", l.Host)
	}
	return "/short-urls/" + l.Address.Code + "/" + part, query
}

func (s *shlink) give(ctx context.Context, e entry, each func(source.Item) error) error {
	if e.Refusal != nil {
		return each(e.Item)
	}
	if e.mayHaveRules && !s.lacksRules {
		if err := s.fetchRules(ctx, e.Link); err != nil {
			return err
		}
	}
	return s.giveWithVisits(ctx, e, each)
}

func (s *shlink) fetchRules(ctx context.Context, l *source.Link) error {
	path, query := about(l, "redirect-rules")
	a, err := s.call(ctx, s.prefix+path, query, nil)
	if err != nil {
		return err
	}
	if a.isMissing() {
		// The route may also have been missed because of the code, or by a proxy.
		routeUnknown := bytes.Contains(a.body, []byte(`/not-found"`)) || bytes.Contains(a.body, []byte(`"NOT_FOUND"`))
		if s.lacksRules = routeUnknown && !strings.Contains(l.Address.Code, "/"); !s.lacksRules {
			l.Losses = append(l.Losses, "Shlink answered 404 when asked for its redirect rules, so none are kept")
		}
		return nil
	}
	var body struct {
		Rules rows `json:"redirectRules"`
	}
	if json.Unmarshal(a.body, &body) != nil || body.Rules == nil {
		return s.foreign(a)
	}
	for i, row := range body.Rules {
		if i == rule.MaxRules {
			l.Losses = append(l.Losses, fmt.Sprintf("only the first %d of its %d redirect rules are kept", i, len(body.Rules)))
			break
		}
		name := fmt.Sprint("redirect rule ", i+1)
		if r, err := decodeRow[shlinkrule.Rule](row); err != nil {
			l.Losses = append(l.Losses, fmt.Sprintf("%s is not kept: %v", name, err))
		} else {
			addRule(l, name, r)
		}
	}
	return nil
}
