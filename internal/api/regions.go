package api

import (
	"net/http"
	"time"

	"github.com/jaunt/jaunt/internal/exchange"
	"github.com/jaunt/jaunt/internal/region"
	"github.com/jaunt/jaunt/internal/regional"
	"github.com/jaunt/jaunt/internal/spool"
)

type Regions struct {
	Region        *int64   `json:"region" doc:"The one that answers. Null without regions."`
	Items         []Region `json:"items" nullable:"false" doc:"By number, the retired ones too."`
	OpenConflicts int64    `json:"open_conflicts"`
	Homes         []Home   `json:"homes" nullable:"false" doc:"Of Jaunt's own namespaces."`
}

type Region struct {
	Region     int64      `json:"region"`
	Up         bool       `json:"up" doc:"True unless it is retired, has an error, or lags by 30 seconds or more."`
	LagSeconds *float64   `json:"lag_seconds" doc:"All its writes that are older than this are here. An idle region reports every 2 seconds. Null for the one that answers, and a retired one."`
	Backlog    int64      `json:"backlog" doc:"This region's records that it has not confirmed, counted up to 100,000."`
	Parked     int64      `json:"parked" doc:"Its messages that cannot be applied yet."`
	Error      string     `json:"error,omitempty" doc:"The current trouble. Only the node that runs the exchange knows it."`
	JoinedAt   time.Time  `json:"joined_at"`
	RetiredAt  *time.Time `json:"retired_at"`
}

func regionOf(s *regional.Standing) Region {
	shown := Region{
		Region: int64(s.ID), Up: s.Up, Backlog: s.Backlog, Parked: s.Parked, Error: errorText(s.Err),
		JoinedAt: s.JoinedAt, RetiredAt: timeOrNull(s.RetiredAt),
	}
	if !s.Here && s.RetiredAt.IsZero() {
		shown.LagSeconds = new(float64(s.Lag.Milliseconds()) / 1000)
	}
	return shown
}

func errorText(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

type ParkedMessage struct {
	ID       string    `json:"id"`
	Region   int64     `json:"region" doc:"Where it came from."`
	Reason   string    `json:"reason" doc:"newer_version, wild_clock or failed."`
	Detail   string    `json:"detail"`
	ParkedAt time.Time `json:"parked_at"`
}

func parkedOf(p *region.Parked) ParkedMessage {
	return ParkedMessage{ID: p.ID, Region: int64(p.Region), Reason: string(p.Reason), Detail: p.Detail, ParkedAt: p.ParkedAt}
}

type AcceptedClocks struct {
	Applied int `json:"applied" doc:"The messages that are no longer parked."`
}

type regionAddress struct {
	Region int64 `path:"region" example:"2" doc:"The region's number."`
}

type checkQuery struct {
	DryRun bool `query:"dry_run" doc:"If true, only compare."`
}

type checkSummary struct {
	DryRun  bool      `json:"dry_run"`
	Regions []finding `json:"regions"`
}

type finding struct {
	Region   int64  `json:"region"`
	Records  int64  `json:"records"`
	Rows     int64  `json:"differing_rows"`
	Buckets  int    `json:"differing_buckets"`
	Repaired int64  `json:"repaired"`
	Error    string `json:"error,omitempty"`
}

func findingOf(f *exchange.Finding) finding {
	return finding{Region: int64(f.Region), Records: f.Records, Rows: f.Rows, Buckets: f.Buckets, Repaired: f.Repaired, Error: errorText(f.Err)}
}

func (a *API) routeRegions() {
	const tag = "Regions"
	route(a, operation{
		route: "GET /regions", id: "listRegions", tag: tag, summary: "Report on the regions",
		description: "For administrators. The figures are as the region that answers sees them.",
	}, a.listRegions)
	route(a, operation{
		route: "DELETE /regions/{region}", id: "retireRegion", tag: tag, summary: "Retire a region for good", status: http.StatusNoContent,
		description: "For administrators. Nothing waits for it any more, and its number is never used again. Check the regions afterwards, " +
			"since some may have heard more from it than others.",
	}, func(c *call, at *regionAddress) (none, error) {
		return none{}, a.Regions.Retire(c, c.caller, region.ID(at.Region))
	})
	route(a, operation{
		route: "GET /regions/parked", id: "listParked", tag: tag, summary: "List the messages that cannot be applied yet",
		description: "For administrators.",
	}, func(c *call, q *Paging) (Page[ParkedMessage], error) {
		found, err := a.Regions.Parked(c, c.caller, q.request())
		return pageOf(found, parkedOf), err
	})
	route(a, operation{
		route: "POST /regions/accept-clocks", id: "acceptClocks", tag: tag, summary: "Apply parked messages despite their clocks",
		description: "For administrators. This region's logical clock moves ahead to theirs, and never back.",
	}, func(c *call, _ *none) (AcceptedClocks, error) {
		applied, err := a.Regions.AcceptClocks(c, c.caller)
		return AcceptedClocks{applied}, err
	})
	routeStream(a, operation{
		route: "POST /regions/check", id: "checkRegions", tag: tag, summary: "Compare the regions, and repair differences",
		description: "For administrators. Lines with a progress of 0 keep the connection alive, and the last has a summary or an error. " +
			"The summary has for each region its records, the differing_rows that do not match them, the differing_buckets in which " +
			"they differ from this region's, the records that were repaired, and any error. A write that is on its way counts as a difference.",
	}, []string{linesType}, a.checkRegions)
}

func (a *API) listRegions(c *call, _ *none) (Regions, error) {
	survey, err := a.Regions.Survey(c, c.caller)
	if err != nil {
		return Regions{}, err
	}
	homes, err := a.Regions.OwnHomes(c, c.caller)
	answer := Regions{Region: orNull(int64(survey.Here)), Items: each(survey.Members, regionOf), Homes: each(homes, homeOf)}
	for _, count := range survey.Conflicts {
		answer.OpenConflicts += count
	}
	return answer, err
}

func (a *API) checkRegions(c *call, q *checkQuery) (stream, error) {
	check, err := a.Regions.Check(c.caller, !q.DryRun)
	return func(w http.ResponseWriter) error {
		return narrate(a, w, func() float64 { return 0 }, func(func(spool.Row) error) (checkSummary, error) {
			findings, err := check(c)
			return checkSummary{DryRun: q.DryRun, Regions: each(findings, findingOf)}, err
		})
	}, err
}
