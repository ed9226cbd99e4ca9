package api

import (
	"cmp"
	"maps"
	"time"

	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/stats"
)

// ClickFilters and ClickRange hold the parameters that select clicks. Huma reads only exported embedded types.
type ClickFilters struct {
	Code       string `query:"code" doc:"One link. By default, the whole space."`
	Link       string `query:"link" doc:"The same as code."`
	LinkID     int64  `query:"link_id" minimum:"1" doc:"One link of the space, in place of code. It may be a deleted one."`
	Domain     string `query:"domain" doc:"Only links on this domain. With code, its domain, if that is not the default one."`
	Space      string `query:"space" doc:"A space's ID or handle. By default, the key's space."`
	Tag        string `query:"tag" doc:"Only links that have this tag now."`
	ExternalID string `query:"external_id" doc:"Only links that have this external ID now."`

	Country     string `query:"country" doc:"An ISO 3166 code such as DE."`
	Region      string `query:"region" doc:"Needs a city database."`
	City        string `query:"city" doc:"Needs a city database."`
	Device      string `query:"device" doc:"desktop, mobile or tablet."`
	OS          string `query:"os" doc:"Such as iOS."`
	Browser     string `query:"browser" doc:"Such as Firefox."`
	Language    string `query:"language" doc:"The browser's first language."`
	Referrer    string `query:"referrer" doc:"The referring host."`
	Source      string `query:"source" doc:"The link's channel when it was clicked."`
	UTMSource   string `query:"utm_source" doc:"As in the address that the visitor was sent to."`
	UTMMedium   string `query:"utm_medium" doc:"As in the address that the visitor was sent to."`
	UTMCampaign string `query:"utm_campaign" doc:"As in the address that the visitor was sent to."`
	Variant     string `query:"variant" doc:"The variant that the visitor got."`
	Unknown     string `query:"unknown" doc:"Dimensions, between commas, that a click must have no value for. With referrer, these are the direct visits."`
}

type ClickRange struct {
	From string `query:"from" doc:"An RFC 3339 time, or a date in tz."`
	To   string `query:"to" doc:"An RFC 3339 time, which is left out, or a date in tz, which is included."`
	TZ   string `query:"tz" doc:"A zone such as Europe/Berlin. By default, UTC."`
}

func (q *ClickFilters) query(r ClickRange) (stats.Query, error) {
	if q.Code != "" && q.Link != "" {
		return stats.Query{}, fault.Field("link", "link is the same as code, so give only one of them")
	}
	chosen := map[click.Dimension]string{
		click.Country: q.Country, click.Region: q.Region, click.City: q.City, click.Device: q.Device, click.OS: q.OS,
		click.Browser: q.Browser, click.Language: q.Language, click.Referrer: q.Referrer, click.Source: q.Source,
		click.UTMSource: q.UTMSource, click.UTMMedium: q.UTMMedium, click.UTMCampaign: q.UTMCampaign, click.Variant: q.Variant,
	}
	maps.DeleteFunc(chosen, func(_ click.Dimension, value string) bool { return value == "" })
	return stats.Query{
		Space: spaceRef(q.Space), Link: link.Address{Domain: q.Domain, Code: cmp.Or(q.Code, q.Link)}, Tag: q.Tag, ExternalID: q.ExternalID,
		LinkID: q.LinkID, From: r.From, To: r.To, Zone: r.TZ, Dimensions: chosen, Unknown: q.Unknown,
	}, nil
}

// ClickSelection holds the parameters that select single clicks.
type ClickSelection struct {
	ClickFilters
	Bots string `query:"bots" doc:"exclude, include or only. By default, exclude."`
}

func (q *ClickSelection) selection(r ClickRange) (stats.Selection, error) {
	query, err := q.query(r)
	return stats.Selection{Query: query, Bots: click.Audience(q.Bots)}, err
}

type Archived struct {
	Before   time.Time `json:"before" doc:"Of earlier clicks, only a summary for each link and day in UTC is left."`
	Complete bool      `json:"complete" doc:"Whether clicks and bots, in the totals and in every row, are exact all the same."`
	Detail   string    `json:"detail" doc:"What the answer lacks, for people."`
}

func archivedOf(notice *stats.Notice) *Archived { return (*Archived)(notice) }
