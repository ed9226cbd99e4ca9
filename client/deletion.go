package client

import (
	"context"
	"net/http"
)

// SpaceLoss is what deleting a space would lose.
type SpaceLoss struct {
	ID     int64  `json:"id"`
	Handle string `json:"handle"`
	// Links leaves out deleted ones, and Clicks those of bots.
	Links  int64 `json:"links"`
	Clicks int64 `json:"clicks"`
	// Domains counts claims too, and Members owners.
	Domains int64 `json:"domains"`
	Members int64 `json:"members"`
}

// AccountLoss is what deleting an account would lose.
type AccountLoss struct {
	Keys       int64 `json:"keys"`
	Identities int64 `json:"identities"`
	// SpaceCount counts the spaces of which it is the last owner, and Spaces holds the first 1,000 of them.
	SpaceCount int64       `json:"space_count"`
	Spaces     []SpaceLoss `json:"spaces"`
}

// PreviewSpaceDeletion says what [Client.DeleteSpace] would lose, and changes nothing.
func (c *Client) PreviewSpaceDeletion(ctx context.Context, ref SpaceRef) (SpaceLoss, error) {
	return fetch[SpaceLoss](ctx, c, ref.request(http.MethodGet, "/deletion", nil))
}

// DeleteSpace makes the space's links answer 410 for good, and has its data erased. It cannot be undone.
func (c *Client) DeleteSpace(ctx context.Context, ref SpaceRef) error {
	return c.perform(ctx, ref.request(http.MethodDelete, "", nil))
}

// PreviewAccountDeletion says what [Client.DeleteAccount] would lose, and changes nothing.
func (c *Client) PreviewAccountDeletion(ctx context.Context, id int64) (AccountLoss, error) {
	return fetch[AccountLoss](ctx, c, get(accountPath(id)+"/deletion", nil))
}

// DeleteAccount deletes an account, and the spaces of which it is the last owner. It cannot be undone.
func (c *Client) DeleteAccount(ctx context.Context, id int64) error {
	return c.perform(ctx, request{method: http.MethodDelete, path: accountPath(id)})
}
