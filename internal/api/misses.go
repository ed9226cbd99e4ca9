package api

import (
	"net/http"
	"time"

	"github.com/jaunt/jaunt/internal/miss"
)

type MissDomain struct {
	Domain string `query:"domain" doc:"By default, the server's default domain."`
}

type missQuery struct {
	MissDomain
	Paging
}

type Miss struct {
	Path      string    `json:"path" doc:"Decoded, without the query and the base URL's path, and cut to 256 bytes."`
	Kind      string    `json:"kind" enum:"unknown_code,root"`
	Count     int64     `json:"count" doc:"Visits by people and bots. Under a flood of different paths it may be too low."`
	FirstSeen time.Time `json:"first_seen"`
	LastSeen  time.Time `json:"last_seen"`
	Referrer  string    `json:"referrer" doc:"The last referring host, or empty if there was none."`
}

func missOf(m *miss.Miss) Miss {
	return Miss{Path: m.Path, Kind: string(m.Kind()), Count: m.Count, FirstSeen: m.FirstSeen, LastSeen: m.LastSeen, Referrer: m.Referrer}
}

func (a *API) routeMisses() {
	const tag = "Misses"
	route(a, operation{
		route: "GET /misses", id: "listMisses", tag: tag, summary: "List visits that found no link",
		description: "The most frequent come first, of up to 1,000 paths for each domain. " +
			"Those of a space's domain are for its members, and all others for administrators.",
	}, func(c *call, q *missQuery) (Page[Miss], error) {
		found, err := a.Misses.List(c, c.caller, q.Domain, q.request())
		return pageOf(found, missOf), err
	})
	route(a, operation{
		route: "DELETE /misses", id: "clearMisses", tag: tag, summary: "Forget a domain's misses", status: http.StatusNoContent,
	}, func(c *call, q *MissDomain) (none, error) { return none{}, a.Misses.Clear(c, c.caller, q.Domain) })
}
