package client

import (
	"context"
	"maps"
	"strconv"
	"strings"
	"time"
)

// Dimension is a property of a click.
type Dimension string

// The dimensions that clicks can be filtered by.
const (
	DimensionCountry     Dimension = "country"
	DimensionRegion      Dimension = "region"
	DimensionCity        Dimension = "city"
	DimensionDevice      Dimension = "device"
	DimensionOS          Dimension = "os"
	DimensionBrowser     Dimension = "browser"
	DimensionLanguage    Dimension = "language"
	DimensionReferrer    Dimension = "referrer"
	DimensionSource      Dimension = "source"
	DimensionUTMSource   Dimension = "utm_source"
	DimensionUTMMedium   Dimension = "utm_medium"
	DimensionUTMCampaign Dimension = "utm_campaign"
	DimensionVariant     Dimension = "variant"
)

// StatsQuery selects clicks. The zero value selects all of those in the key's space.
type StatsQuery struct {
	Code string
	// Domain is that of Code. Without a Code it selects the space's links on that domain.
	Domain     string
	Space      SpaceRef
	Tag        string
	ExternalID string
	// From and To are each an RFC 3339 time, or a date such as "2027-01-31" in Zone. A To date includes that day.
	From, To string
	// Zone is an IANA name, such as "Europe/Berlin".
	Zone string
	// Where keeps the clicks that have all of these values.
	Where map[Dimension]string
	// Unknown keeps the clicks that have no value for any of these.
	Unknown []Dimension
}

// Stats are the totals of the selected clicks.
type Stats struct {
	// Clicks counts visits by people.
	Clicks int64 `json:"clicks"`
	// Visitors counts distinct pairs of address and User-Agent.
	Visitors int64 `json:"visitors"`
	// Addresses counts distinct IP addresses.
	Addresses int64 `json:"addresses"`
	// Bots counts visits by programs, which are no part of the other totals.
	Bots int64 `json:"bots"`
	// Undated and UndatedBots are the parts of Clicks and Bots that were imported as mere totals. They count only
	// without a range or a filter by dimension, and are in no row by time.
	Undated     int64 `json:"undated,omitempty"`
	UndatedBots int64 `json:"undated_bots,omitempty"`
	// Archived is zero unless the range reaches clicks that have passed the server's retention.
	Archived Archived `json:"archived,omitzero"`
}

// Archived says what an answer lacks because only daily summaries are left of old clicks.
type Archived struct {
	// Before is the end of the last day that was archived.
	Before time.Time `json:"before"`
	// Complete says that clicks and bots are exact all the same. Visitors and addresses may be too high.
	Complete bool `json:"complete"`
	// Detail is for a person to read.
	Detail string `json:"detail"`
}

// Grouping is one of the constants below, or a [Dimension] through [By].
type Grouping string

// The groupings that are no dimension. The first three give a row for every period of the range, in order.
const (
	ByHour   Grouping = "hour"
	ByDay    Grouping = "day"
	ByMonth  Grouping = "month"
	ByLink   Grouping = "link"
	ByDomain Grouping = "domain"
)

// By groups clicks by a dimension.
func By(dimension Dimension) Grouping { return Grouping(dimension) }

// ReportQuery selects clicks, and says how to present them.
type ReportQuery struct {
	StatsQuery
	GroupBy Grouping
	// Compare adds the period before, and needs From.
	Compare bool
	// Limit and Cursor page the rows that are not periods, as in [List.Page].
	Limit  int
	Cursor string
}

// Report has totals and rows.
type Report struct {
	Stats
	Rows []Row `json:"rows"`
	// NextCursor is empty on the last page of rows.
	NextCursor string `json:"next_cursor,omitempty"`
	// Previous is nil unless Compare was set.
	Previous *PreviousReport `json:"previous,omitempty"`
}

// PreviousReport covers the time from From to before To. Its rows are its own periods, or else have the same keys as
// those of its [Report].
type PreviousReport struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
	Stats
	Rows []Row `json:"rows"`
}

// Row counts people. Clicks add up across rows, and visitors do not.
type Row struct {
	// Key is a period, a link's code, a host or a dimension's value. It is empty for the unknown.
	Key      string `json:"key"`
	Clicks   int64  `json:"clicks"`
	Visitors int64  `json:"visitors"`
	// Undated is the part of Clicks that was imported as a mere total.
	Undated int64 `json:"undated,omitempty"`
	// LinkID, Domain and Deleted are set in the row of a link.
	LinkID  int64  `json:"link_id,omitempty"`
	Domain  string `json:"domain,omitempty"`
	Deleted bool   `json:"deleted,omitempty"`
}

// Stats counts clicks. An unknown code is a [*Problem] with status 404.
func (c *Client) Stats(ctx context.Context, q StatsQuery) (Stats, error) {
	report, err := c.Report(ctx, ReportQuery{StatsQuery: q})
	return report.Stats, err
}

// Report is [Client.Stats] with rows, or with a comparison.
func (c *Client) Report(ctx context.Context, q ReportQuery) (Report, error) {
	more := map[string]string{"group_by": string(q.GroupBy), "cursor": q.Cursor}
	if q.Compare {
		more["compare"] = "previous"
	}
	if q.Limit != 0 {
		more["limit"] = strconv.Itoa(q.Limit)
	}
	r, err := c.aboutClicks(ctx, "/stats", q.StatsQuery, more)
	if err != nil {
		return Report{}, err
	}
	return fetch[Report](ctx, c, r)
}

func (c *Client) aboutClicks(ctx context.Context, path string, q StatsQuery, more map[string]string) (request, error) {
	space, err := c.plainRef(ctx, q.Space)
	values := q.filters(more)
	values["space"] = space.parameter()
	return get(path, parameters(values)), err
}

// filters returns the parameters but for the space, together with more.
func (q StatsQuery) filters(more map[string]string) map[string]string {
	unknown := make([]string, len(q.Unknown))
	for i, dimension := range q.Unknown {
		unknown[i] = string(dimension)
	}
	values := map[string]string{
		"code": q.Code, "domain": q.Domain, "tag": q.Tag, "external_id": q.ExternalID,
		"from": q.From, "to": q.To, "tz": q.Zone, "unknown": strings.Join(unknown, ","),
	}
	for dimension, value := range q.Where {
		values[string(dimension)] = value
	}
	maps.Copy(values, more)
	return values
}
