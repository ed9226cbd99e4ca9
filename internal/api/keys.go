package api

import (
	"net/http"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/apikey"
)

type NewKey struct {
	Name         string              `json:"name,omitzero" doc:"What the key is for. Up to 255 characters."`
	Kind         string              `json:"kind,omitzero" enum:"space,account,service" doc:"By default, service if it has sequences, namespaces or space_service, and otherwise space."`
	Space        spaceInput          `json:"space,omitzero" doc:"A space key's space, by default the caller's. For an account key, the space that its calls default to."`
	Role         string              `json:"role,omitzero" enum:"owner,editor,viewer" doc:"Of a space key. By default, editor."`
	Account      nullable[int64]     `json:"account,omitzero" doc:"Whose key it is. Only an administrator names another."`
	Sequences    bounded[string]     `json:"sequences,omitzero" doc:"Names that a service key may make and use. One that ends in * stands for all that start like it."`
	Namespaces   bounded[string]     `json:"namespaces,omitzero" doc:"Like sequences."`
	SpaceService bool                `json:"space_service,omitzero" doc:"Lets a service key look up all spaces, register and manage its own, and manage visitors and their identities."`
	ExpiresAt    nullable[time.Time] `json:"expires_at,omitzero" doc:"Null is never. By default, and at the latest, when the caller's key expires."`
}

func (n *NewKey) draft() apikey.Draft {
	return apikey.Draft{
		Name: n.Name, Kind: access.KeyKind(n.Kind), Space: access.SpaceRef(n.Space), Role: access.Role(n.Role),
		Account: n.Account.orAbsent(), ExpiresAt: expiry(n.ExpiresAt),
		Scope: access.Scope{Sequences: access.Patterns(n.Sequences), Namespaces: access.Patterns(n.Namespaces), SpaceService: n.SpaceService},
	}
}

type Key struct {
	ID           int64      `json:"id"`
	Key          string     `json:"key,omitzero" doc:"The secret, shown only when the key is made."`
	Name         string     `json:"name"`
	Kind         string     `json:"kind" doc:"space, account or service."`
	Account      int64      `json:"account"`
	Space        int64      `json:"space,omitzero"`
	Role         string     `json:"role,omitzero"`
	Sequences    []string   `json:"sequences,omitempty" nullable:"false"`
	Namespaces   []string   `json:"namespaces,omitempty" nullable:"false"`
	SpaceService bool       `json:"space_service,omitzero"`
	Status       string     `json:"status" doc:"active, expired, revoked, or orphaned if its space is reclaimed or its account is banned or has lost its standing."`
	ExpiresAt    *time.Time `json:"expires_at" doc:"Null is never."`
	RevokedAt    *time.Time `json:"revoked_at"`
	CreatedAt    time.Time  `json:"created_at"`
}

func keyOf(v *apikey.View) Key {
	return Key{
		ID: v.ID, Name: v.Name, Kind: string(v.Kind), Account: v.AccountID, Space: v.SpaceID, Role: string(v.Role),
		Sequences: v.Scope.Sequences, Namespaces: v.Scope.Namespaces, SpaceService: v.Scope.SpaceService, Status: string(v.Status),
		ExpiresAt: timeOrNull(v.ExpiresAt), RevokedAt: timeOrNull(v.RevokedAt), CreatedAt: v.CreatedAt,
	}
}

type keyQuery struct {
	Space string `query:"space" doc:"A space's ID or handle. Without it, an account key lists its account's keys, and an administrator's lists all."`
	Paging
}

type keyAddress struct {
	ID int64 `path:"id" example:"2" doc:"The key's ID, not its secret."`
}

func (a *API) routeKeys() {
	const tag = "Keys"
	routeBody(a, operation{
		route: "POST /keys", id: "createKey", tag: tag, summary: "Make a key", status: http.StatusCreated,
		description: "A space's owners make its keys, and administrators make service keys. Only a hash of the secret is stored.",
		example:     `{"name": "newsletter", "space": "main", "role": "editor"}`,
	}, func(c *call, _ *none, body *NewKey) (Key, error) {
		created, err := a.Keys.Create(c, c.caller, body.draft())
		key := keyOf(&apikey.View{Key: created.Key, Status: apikey.Active})
		key.Key = created.Secret
		return key, err
	})
	route(a, operation{route: "GET /keys", id: "listKeys", tag: tag, summary: "List keys"},
		func(c *call, q *keyQuery) (Page[Key], error) {
			found, err := a.Keys.List(c, c.caller, spaceRef(q.Space), q.request())
			return pageOf(found, keyOf), err
		})
	route(a, operation{route: "GET /keys/current", id: "getCurrentKey", tag: tag, summary: "Describe the caller's own key"},
		func(c *call, _ *none) (Key, error) {
			own, err := a.Keys.Own(c, c.caller)
			return keyOf(&own), err
		})
	route(a, operation{route: "DELETE /keys/{id}", id: "revokeKey", tag: tag, summary: "Revoke a key", status: http.StatusNoContent},
		func(c *call, at *keyAddress) (none, error) { return none{}, a.Keys.Revoke(c, c.caller, at.ID) })
}
