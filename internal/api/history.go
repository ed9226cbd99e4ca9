package api

import (
	"time"

	"github.com/jaunt/jaunt/internal/link"
)

type Revision struct {
	Revision  int64     `json:"revision" doc:"Counts from 1, which is the link as it was made."`
	CreatedAt time.Time `json:"created_at"`
	Actor     *int64    `json:"actor" doc:"The account that made the edit, if that is known."`
	Changed   []string  `json:"changed" nullable:"false" doc:"The fields that the edit changed. status stands for deleting the link, or bringing it back."`
	Deleted   bool      `json:"deleted"`
	Link      LinkState `json:"link" doc:"The link after the edit."`
}

type Restoration struct {
	Revision int64 `json:"revision,omitzero" doc:"May be left out to bring a deleted link back as it was."`
}

type historyQuery struct {
	LinkAddress
	Paging
}

func (a *API) routeHistory() {
	route(a, operation{
		route: "GET /links/{code}/history", id: "listRevisions", tag: "Links", summary: "List a link's edits",
		description: "Newest first: the latest 100 revisions, and the first. A deleted link has its history too.",
	}, a.listRevisions)
	routeBody(a, operation{
		route: "POST /links/{code}/restore", id: "restoreLink", tag: "Links", summary: "Go back to a revision, or undo a deletion",
		description: "The link gets every setting of the revision, its password too. That is a new revision, so it can be undone.",
		example:     `{"revision": 1}`,
	}, a.restoreLink)
}

func (a *API) listRevisions(c *call, q *historyQuery) (Page[Revision], error) {
	found, err := a.Links.History(c, c.caller, q.address(), q.request())
	return pageOf(found, func(r *link.Revision) Revision {
		return Revision{
			Revision: r.Number, CreatedAt: r.CreatedAt, Actor: orNull(r.Actor), Changed: r.Content.Changed,
			Deleted: r.Content.Deleted, Link: stateOf(new(r.Link())),
		}
	}), err
}

func (a *API) restoreLink(c *call, at *LinkAddress, body *Restoration) (Link, error) {
	view, err := a.Links.Restore(c, c.caller, at.address(), body.Revision)
	return a.judgedLink(c, &view, err)
}
