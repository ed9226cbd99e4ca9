package api

import (
	"cmp"
	"fmt"
	"net/http"
	"time"

	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/stats"
	"github.com/jaunt/jaunt/internal/text"
)

const (
	clicksTag                       = "Clicks"
	csvType, parquetType, eventType = "text/csv", "application/vnd.apache.parquet", "text/event-stream"
)

type Click struct {
	ClickedAt  time.Time `json:"clicked_at"`
	LinkID     int64     `json:"link_id"`
	Code       string    `json:"code" doc:"The link's code now."`
	Domain     string    `json:"domain"`
	ExternalID string    `json:"external_id" doc:"The link's external ID now."`
	Visitor    string    `json:"visitor" doc:"A keyed hash of address and User-Agent."`
	Bot        bool      `json:"bot"`

	Country     string `json:"country" doc:"Like every text of a click, it is empty when unknown."`
	Region      string `json:"region"`
	City        string `json:"city"`
	Device      string `json:"device"`
	OS          string `json:"os"`
	Browser     string `json:"browser"`
	Language    string `json:"language"`
	Referrer    string `json:"referrer" doc:"The referring host."`
	Source      string `json:"source"`
	UTMSource   string `json:"utm_source"`
	UTMMedium   string `json:"utm_medium"`
	UTMCampaign string `json:"utm_campaign"`
	Variant     string `json:"variant"`
	UserAgent   string `json:"user_agent"`
	ReferrerURL string `json:"referrer_url"`
}

func clickOf(c *click.Click) Click {
	return Click{
		ClickedAt: time.UnixMicro(c.At).UTC(), LinkID: c.LinkID, Code: c.Link.Code, Domain: c.Link.Domain, ExternalID: c.Link.ExternalID,
		Visitor: c.Visitor(), Bot: c.Bot, Country: c.Text(click.Country), Region: c.Text(click.Region), City: c.Text(click.City),
		Device: c.Text(click.Device), OS: c.Text(click.OS), Browser: c.Text(click.Browser), Language: c.Text(click.Language),
		Referrer: c.Text(click.Referrer), Source: c.Text(click.Source), UTMSource: c.Text(click.UTMSource),
		UTMMedium: c.Text(click.UTMMedium), UTMCampaign: c.Text(click.UTMCampaign), Variant: c.Text(click.Variant),
		UserAgent: c.Text(click.UserAgent), ReferrerURL: c.Text(click.ReferrerURL),
	}
}

type ClickPage struct {
	Page[Click]
	Archived *Archived `json:"archived,omitempty" doc:"Present if the range reaches clicks that have passed their retention."`
}

type clicksQuery struct {
	ClickSelection
	ClickRange
	Paging
}

type exportQuery struct {
	Format string `query:"format" doc:"csv or parquet. By default, csv."`
	ClickSelection
	ClickRange
}

type erasureQuery struct {
	LinkAddress
	LinkID int64 `query:"link_id" minimum:"1" doc:"A deleted link whose code this was, if a new link has taken it."`
}

func (a *API) routeClicks() {
	route(a, operation{route: "GET /clicks", id: "listClicks", tag: clicksTag, summary: "List single clicks, newest first"}, a.listClicks)
	routeStream(a, operation{
		route: "GET /clicks/export", id: "exportClicks", tag: clicksTag, summary: "Export clicks as CSV or Parquet",
		description: "The oldest come first, and the columns are the fields of a click. If archived clicks are left out, the header Jaunt-Archived-Before says up to when.",
	}, []string{csvType, parquetType}, a.exportClicks)
	routeStream(a, operation{
		route: "GET /clicks/live", id: "followClicks", tag: clicksTag, summary: "Follow clicks as they happen",
		description: "Server-sent events: click has a click, missed has the number of clicks that a slow reader lost, " +
			"and error has a problem document and ends the stream.",
	}, []string{eventType}, a.followClicks)
	route(a, operation{
		route: "DELETE /links/{code}/clicks", id: "eraseClicks", tag: clicksTag, summary: "Erase a link's clicks", status: http.StatusNoContent,
		description: "They leave the statistics, the link's counter and the archives for good. The link may be a deleted one.",
	}, func(c *call, q *erasureQuery) (none, error) {
		return none{}, a.Stats.Erase(c, c.caller, q.address(), q.LinkID)
	})
}

func (a *API) listClicks(c *call, q *clicksQuery) (ClickPage, error) {
	selection, err := q.selection(q.ClickRange)
	if err != nil {
		return ClickPage{}, err
	}
	found, notice, err := a.Stats.List(c, c.caller, selection, q.request())
	return ClickPage{Page: pageOf(found, clickOf), Archived: archivedOf(notice)}, err
}

func (a *API) exportClicks(c *call, q *exportQuery) (stream, error) {
	format := cmp.Or(q.Format, "csv")
	if format != "csv" && format != "parquet" {
		return nil, fault.Field("format", fmt.Sprintf("format must be csv or parquet, not %q", text.Excerpt(format)))
	}
	selection, err := q.selection(q.ClickRange)
	if err != nil {
		return nil, err
	}
	return func(w http.ResponseWriter) error {
		return a.Stats.Export(c, c.caller, selection, func(export *stats.Export) error {
			w.Header().Set("Content-Disposition", `attachment; filename="clicks.`+format+`"`)
			if export.Notice != nil {
				w.Header().Set("Jaunt-Archived-Before", export.Notice.Before.Format(time.RFC3339))
			}
			if format == "parquet" {
				w.Header().Set("Content-Type", parquetType)
				return export.WriteParquet(c, w)
			}
			w.Header().Set("Content-Type", csvType+"; charset=utf-8")
			return export.WriteCSV(c, w)
		})
	}, nil
}
