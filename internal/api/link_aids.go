package api

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/stats"
	"github.com/jaunt/jaunt/internal/text"
)

type availabilityQuery struct {
	Code   string `query:"code" example:"summer" doc:"The custom code, as it was typed."`
	Domain string `query:"domain" doc:"By default, the server's default domain."`
	Space  string `query:"space" doc:"A space's ID or handle. By default, the key's space."`
}

type Availability struct {
	Available bool   `json:"available"`
	ShortURL  string `json:"short_url" doc:"Empty if the code or the domain cannot be used at all."`
	Code      string `json:"code,omitempty" doc:"The stable code of the problem that creating the link would get."`
	Detail    string `json:"detail,omitempty" doc:"That problem's detail."`
}

type tagQuery struct {
	Space  string `query:"space" doc:"A space's ID or handle. By default, the key's space."`
	Prefix string `query:"prefix" doc:"Only tags that start with this. Case matters."`
	Paging
}

type Tag struct {
	Tag string `json:"tag"`
}

type sparklineQuery struct {
	Space   string `query:"space" doc:"A space's ID or handle. By default, the key's space."`
	LinkIDs string `query:"link_ids" example:"1" doc:"Up to 100 IDs of the space's links, between commas."`
	Days    int    `query:"days" doc:"From 1 to 90, and 14 by default. The last is today."`
	Zone    string `query:"tz" doc:"The IANA zone of the days. UTC by default."`
}

type Sparklines struct {
	Items []Sparkline `json:"items" nullable:"false" doc:"In the order of link_ids."`
}

type Sparkline struct {
	LinkID int64   `json:"link_id"`
	Clicks []int64 `json:"clicks" nullable:"false" doc:"By people, for each day, oldest first."`
}

// routeLinkAids adds what a form for links and a list of them need.
func (a *API) routeLinkAids() {
	route(a, operation{
		route: "GET /availability", id: "checkCode", tag: "Links", summary: "Ask whether a custom code is free",
		description: "It applies the rules of creation that need no destination, and reserves nothing.",
	}, a.checkCode)
	route(a, operation{
		route: "GET /tags", id: "listTags", tag: "Links", summary: "List a space's tags",
		description: "Those of links that are not deleted, in the order of their bytes.",
	}, func(c *call, q *tagQuery) (Page[Tag], error) {
		found, err := a.Links.Tags(c, c.caller, spaceRef(q.Space), q.Prefix, q.request())
		return pageOf(found, func(tag *string) Tag { return Tag{*tag} }), err
	})
	route(a, operation{
		route: "GET /sparklines", id: "getSparklines", tag: clicksTag, summary: "Count the daily clicks of many links",
	}, a.getSparklines)
}

func (a *API) checkCode(c *call, q *availabilityQuery) (Availability, error) {
	found, err := a.Links.Available(c, c.caller, spaceRef(q.Space), link.Address{Domain: q.Domain, Code: q.Code})
	answer := Availability{Available: found.Refusal == nil, ShortURL: found.ShortURL}
	if !answer.Available {
		answer.Code, answer.Detail = found.Refusal.Code, found.Refusal.Detail
	}
	return answer, err
}

func (a *API) getSparklines(c *call, q *sparklineQuery) (Sparklines, error) {
	query := stats.SparklineQuery{Space: spaceRef(q.Space), Days: q.Days, Zone: q.Zone}
	for written := range strings.FieldsFuncSeq(q.LinkIDs, func(r rune) bool { return r == ',' }) {
		id, err := strconv.ParseInt(strings.TrimSpace(written), 10, 64)
		if err != nil {
			return Sparklines{}, fault.Field("link_ids", fmt.Sprintf("link_ids takes numbers between commas, not %q", text.Excerpt(written)))
		}
		query.LinkIDs = append(query.LinkIDs, id)
	}
	lines, err := a.Stats.Sparklines(c, c.caller, query)
	return Sparklines{Items: each(lines, func(line *stats.Sparkline) Sparkline { return Sparkline(*line) })}, err
}
