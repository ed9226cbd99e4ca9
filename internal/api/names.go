package api

import (
	"net/http"
	"time"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/name"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/region"
	"github.com/jaunt/jaunt/internal/regional"
)

type NewNamespace struct {
	Name       string          `json:"name" doc:"Up to 100 ASCII letters, digits, -, _, . and :."`
	Folding    string          `json:"folding,omitzero" enum:"exact,handle" doc:"With handle, case and width do not tell names apart. By default, exact."`
	HomeRegion nullable[int64] `json:"home_region,omitzero" doc:"The region that grants all its claims. Only an administrator names one."`
}

type Namespace struct {
	Name       string    `json:"name"`
	Folding    string    `json:"folding"`
	IDs        string    `json:"ids" doc:"caller or generated, as its first claim settled. Until then, empty."`
	HomeRegion *int64    `json:"home_region" doc:"The region that grants all its claims, or null."`
	CreatedAt  time.Time `json:"created_at"`
}

func namespaceOf(n *name.Namespace, home region.ID) Namespace {
	return Namespace{Name: n.Name, Folding: string(n.Folding), IDs: string(n.IDs), HomeRegion: orNull(int64(home)), CreatedAt: n.CreatedAt}
}

type NewName struct {
	Name string          `json:"name" doc:"Up to 255 bytes."`
	Type string          `json:"type,omitzero" doc:"Any word of up to 64 bytes. The same name of two types is two names."`
	ID   nullable[int64] `json:"id,omitzero" doc:"Leave it out to be given one. A namespace takes either its callers' IDs or its own."`
}

func (n *NewName) draft(at *NamespaceAddress) name.Draft {
	return name.Draft{Namespace: at.Namespace, Type: n.Type, Name: n.Name, ID: n.ID.orAbsent()}
}

type NamePatch struct {
	Name string           `json:"name"`
	Type nullable[string] `json:"type,omitzero" doc:"By default, the type stays."`
}

type Name struct {
	ID          int64     `json:"id"`
	Name        string    `json:"name" doc:"As it was claimed."`
	Type        string    `json:"type"`
	Provisional bool      `json:"provisional" doc:"True while another region may turn out to have granted the name first. Always false without regions."`
	CreatedAt   time.Time `json:"created_at"`
}

func nameOf(b *name.Binding) Name {
	return Name{ID: b.ID, Name: b.Text(), Type: b.Type, CreatedAt: b.CreatedAt}
}

type NameLookup struct {
	IDs   bounded[int64]  `json:"ids,omitzero"`
	Names bounded[string] `json:"names,omitzero"`
	Type  string          `json:"type,omitzero" doc:"Of all the names."`
}

type FoundNames struct {
	Items []maybe[Name] `json:"items" nullable:"false"`
}

type NamespaceAddress struct {
	Namespace string `path:"namespace" example:"nicknames" doc:"One that is used without being made is exact."`
}

type nameAddress struct {
	NamespaceAddress
	ID   int64  `query:"id" example:"1" doc:"Give this, or name."`
	Name string `query:"name"`
	Type string `query:"type" doc:"The type of name."`
}

func (p *nameAddress) ref(c *call) name.Ref {
	// Huma reads an empty parameter as 0, which is an ID too.
	id := optional.Value[int64]{Given: c.query.Get("id") != "", Value: p.ID}
	return name.Ref{ID: id, Name: p.Name, Type: p.Type}
}

type nameID struct {
	NamespaceAddress
	ID int64 `query:"id" required:"true" example:"1"`
}

func (a *API) routeNames() {
	const tag = "Names"
	routeBody(a, operation{
		route: "POST /namespaces", id: "createNamespace", tag: tag, summary: "Make a namespace", status: http.StatusCreated,
		example: `{"name": "tags", "folding": "handle"}`,
	}, a.createNamespace)
	route(a, operation{route: "GET /namespaces", id: "listNamespaces", tag: tag, summary: "List namespaces"}, a.listNamespaces)
	routeBody(a, operation{
		route: "POST /names/{namespace}", id: "claimName", tag: tag, summary: "Claim a name", status: http.StatusCreated,
		example: `{"name": "sparrow", "type": "player"}`,
	}, func(c *call, at *NamespaceAddress, body *NewName) (Name, error) {
		b, err := a.Names.Claim(c, c.caller, body.draft(at))
		return a.judgedName(c, &b, err)
	})
	routeBody(a, operation{
		route: "PUT /names/{namespace}", id: "ensureName", tag: tag, summary: "Get or create a name",
		status: http.StatusCreated, alsoOK: "The name was there, with whatever ID", example: `{"name": "sparrow", "type": "player"}`,
	}, func(c *call, at *NamespaceAddress, body *NewName) (Name, error) {
		b, created, err := a.Names.Ensure(c, c.caller, body.draft(at))
		if !created {
			c.status = http.StatusOK
		}
		return a.judgedName(c, &b, err)
	})
	route(a, operation{route: "GET /names/{namespace}", id: "getName", tag: tag, summary: "Look up a name or an ID"},
		func(c *call, at *nameAddress) (Name, error) {
			b, err := a.Names.Get(c, c.caller, at.Namespace, at.ref(c))
			return a.judgedName(c, &b, err)
		})
	routeBody(a, operation{
		route: "POST /bulk/names/{namespace}/lookup", id: "lookUpNames", tag: tag, summary: "Look up to 1,000 names or IDs",
		description: "The results come in the same order, with null where there is none.", example: `{"ids": [1, 2]}`,
	}, a.lookUpNames)
	routeBody(a, operation{
		route: "PATCH /names/{namespace}", id: "renameName", tag: tag, summary: "Rename, keeping the ID", example: `{"name": "swift"}`,
	}, func(c *call, at *nameID, patch *NamePatch) (Name, error) {
		b, err := a.Names.Rename(c, c.caller, at.Namespace, at.ID, patch.Name, patch.Type.orZero())
		return a.judgedName(c, &b, err)
	})
	route(a, operation{
		route: "DELETE /names/{namespace}", id: "releaseName", tag: tag, summary: "Release a name", status: http.StatusNoContent,
		description: "The name is free again. Its ID is never used again.",
	}, func(c *call, at *nameAddress) (none, error) {
		return none{}, a.Names.Release(c, c.caller, at.Namespace, at.ref(c))
	})
}

func (a *API) createNamespace(c *call, _ *none, body *NewNamespace) (Namespace, error) {
	var created name.Namespace
	home, err := homeRegion("home_region", body.HomeRegion)
	if folding := name.Folding(body.Folding); err == nil && home == 0 {
		created, err = a.Names.CreateNamespace(c, c.caller, body.Name, folding)
	} else if err == nil {
		created, err = a.Regions.CreateNamespace(c, c.caller, regional.Home{Namespace: body.Name, Region: home}, folding)
	}
	return namespaceOf(&created, home), err
}

func (a *API) listNamespaces(c *call, q *Paging) (Page[Namespace], error) {
	found, err := a.Names.Namespaces(c, c.caller, q.request())
	if err != nil {
		return Page[Namespace]{}, err
	}
	homes, err := a.Regions.HomesOf(c, found.Items)
	return pageOf(found, func(n *name.Namespace) Namespace { return namespaceOf(n, homes[n.ID]) }), err
}

func (a *API) lookUpNames(c *call, at *NamespaceAddress, body *NameLookup) (_ FoundNames, err error) {
	var found []*name.Binding
	switch {
	case body.IDs != nil && body.Names == nil && body.Type == "":
		found, err = a.Names.ByIDs(c, c.caller, at.Namespace, body.IDs)
	case body.IDs == nil && body.Names != nil:
		found, err = a.Names.ByNames(c, c.caller, at.Namespace, body.Type, body.Names)
	default:
		err = fault.New(fault.Invalid, "invalid_body", "give either ids, or names and perhaps type")
	}
	if err != nil {
		return FoundNames{}, err
	}
	items := eachOrNull(found, nameOf)
	for i, provisional := range a.Provisional.Names(c, found) {
		if provisional {
			items[i].value.Provisional = true
		}
	}
	return FoundNames{items}, nil
}
