package shlink

import (
	"net/url"
	"regexp"
	"time"

	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/source/jsonl"
)

type summary struct {
	Total   int64 `json:"total"`
	NonBots int64 `json:"nonBots"`
	Bots    int64 `json:"bots"`
}

func summaryOf(people, bots int64) summary { return summary{people + bots, people, bots} }

type shortURL struct {
	ShortCode        string   `json:"shortCode"`
	ShortURL         string   `json:"shortUrl"`
	LongURL          string   `json:"longUrl"`
	DateCreated      *string  `json:"dateCreated"`
	Tags             []string `json:"tags"`
	Meta             meta     `json:"meta"`
	Domain           *string  `json:"domain"`
	Title            *string  `json:"title"`
	Crawlable        bool     `json:"crawlable"`
	ForwardQuery     bool     `json:"forwardQuery"`
	VisitsSummary    summary  `json:"visitsSummary"`
	HasRedirectRules bool     `json:"hasRedirectRules"`
	// Export is for another Jaunt that asks for it.
	Export *jsonl.Line `json:"jaunt,omitzero"`
}

type meta struct {
	ValidSince *string `json:"validSince"`
	ValidUntil *string `json:"validUntil"`
	MaxVisits  *int64  `json:"maxVisits"`
}

func shortURLOf(v *link.View) shortURL {
	b := v.Behaviour()
	shown := shortURL{
		ShortCode: v.Code, ShortURL: readable(v.ShortURL), LongURL: v.URL, DateCreated: dateOf(v.CreatedAt), Tags: v.Details.Tags,
		Meta: meta{dateOf(b.StartsAt), dateOf(v.ExpiresAt), orNull(b.MaxClicks)}, Title: orNull(v.Title),
		// Jaunt's robots.txt closes no link.
		Crawlable: true, ForwardQuery: !v.Flags.Has(link.IgnoresQuery),
		VisitsSummary: summaryOf(v.Clicks, v.Bots), HasRedirectRules: len(b.Rules) > 0,
	}
	if v.DomainID != domain.DefaultID {
		shown.Domain = &v.Domain
	}
	return shown
}

var escapedNonASCII = regexp.MustCompile(`(%[89A-F][0-9A-F])+`)

// readable undoes the escaping of what is not ASCII.
func readable(address string) string {
	return escapedNonASCII.ReplaceAllStringFunc(address, func(escaped string) string {
		plain, _ := url.PathUnescape(escaped) // The pattern lets only whole escapes through.
		return plain
	})
}

func dateOf(at time.Time) *string {
	if at.IsZero() {
		return nil
	}
	return new(at.UTC().Format("2006-01-02T15:04:05-07:00"))
}

func orNull[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}
