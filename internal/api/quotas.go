package api

import (
	"time"

	"github.com/jaunt/jaunt/internal/quota"
)

// ownQuotasPath costs no quota, so that a key which has used up its calls can see that.
const ownQuotasPath = Prefix + "/quotas"

type QuotaUsage struct {
	Limit      *int64     `json:"limit" doc:"Null if there is none."`
	Used       *int64     `json:"used" doc:"Null for API calls without a limit, which are not counted."`
	Overridden bool       `json:"overridden" doc:"True if an administrator set the limit, in place of the server's default."`
	ResetsAt   *time.Time `json:"resets_at" doc:"The next midnight in UTC, or null if the quota is not daily."`
}

type Quotas struct {
	Holder         string     `json:"holder" enum:"space,account"`
	ID             int64      `json:"id" doc:"That of the space or the account."`
	Links          QuotaUsage `json:"links"`
	LinksPerDay    QuotaUsage `json:"links_per_day"`
	APICallsPerDay QuotaUsage `json:"api_calls_per_day"`
	Domains        QuotaUsage `json:"domains"`
}

func quotasOf(r *quota.Report) Quotas {
	of := func(m quota.Measure) QuotaUsage {
		u := r.Usage[m]
		shown := QuotaUsage{Overridden: u.Overridden}
		if u.Limit != quota.Unlimited {
			shown.Limit = &u.Limit
		}
		if !u.Uncounted {
			shown.Used = &u.Used
		}
		if m.Daily() {
			shown.ResetsAt = &u.ResetsAt
		}
		return shown
	}
	return Quotas{
		Holder: string(r.Kind), ID: r.ID,
		Links: of(quota.Links), LinksPerDay: of(quota.LinksPerDay), APICallsPerDay: of(quota.CallsPerDay), Domains: of(quota.Domains),
	}
}

type OwnQuotas struct {
	Space   *Quotas `json:"space,omitzero" doc:"Absent if the key has no space."`
	Account *Quotas `json:"account,omitzero" doc:"Absent unless it is an account key."`
}

type QuotaPatch struct {
	Links          nullable[int64] `json:"links,omitzero" doc:"Links that are not deleted."`
	LinksPerDay    nullable[int64] `json:"links_per_day,omitzero" doc:"New links in a day of UTC."`
	APICallsPerDay nullable[int64] `json:"api_calls_per_day,omitzero" doc:"Calls with the account's keys, or with the space's."`
	Domains        nullable[int64] `json:"domains,omitzero" doc:"Domains and claims of the space, or of the spaces that the account owns."`
}

func (p *QuotaPatch) patch() quota.Patch {
	patch := quota.Patch{}
	for m, field := range map[quota.Measure]nullable[int64]{
		quota.Links: p.Links, quota.LinksPerDay: p.LinksPerDay, quota.CallsPerDay: p.APICallsPerDay, quota.Domains: p.Domains,
	} {
		if limit := field.orAbsent(); limit.Given {
			patch[m] = &limit.Value
		} else if field.orZero().Given {
			patch[m] = nil
		}
	}
	return patch
}

func (a *API) routeQuotas() {
	const (
		tag     = "Quotas"
		editing = "For administrators. An absent quota is kept, null brings back the server's default, and -1 is no limit."
	)
	route(a, operation{
		route: "GET /quotas", id: "getOwnQuotas", tag: tag, summary: "Read the quotas of the key's space and account",
		description: "This call costs no quota.",
	}, func(c *call, _ *none) (own OwnQuotas, err error) {
		reports, err := a.Quotas.Own(c, c.caller)
		for _, report := range reports {
			if shown := quotasOf(&report); report.Kind == quota.OfSpace {
				own.Space = &shown
			} else {
				own.Account = &shown
			}
		}
		return own, err
	})
	route(a, operation{route: "GET /spaces/{id}/quotas", id: "getSpaceQuotas", tag: tag, summary: "Read a space's quotas and their use"},
		func(c *call, at *SpaceAddress) (Quotas, error) {
			report, err := a.Quotas.Get(c, c.caller, quota.Ref{Space: at.ref()})
			return quotasOf(&report), err
		})
	routeBody(a, operation{
		route: "PATCH /spaces/{id}/quotas", id: "editSpaceQuotas", tag: tag, summary: "Change a space's quotas",
		description: editing, example: `{"links": 10000, "domains": null}`,
	}, func(c *call, at *SpaceAddress, body *QuotaPatch) (Quotas, error) {
		report, err := a.Quotas.Edit(c, c.caller, quota.Ref{Space: at.ref()}, body.patch())
		return quotasOf(&report), err
	})
	route(a, operation{route: "GET /accounts/{id}/quotas", id: "getAccountQuotas", tag: tag, summary: "Read an account's quotas and their use"},
		func(c *call, at *AccountAddress) (Quotas, error) {
			report, err := a.Quotas.Get(c, c.caller, quota.Ref{OfAccount: true, AccountID: at.ID})
			return quotasOf(&report), err
		})
	routeBody(a, operation{
		route: "PATCH /accounts/{id}/quotas", id: "editAccountQuotas", tag: tag, summary: "Change an account's quotas",
		description: editing, example: `{"links_per_day": 500, "api_calls_per_day": -1}`,
	}, func(c *call, at *AccountAddress, body *QuotaPatch) (Quotas, error) {
		report, err := a.Quotas.Edit(c, c.caller, quota.Ref{OfAccount: true, AccountID: at.ID}, body.patch())
		return quotasOf(&report), err
	})
}
