package api

import (
	"time"

	"github.com/jaunt/jaunt/internal/stats"
)

type statsQuery struct {
	ClickFilters
	ClickRange
	GroupBy string `query:"group_by" doc:"hour, day or month, for a row for each period, up to 10,000. Or link, domain or a dimension, for pages of rows with the most clicks first."`
	Compare string `query:"compare" doc:"previous adds the figures of the period before. It needs from."`
	Paging
}

type Figures struct {
	Clicks      int64      `json:"clicks" doc:"By people, not bots."`
	Visitors    int64      `json:"visitors" doc:"Distinct pairs of address and User-Agent."`
	Addresses   int64      `json:"addresses" doc:"Distinct addresses of people."`
	Bots        int64      `json:"bots" doc:"Visits by bots, and without a User-Agent."`
	Undated     int64      `json:"undated,omitzero" doc:"How many of the clicks were imported as a mere total. They count only without a range or a filter by dimension, and are in no row by time."`
	UndatedBots int64      `json:"undated_bots,omitzero" doc:"The same for bots."`
	Rows        []StatsRow `json:"rows" nullable:"false" doc:"Empty without group_by. Clicks add up across rows; visitors do not."`
	Archived    *Archived  `json:"archived,omitempty" doc:"Present if the range reaches clicks that have passed their retention."`
}

type Stats struct {
	Figures
	NextCursor *string        `json:"next_cursor" doc:"Null on the last page of rows."`
	Previous   *PreviousStats `json:"previous,omitempty" doc:"Its rows are its own periods, or else have the same keys as this page's."`
}

type PreviousStats struct {
	From string `json:"from" format:"date-time"`
	To   string `json:"to" format:"date-time" doc:"It is left out."`
	Figures
}

type StatsRow struct {
	Key      string `json:"key" doc:"A period, a link's code, a host or a dimension's value. It is empty for the unknown."`
	Clicks   int64  `json:"clicks"`
	Visitors int64  `json:"visitors"`
	Undated  int64  `json:"undated,omitzero" doc:"How many of the clicks were imported as a mere total."`
	LinkID   int64  `json:"link_id,omitzero" doc:"In the row of a link."`
	Domain   string `json:"domain,omitzero" doc:"In the row of a link."`
	Deleted  bool   `json:"deleted,omitzero" doc:"In the row of a deleted link."`
}

func figuresOf(f *stats.Figures) Figures {
	return Figures{
		Clicks: f.Clicks, Visitors: f.Visitors, Addresses: f.Addresses, Bots: f.Bots, Archived: archivedOf(f.Notice),
		Undated: f.Undated, UndatedBots: f.UndatedBots,
		Rows: each(f.Rows, func(r *stats.Row) StatsRow {
			return StatsRow{
				Key: r.Key, Clicks: r.Clicks, Visitors: r.Visitors, Undated: r.Undated,
				LinkID: r.LinkID, Domain: r.Link.Domain, Deleted: r.Link.Deleted,
			}
		}),
	}
}

func (a *API) routeStats() {
	route(a, operation{
		route: "GET /stats", id: "getStats", tag: clicksTag, summary: "Count clicks",
		description: "With no range it covers all time. A click shows within two seconds.",
	}, a.getStats)
	a.routeClicks()
}

func (q *statsQuery) question() (stats.Question, error) {
	query, err := q.query(q.ClickRange)
	return stats.Question{Query: query, GroupBy: q.GroupBy, Compare: q.Compare, Page: q.request()}, err
}

func (a *API) getStats(c *call, q *statsQuery) (Stats, error) {
	question, err := q.question()
	if err != nil {
		return Stats{}, err
	}
	answer, err := a.Stats.Report(c, c.caller, question)
	return statsOf(&answer), err
}

func statsOf(answer *stats.Answer) (result Stats) {
	if result.Figures = figuresOf(&answer.Figures); answer.Next != "" {
		result.NextCursor = &answer.Next
	}
	if answer.Previous != nil {
		result.Previous = &PreviousStats{
			From: answer.PreviousFrom.Format(time.RFC3339Nano), To: answer.PreviousTo.Format(time.RFC3339Nano),
			Figures: figuresOf(answer.Previous),
		}
	}
	return result
}
