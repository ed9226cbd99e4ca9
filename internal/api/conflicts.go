package api

import (
	"time"

	"github.com/jaunt/jaunt/internal/conflict"
)

type Conflict struct {
	ID          int64      `json:"id"`
	Kind        string     `json:"kind" doc:"What two regions disagreed about: code, handle, username, name, namespace, domain, identity, email or owner."`
	Subject     int64      `json:"subject" doc:"The ID of the link, space, account, name, namespace or domain that lost."`
	Space       *int64     `json:"space"`
	Account     *int64     `json:"account" doc:"The account that it concerns. For owner, the one whose leaving was undone."`
	Domain      string     `json:"domain" doc:"The host, for a code or a domain."`
	Namespace   string     `json:"namespace" doc:"For a name or a namespace."`
	Wanted      string     `json:"wanted" doc:"What was lost. For an identity, its provider."`
	Given       string     `json:"given" doc:"What stands in for it, if anything. For an identity, the ID of the account that has it now."`
	Region      int64      `json:"region" doc:"The region that had granted it."`
	CreatedAt   time.Time  `json:"created_at"`
	DismissedAt *time.Time `json:"dismissed_at"`
}

func conflictOf(v *conflict.View) Conflict {
	return Conflict{
		ID: v.ID, Kind: string(v.Contest), Subject: v.Subject, Space: orNull(v.SpaceID), Account: orNull(v.AccountID),
		Domain: v.Domain, Namespace: v.Namespace, Wanted: v.Wanted, Given: v.Given, Region: int64(v.Region),
		CreatedAt: v.CreatedAt, DismissedAt: timeOrNull(v.DismissedAt),
	}
}

type conflictQuery struct {
	Space         string `query:"space" doc:"Only those of this space, by ID or handle."`
	Account       int64  `query:"account" minimum:"1" doc:"Only those of this account."`
	WithDismissed bool   `query:"with_dismissed" doc:"If true, the dismissed ones too."`
	Paging
}

type conflictAddress struct {
	ID int64 `path:"id" example:"1" doc:"The conflict."`
}

func (a *API) routeConflicts() {
	const tag = "Regions"
	route(a, operation{
		route: "GET /conflicts", id: "listConflicts", tag: tag, summary: "List what was lost to another region, newest first",
		description: "Without space or account, an administrator gets all, and others those of the key's space and account.",
	}, func(c *call, q *conflictQuery) (Page[Conflict], error) {
		found, err := a.Conflicts.List(c, c.caller, conflict.Query{
			Space: spaceRef(q.Space), AccountID: q.Account, WithDismissed: q.WithDismissed, Page: q.request(),
		})
		return pageOf(found, conflictOf), err
	})
	route(a, operation{
		route: "POST /conflicts/{id}/dismiss", id: "dismissConflict", tag: tag, summary: "Dismiss a conflict",
		description: "For the space's editors, the account concerned and administrators. It leaves everyone's list, in every region.",
	}, func(c *call, at *conflictAddress) (Conflict, error) {
		dismissed, err := a.Conflicts.Dismiss(c, c.caller, at.ID)
		return conflictOf(&dismissed), err
	})
}
