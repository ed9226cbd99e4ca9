package api

import (
	"net/http"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/share"
)

type NewShare struct {
	Name      string              `json:"name,omitzero" doc:"The heading of the shared page. Up to 255 characters."`
	Space     spaceInput          `json:"space,omitzero" doc:"By default, the key's space."`
	LinkID    nullable[int64]     `json:"link_id,omitzero" doc:"Share only this link's statistics."`
	Tag       nullable[string]    `json:"tag,omitzero" doc:"Share only those of the links that have this tag when the page is read."`
	ExpiresAt nullable[time.Time] `json:"expires_at,omitzero" doc:"Null is never. By default, and at the latest, when the caller's key expires."`
}

type Share struct {
	ID        int64      `json:"id"`
	URL       string     `json:"url,omitzero" doc:"The page, shown only when the share is made."`
	Name      string     `json:"name"`
	Space     int64      `json:"space"`
	LinkID    int64      `json:"link_id,omitzero"`
	Code      string     `json:"code,omitzero" doc:"That link's code now."`
	Tag       string     `json:"tag,omitzero"`
	Creator   int64      `json:"creator"`
	Status    string     `json:"status" doc:"active, expired, or suspended while the space is banned or the creator is banned or no longer its editor."`
	ExpiresAt *time.Time `json:"expires_at" doc:"Null is never."`
	CreatedAt time.Time  `json:"created_at"`
}

func shareOf(v *share.View) Share {
	return Share{
		ID: v.ID, Name: v.Name, Space: v.SpaceID, LinkID: v.LinkID, Code: v.Code, Tag: v.Tag, Creator: v.Creator,
		Status: string(v.Status), ExpiresAt: timeOrNull(v.ExpiresAt), CreatedAt: v.CreatedAt,
	}
}

type shareQuery struct {
	Space string `query:"space" doc:"A space's ID or handle. By default, the key's space."`
	Paging
}

type shareAddress struct {
	ID int64 `path:"id" example:"1"`
}

func (a *API) routeShares() {
	const tag = "Shared statistics"
	routeBody(a, operation{
		route: "POST /shares", id: "createShare", tag: tag, summary: "Make a read-only link to statistics", status: http.StatusCreated,
		description: "A space's editors and owners may. Whoever has the URL sees totals and breakdowns, without an account.",
		example:     `{"name": "Spring campaign", "tag": "spring"}`,
	}, func(c *call, _ *none, body *NewShare) (Share, error) {
		created, err := a.Shares.Create(c, c.caller, share.Draft{
			Space: access.SpaceRef(body.Space), Name: body.Name, LinkID: body.LinkID.orAbsent(), Tag: body.Tag.orAbsent(),
			ExpiresAt: expiry(body.ExpiresAt),
		})
		made := shareOf(&created.View)
		made.URL = created.URL
		return made, err
	})
	route(a, operation{route: "GET /shares", id: "listShares", tag: tag, summary: "List a space's shares"},
		func(c *call, q *shareQuery) (Page[Share], error) {
			found, err := a.Shares.List(c, c.caller, spaceRef(q.Space), q.request())
			return pageOf(found, shareOf), err
		})
	route(a, operation{route: "DELETE /shares/{id}", id: "revokeShare", tag: tag, summary: "Revoke a share", status: http.StatusNoContent},
		func(c *call, at *shareAddress) (none, error) { return none{}, a.Shares.Revoke(c, c.caller, at.ID) })
}
