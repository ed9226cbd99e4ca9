package api

import (
	"fmt"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/region"
	"github.com/jaunt/jaunt/internal/regional"
)

type Home struct {
	Namespace string `json:"namespace"`
	Region    *int64 `json:"region" doc:"The region that grants all its claims, or null."`
}

func homeOf(h *regional.Home) Home {
	return Home{Namespace: h.Namespace, Region: orNull(int64(h.Region))}
}

type NewHome struct {
	Region nullable[int64] `json:"region" doc:"A region's number, or null for none."`
}

type homeAddress struct {
	Namespace string `path:"namespace" example:"jaunt.handles" doc:"A namespace, or one of jaunt.handles, jaunt.usernames and jaunt.codes."`
}

// homeRegion gives 0 for null, so it refuses a written 0.
func homeRegion(field string, n nullable[int64]) (region.ID, error) {
	if id := region.ID(n.value); n.orAbsent().Given && (id < region.First || id > region.Last) {
		return 0, fault.Field(field, fmt.Sprintf("%s must be from %d to %d, or null", field, region.First, region.Last))
	}
	return region.ID(n.value), nil
}

func (a *API) routeHomes() {
	const tag = "Regions"
	route(a, operation{
		route: "GET /namespaces/{namespace}/home", id: "getHome", tag: tag, summary: "Read a namespace's home region",
		description: "For administrators.",
	}, func(c *call, at *homeAddress) (Home, error) {
		home, err := a.Regions.Home(c, c.caller, at.Namespace)
		return homeOf(&home), err
	})
	routeBody(a, operation{
		route: "PUT /namespaces/{namespace}/home", id: "setHome", tag: tag, summary: "Set or clear a namespace's home region",
		description: "For administrators. The home grants every claim, so none is lost, and claims get 503 while it is unreachable. " +
			"It must be reachable now.",
		example: `{"region": 1}`,
	}, func(c *call, at *homeAddress, body *NewHome) (_ Home, err error) {
		if !body.Region.given {
			return Home{}, required("region")
		}
		home := regional.Home{Namespace: at.Namespace}
		if home.Region, err = homeRegion("region", body.Region); err != nil {
			return Home{}, err
		}
		return homeOf(&home), a.Regions.SetHome(c, c.caller, home)
	})
}
