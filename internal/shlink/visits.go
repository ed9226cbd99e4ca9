package shlink

import (
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/miss"
	"github.com/jaunt/jaunt/internal/stats"
)

type visit struct {
	Referer       string    `json:"referer"`
	Date          *string   `json:"date"`
	UserAgent     string    `json:"userAgent"`
	VisitLocation *location `json:"visitLocation"`
	PotentialBot  bool      `json:"potentialBot"`
	VisitedURL    string    `json:"visitedUrl"`
	// RedirectURL is not recorded.
	RedirectURL *string `json:"redirectUrl"`
	// Type is for orphans.
	Type string `json:"type,omitzero"`
}

// location has no coordinates and no zone, which are not recorded.
type location struct {
	CountryCode string  `json:"countryCode"`
	CountryName string  `json:"countryName"`
	RegionName  string  `json:"regionName"`
	CityName    string  `json:"cityName"`
	Latitude    float64 `json:"latitude"`
	Longitude   float64 `json:"longitude"`
	Timezone    string  `json:"timezone"`
	IsEmpty     bool    `json:"isEmpty"`
}

func (c *call) visitOf(k *click.Click) visit {
	v := visit{
		Referer: k.Text(click.ReferrerURL), Date: dateOf(time.UnixMicro(k.At)), UserAgent: k.Text(click.UserAgent), PotentialBot: k.Bot,
	}
	if home := c.Links.Domains.ByHost(k.Link.Domain); home != nil {
		v.VisitedURL = home.ShortURL(k.Link.Code)
	}
	if country := k.Text(click.Country); country != "" {
		v.VisitLocation = &location{CountryCode: country, CountryName: countryName(country), RegionName: k.Text(click.Region), CityName: k.Text(click.City)}
	}
	return v
}

// sendVisits narrows the query to a domain, unless host is empty.
func (c *call) sendVisits(q stats.Query, host string) error {
	in, selection := c.query, stats.Selection{Query: q, Bots: click.Everyone}
	// Shlink heeds the mere presence of this parameter.
	if in.flag("excludeBots").Or(in.has("excludeBots")) {
		selection.Bots = click.People
	}
	from, to := in.period()
	p := in.paging(everything, maxStreamed)
	if err := in.err(); err != nil {
		return err
	}
	if host != "" {
		home, known, err := c.filterDomain(host)
		if err != nil {
			return err
		} else if !known {
			return sendPage(c, "visits", p, 0, oneBatch[click.Click](nil), c.visitOf)
		}
		selection.Link.Domain = home.Host
	}
	batches, total, err := c.Stats.Numbered(c, c.caller, selection, from, to, p.Span)
	if err != nil {
		return err
	}
	return sendPage(c, "visits", p, total, batches, c.visitOf)
}

func (c *call) linkVisits() error { return c.sendVisits(stats.Query{Link: c.address()}, "") }
func (c *call) allVisits() error  { return c.sendVisits(stats.Query{}, c.query.text("domain")) }

func (c *call) tagVisits() error {
	if exists, err := c.Catalog.HasTag(c, c.caller, c.named); err != nil {
		return err
	} else if !exists {
		return aboutTag(c.named, link.NoSuchTag(c.named))
	}
	return c.sendVisits(stats.Query{Tag: c.named}, c.query.text("domain"))
}

func (c *call) domainVisits() error {
	home, known, err := c.filterDomain(c.named)
	if err != nil {
		return err
	}
	if !known || !home.Admits(c.caller.SpaceID) {
		return domainNotFound(c.named)
	}
	return c.sendVisits(stats.Query{}, c.named)
}

type deleted struct {
	Visits int64 `json:"deletedVisits"`
}

func (c *call) deleteLinkVisits() error {
	if _, err := c.find(access.Editor); err != nil {
		return err
	}
	if err := c.Links.Counters.Flush(c); err != nil {
		return err
	}
	view, err := c.Links.Get(c, c.caller, c.address())
	if err != nil {
		return err
	}
	return answer(c, deleted{view.Clicks + view.Bots}, c.Stats.Erase(c, c.caller, c.address(), 0))
}

func (c *call) visitsOverview() error {
	type overview struct {
		NonOrphan summary `json:"nonOrphanVisits"`
		Orphan    summary `json:"orphanVisits"`
	}
	report, err := c.Stats.Report(c, c.caller, stats.Question{})
	if err != nil {
		return err
	}
	var orphans int64
	err = c.eachMissed(func(_ string, misses []miss.Miss) error {
		orphans += visitsIn(misses)
		return nil
	})
	return answer(c, map[string]overview{"visits": {summaryOf(report.Clicks, report.Bots), summaryOf(orphans, 0)}}, err)
}
