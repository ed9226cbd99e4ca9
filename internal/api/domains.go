package api

import (
	"net/http"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/domain"
)

type domainAddress struct {
	Host  string `path:"host" example:"go.example.com" doc:"The domain."`
	Space string `query:"space" doc:"The ID or handle of the space whose claim is meant. By default, the domain's holder or else the key's space."`
}

func (at *domainAddress) address() domain.Address {
	return domain.Address{Host: at.Host, Space: spaceRef(at.Space)}
}

type domainQuery struct {
	Space string `query:"space" doc:"A space's ID or handle. Without it, an administrator lists those of all spaces."`
	Paging
}

func (a *API) routeDomains() {
	const tag = "Domains"
	routeBody(a, operation{
		route: "POST /domains", id: "claimDomain", tag: tag, summary: "Claim a domain", status: http.StatusCreated,
		description: "For owners. The claim is pending until it is proved, and until then other spaces may claim the host too.",
		example:     `{"host": "go.example.com"}`,
	}, func(c *call, _ *none, body *NewDomain) (Domain, error) {
		if body.Host == "" {
			return Domain{}, required("host")
		}
		claimed, err := a.Domains.Claim(c, c.caller, domain.Address{Host: body.Host, Space: access.SpaceRef(body.Space)})
		return domainOf(&claimed), err
	})
	routeBody(a, operation{
		route: "PUT /domains/{host}/proof", id: "proveDomain", tag: tag, summary: "Prove or approve a claim",
		description: "The first proof wins the host. The TXT record may be deleted afterwards.", example: `{"method": "approval"}`,
	}, func(c *call, at *domainAddress, body *DomainProof) (Domain, error) {
		proved, err := a.Domains.Prove(c, c.caller, at.address(), domain.Proof(body.Method))
		return domainOf(&proved), err
	})
	route(a, operation{
		route: "GET /domains", id: "listDomains", tag: tag, summary: "List domains and claims",
		description: "In order of host, with the domains that are everyone's.",
	}, func(c *call, q *domainQuery) (Page[Domain], error) {
		found, err := a.Domains.List(c, c.caller, spaceRef(q.Space), q.request())
		return pageOf(found, domainOf), err
	})
	route(a, operation{route: "GET /domains/{host}", id: "getDomain", tag: tag, summary: "Read a domain or a claim"},
		func(c *call, at *domainAddress) (Domain, error) {
			found, err := a.Domains.Get(c, c.caller, at.address())
			return domainOf(&found), err
		})
	routeBody(a, operation{
		route: "PATCH /domains/{host}", id: "editDomain", tag: tag, summary: "Set a domain's pages and association files",
		description: "For owners, and for administrators on a domain that is everyone's. Absent keeps, and null clears.",
		example:     `{"root": {"url": "https://example.com/"}, "not_found": {"title": "No such link", "text": "Check the address."}}`,
	}, func(c *call, at *domainAddress, body *DomainPatch) (Domain, error) {
		edited, err := a.Domains.Edit(c, c.caller, at.address(), body.patch())
		return domainOf(&edited), err
	})
	route(a, operation{
		route: "DELETE /domains/{host}", id: "removeDomain", tag: tag, summary: "Remove a domain or a claim", status: http.StatusNoContent,
		description: "Its pages and files go, and it takes no new links. The links on it go on working, and keep their codes even if another space proves the host.",
	}, func(c *call, at *domainAddress) (none, error) {
		return none{}, a.Domains.Remove(c, c.caller, at.address())
	})
}
