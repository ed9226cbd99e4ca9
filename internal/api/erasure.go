package api

import (
	"net/http"

	"github.com/jaunt/jaunt/internal/erasure"
)

type SpaceLoss struct {
	ID      int64  `json:"id"`
	Handle  string `json:"handle"`
	Links   int64  `json:"links" doc:"Those that are not deleted yet."`
	Clicks  int64  `json:"clicks" doc:"By people, not bots."`
	Domains int64  `json:"domains" doc:"Claims that are not proved count too."`
	Members int64  `json:"members" doc:"Owners count too. Their accounts stay."`
}

func spaceLossOf(l *erasure.SpaceLoss) SpaceLoss {
	return SpaceLoss{ID: l.ID, Handle: l.Handle, Links: l.Links, Clicks: l.Clicks, Domains: l.Domains, Members: l.Members}
}

type AccountLoss struct {
	Keys       int64       `json:"keys" doc:"Those that are not revoked."`
	Identities int64       `json:"identities"`
	SpaceCount int64       `json:"space_count" doc:"The spaces of which it is the last owner. They are deleted with it."`
	Spaces     []SpaceLoss `json:"spaces" nullable:"false" doc:"The first 1,000 of them."`
}

func (a *API) routeErasure() {
	route(a, operation{
		route: "GET /spaces/{id}/deletion", id: "previewSpaceDeletion", tag: "Spaces", summary: "See what deleting a space would lose",
	}, func(c *call, at *SpaceAddress) (SpaceLoss, error) {
		loss, err := a.Erasure.PreviewSpace(c, c.caller, at.ref())
		return spaceLossOf(&loss), err
	})
	route(a, operation{
		route: "DELETE /spaces/{id}", id: "deleteSpace", tag: "Spaces", summary: "Delete a space", status: http.StatusNoContent,
		description: "For its owners. Its links answer 410 at once and for good, and its data is erased in the background.",
	}, func(c *call, at *SpaceAddress) (none, error) {
		return none{}, a.Erasure.DeleteSpace(c, c.caller, at.ref())
	})
	route(a, operation{
		route: "GET /accounts/{id}/deletion", id: "previewAccountDeletion", tag: "Accounts", summary: "See what deleting an account would lose",
	}, func(c *call, at *AccountAddress) (AccountLoss, error) {
		loss, err := a.Erasure.PreviewAccount(c, c.caller, at.ID)
		return AccountLoss{
			Keys: loss.Keys, Identities: loss.Identities, SpaceCount: loss.SpaceCount, Spaces: each(loss.Spaces, spaceLossOf),
		}, err
	})
	route(a, operation{
		route: "DELETE /accounts/{id}", id: "deleteAccount", tag: "Accounts", summary: "Delete an account", status: http.StatusNoContent,
		description: "For the account itself and administrators. The spaces of which it is the last owner are deleted too. " +
			"Its links in other spaces stay.",
	}, func(c *call, at *AccountAddress) (none, error) {
		return none{}, a.Erasure.DeleteAccount(c, c.caller, at.ID)
	})
}
