package api

import (
	"net/http"
	"strings"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/space"
)

type SpaceAddress struct {
	ID         string `path:"id" example:"@acme" doc:"The space's ID, or @ and its handle."`
	HandleType string `query:"handle_type" doc:"email or phone, if the handle is one."`
}

func (p *SpaceAddress) ref() access.SpaceRef {
	ref := spaceRef(p.ID)
	ref.HandleType = p.HandleType
	return ref
}

type spaceQuery struct {
	Handle     string `query:"handle" doc:"Only the space with this handle."`
	HandleType string `query:"handle_type" doc:"email or phone, if handle is one."`
	Account    int64  `query:"account" doc:"Only spaces that this account is in."`
	Username   string `query:"username" doc:"Only spaces that the account with this username is in."`
	Type       string `query:"type" doc:"Only spaces of this type."`
	Paging
}

func (a *API) routeSpaces() {
	const tag = "Spaces"
	routeBody(a, operation{
		route: "POST /spaces", id: "registerSpace", tag: tag, summary: "Register a space", status: http.StatusCreated,
		description: "The handle and the space are made in one step. This needs an account's key, or one for the space service.",
		example:     `{"handle": "acme", "type": "team", "attributes": {"plan": "free"}}`,
	}, func(c *call, _ *none, body *NewSpace) (Space, error) {
		created, err := a.Spaces.Register(c, c.caller, body.draft())
		return a.judgedSpace(c, &created, err)
	})
	route(a, operation{
		route: "GET /spaces", id: "listSpaces", tag: tag, summary: "List and find spaces",
		description: "Give one of handle, account and username, or none for all that the key may see.",
	}, a.listSpaces)
	route(a, operation{route: "GET /spaces/{id}", id: "getSpace", tag: tag, summary: "Read a space"},
		func(c *call, at *SpaceAddress) (Space, error) {
			found, err := a.Spaces.Get(c, c.caller, at.ref())
			return a.judgedSpace(c, found, err)
		})
	routeBody(a, operation{
		route: "POST /bulk/spaces/lookup", id: "lookUpSpaces", tag: tag, summary: "Look up to 1,000 IDs, handles, accounts or usernames",
		description: "Give one of the four lists. The results come in the same order, and hold at most 10,000 spaces.",
		example:     `{"handles": ["acme", "main"]}`,
	}, a.lookUpSpaces)
	routeBody(a, operation{
		route: "PATCH /spaces/{id}", id: "editSpace", tag: tag, summary: "Edit a space",
		description: "For its owners. An absent field is kept, and null clears one.",
		example:     `{"name": "Acme", "attributes": {"plan": null, "seats": 5}}`,
	}, func(c *call, at *SpaceAddress, patch *SpacePatch) (Space, error) {
		edited, err := a.Spaces.Edit(c, c.caller, at.ref(), patch.fields())
		return a.judgedSpace(c, &edited, err)
	})
}

func (a *API) listSpaces(c *call, q *spaceQuery) (Page[Space], error) {
	// The + of a phone number or an address arrives as a space when the query was typed by hand.
	if rest, found := strings.CutPrefix(q.Handle, " "); found && q.HandleType == string(space.Phone) && !strings.Contains(rest, "+") {
		q.Handle = "+" + rest
	} else if q.HandleType == string(space.Email) {
		q.Handle = strings.ReplaceAll(strings.TrimSpace(q.Handle), " ", "+")
	}
	found, err := a.Spaces.List(c, c.caller, space.Query{
		Handle: ifGiven(c, "handle", q.Handle), Account: ifGiven(c, "account", q.Account), Username: ifGiven(c, "username", q.Username),
		HandleType: q.HandleType, Type: q.Type, Page: q.request(),
	})
	answer := pageOf(found, spaceAt)
	for i, provisional := range a.Provisional.Handles(c, found.Items) {
		answer.Items[i].Provisional = provisional
	}
	return answer, err
}

func (a *API) lookUpSpaces(c *call, _ *none, body *SpaceLookup) (answer FoundSpaces, err error) {
	var singles []*space.Space
	var lists [][]*space.Space
	switch given := [...]bool{body.IDs != nil, body.Handles != nil, body.Accounts != nil, body.Usernames != nil}; given {
	case [4]bool{0: true}:
		singles, err = a.Spaces.ByIDs(c, c.caller, body.IDs)
	case [4]bool{1: true}:
		singles, err = a.Spaces.ByHandles(c, c.caller, body.HandleType, body.Handles)
	case [4]bool{2: true}:
		lists, err = a.Spaces.ByAccounts(c, c.caller, body.Type, body.Accounts)
	case [4]bool{3: true}:
		lists, err = a.Spaces.ByUsernames(c, c.caller, body.Type, body.Usernames)
	default:
		err = fault.New(fault.Invalid, "invalid_body", "give exactly one of ids, handles, accounts and usernames")
	}
	provisional := a.Provisional.Handles(c, singles)
	for i, one := range singles {
		if one != nil && !one.HasType(body.Type) {
			one = nil
		}
		answer.Items = append(answer.Items, spaceOrList{one: one, provisional: provisional.At(i)})
	}
	provisional, next := a.Provisional.HandlesOfLists(c, lists), 0
	for _, list := range lists {
		shown := make([]Space, len(list))
		for i, one := range list {
			shown[i] = spaceOf(one, provisional.At(next+i))
		}
		answer.Items, next = append(answer.Items, spaceOrList{list: shown}), next+len(list)
	}
	return answer, err
}
