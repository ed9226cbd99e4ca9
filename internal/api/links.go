package api

import (
	"net/http"

	"github.com/jaunt/jaunt/internal/link"
)

// LinkAddress is exported because huma reads only such embedded types.
type LinkAddress struct {
	Code   string `path:"code" example:"spring" doc:"The code or an alias, percent-encoded."`
	Domain string `query:"domain" doc:"The link's domain, if it is not the default one."`
}

func (p *LinkAddress) address() link.Address { return link.Address{Domain: p.Domain, Code: p.Code} }

type linkQuery struct {
	Q          string `query:"q" doc:"Words that must all occur, in any case, in the code, URL, title, description, tags or external ID."`
	Tag        string `query:"tag" doc:"Only links with this tag."`
	Status     string `query:"status" doc:"active, scheduled, paused, expired, used_up, archived, held, blocked, banned or deleted. Archived links are listed only with archived, held, blocked, banned or all, and deleted ones only with deleted."`
	Dead       bool   `query:"dead" doc:"If true, only links of which the health checks find a destination dead."`
	Expiring   bool   `query:"expiring" doc:"If true, only links that redirect, expire within 30 days, and were clicked in the last 30."`
	Cold       bool   `query:"cold" doc:"If true, only links that the server has moved to its cold archive for being expired or idle. They work like all others. This is not the status archived, which an owner sets."`
	Code       string `query:"code" doc:"Only links with exactly this code or alias, on any domain."`
	Host       string `query:"host" doc:"Only links whose url has this host, in any case. Its subdomains are other hosts."`
	Source     string `query:"source" doc:"Only links of this channel."`
	ExternalID string `query:"external_id" doc:"Only links with this external ID."`
	Space      string `query:"space" doc:"A space's ID or handle. By default, the key's space."`
	Domain     string `query:"domain" doc:"Only links on this domain."`
	Sort       string `query:"sort" doc:"created_at, clicks or code, after a minus for descending. By default, -created_at. Or relevance, which is -created_at after the links of which q is the code, external ID, tag or host."`
	Paging
}

func (a *API) routeLinks() {
	const tag = "Links"
	routeBody(a, operation{
		route: "POST /links", id: "createLink", tag: tag, summary: "Shorten a URL",
		description: "A server that allows anonymous links takes this call without a key, with url as its only field.",
		status:      http.StatusCreated, alsoOK: "An existing link was reused",
		example: `{"url": "https://example.com/spring-sale", "code": "spring", "expires_at": null}`,
	}, a.createLink)
	routeBody(a, operation{
		route: "POST /bulk/links", id: "createLinks", tag: tag, summary: "Shorten up to 1,000 URLs",
		description: "The results come in the same order. A refused item does not stop the others.",
		example:     `{"links": [{"url": "https://example.com/a"}, {"url": "https://example.com/b"}]}`,
	}, a.createLinks)
	route(a, operation{
		route: "GET /links", id: "listLinks", tag: tag, summary: "List and search links",
		description: "In a large space a page may be short, or empty, and still have a next_cursor.",
	}, a.listLinks)
	route(a, operation{route: "GET /links/{code}", id: "getLink", tag: tag, summary: "Read a link"}, a.getLink)
	routeBody(a, operation{
		route: "PATCH /links/{code}", id: "editLink", tag: tag, summary: "Edit or rename a link",
		description: "An absent field is kept, and null clears one. After a rename the old code still leads to the link.",
		example:     `{"url": "https://example.com/summer-sale", "title": null}`,
	}, a.editLink)
	route(a, operation{
		route: "DELETE /links/{code}", id: "deleteLink", tag: tag, summary: "Delete a link", status: http.StatusNoContent,
		description: "Visitors get 410. Only the same space can take the link's codes again.",
	}, a.deleteLink)
}

func (a *API) createLink(c *call, _ *none, body *NewLink) (Link, error) {
	draft := body.draft()
	view, reused, err := a.Links.Create(c, c.caller, draft)
	if reused {
		c.status = http.StatusOK
	}
	shown := linkOf(&view)
	shown.Provisional = err == nil && a.Provisional.NewCode(c, &draft, &view.Link, reused)
	return shown, err
}

func (a *API) createLinks(c *call, _ *none, body *NewLinks) (answer LinkResults, err error) {
	if body.Links == nil {
		return answer, required("links")
	}
	drafts := make([]link.Draft, len(body.Links))
	for i := range body.Links {
		if drafts[i] = body.Links[i].value.draft(); body.Links[i].err != nil {
			drafts[i].Unreadable = body.Links[i].err
		}
	}
	results, err := a.Links.CreateMany(c, c.caller, drafts)
	provisional := a.Provisional.NewCodes(c, drafts, results)
	answer.Items = make([]LinkResult, len(results))
	for i := range results {
		if r := &results[i]; r.Err != nil {
			answer.Items[i].Error = a.problem(c, r.Err)
		} else {
			answer.Items[i] = LinkResult{Link: new(linkOf(&r.View)), Reused: r.Reused}
			answer.Items[i].Link.Provisional = provisional.At(i)
		}
	}
	return answer, err
}

func (a *API) listLinks(c *call, q *linkQuery) (Page[Link], error) {
	found, err := a.Links.List(c, c.caller, link.Query{
		Space: spaceRef(q.Space), Expiring: q.Expiring, Cold: q.Cold, Sort: q.Sort, Page: q.request(),
		Filter: link.Filter{
			Text: q.Q, Domain: q.Domain, Tag: q.Tag, Source: q.Source, ExternalID: q.ExternalID, Status: link.Status(q.Status), Dead: q.Dead,
			Code: q.Code, Host: q.Host,
		},
	})
	answer := pageOf(found, linkOf)
	for i, provisional := range a.Provisional.Codes(c, found.Items) {
		answer.Items[i].Provisional = provisional
	}
	return answer, err
}

func (a *API) getLink(c *call, at *LinkAddress) (Link, error) {
	view, err := a.Links.Get(c, c.caller, at.address())
	return a.judgedLink(c, &view, err)
}

func (a *API) editLink(c *call, at *LinkAddress, patch *LinkPatch) (Link, error) {
	fields, err := patch.fields()
	if err != nil {
		return Link{}, err
	}
	view, err := a.Links.Edit(c, c.caller, at.address(), fields)
	return a.judgedLink(c, &view, err)
}

func (a *API) deleteLink(c *call, at *LinkAddress) (none, error) {
	return none{}, a.Links.Delete(c, c.caller, at.address())
}
