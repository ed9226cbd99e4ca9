package api

import (
	"net/http"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/yourlstoken"
)

type NewYourlsToken struct {
	Token string          `json:"token" doc:"The signature token from YOURLS's Tools page. It is never shown again."`
	Name  string          `json:"name,omitzero" doc:"Whose token it is. Up to 255 characters."`
	KeyID nullable[int64] `json:"key_id,omitzero" doc:"The ID of the space key that it stands for."`
	Space spaceInput      `json:"space,omitzero" doc:"Without key_id, an editor's key is made for the token in this space, by default the caller's."`
}

type YourlsToken struct {
	ID        int64     `json:"id"`
	Name      string    `json:"name"`
	KeyID     int64     `json:"key_id" doc:"The token works while this key does, and has its rights and limits."`
	Space     int64     `json:"space"`
	CreatedAt time.Time `json:"created_at"`
}

func yourlsTokenOf(t *yourlstoken.Token) YourlsToken {
	return YourlsToken{ID: t.ID, Name: t.Name, KeyID: t.KeyID, Space: t.SpaceID, CreatedAt: t.CreatedAt}
}

type yourlsTokenAddress struct {
	ID int64 `path:"id" example:"1" doc:"The token's ID, not the token."`
}

func (a *API) routeYourlsTokens() {
	const tag = "Keys"
	routeBody(a, operation{
		route: "POST /yourls-tokens", id: "addYourlsToken", tag: tag, summary: "Register a YOURLS token", status: http.StatusCreated,
		description: "For administrators. The token then works at /yourls-api.php and nowhere else, as it is or in timed signatures.",
		example:     `{"token": "0123456789", "name": "blog", "space": "main"}`,
	}, func(c *call, _ *none, body *NewYourlsToken) (YourlsToken, error) {
		added, err := a.YourlsTokens.Add(c, c.caller, yourlstoken.Draft{
			Secret: body.Token, Name: body.Name, KeyID: body.KeyID.orAbsent(), Space: access.SpaceRef(body.Space),
		})
		return yourlsTokenOf(&added), err
	})
	route(a, operation{route: "GET /yourls-tokens", id: "listYourlsTokens", tag: tag, summary: "List YOURLS tokens"},
		func(c *call, q *Paging) (Page[YourlsToken], error) {
			found, err := a.YourlsTokens.List(c, c.caller, q.request())
			return pageOf(found, yourlsTokenOf), err
		})
	route(a, operation{
		route: "DELETE /yourls-tokens/{id}", id: "removeYourlsToken", tag: tag, summary: "Remove a YOURLS token", status: http.StatusNoContent,
		description: "A key that was made for the token is revoked with it.",
	}, func(c *call, at *yourlsTokenAddress) (none, error) {
		return none{}, a.YourlsTokens.Remove(c, c.caller, at.ID)
	})
}
