package client

import (
	"context"
	"net/http"
	"time"
)

// NoLimit lifts the server's default in a [QuotaPatch].
const NoLimit int64 = -1

// Quota is a limit, and how much of it is used.
type Quota struct {
	// Limit is nil if there is none.
	Limit *int64 `json:"limit"`
	// Used is nil for API calls without a limit, which are not counted.
	Used *int64 `json:"used"`
	// Overridden says that an administrator set the limit, in place of the server's default.
	Overridden bool `json:"overridden"`
	// ResetsAt is nil unless the quota is daily.
	ResetsAt *time.Time `json:"resets_at"`
}

// Quotas are those of a space or an account. A call past one is a [*Problem] with the code "quota_exceeded".
type Quotas struct {
	// Holder is "space" or "account".
	Holder         string `json:"holder"`
	ID             int64  `json:"id"`
	Links          Quota  `json:"links"`
	LinksPerDay    Quota  `json:"links_per_day"`
	APICallsPerDay Quota  `json:"api_calls_per_day"`
	Domains        Quota  `json:"domains"`
}

// OwnQuotas has a Space if the key has one, and an Account if it is an account key.
type OwnQuotas struct {
	Space   *Quotas `json:"space,omitempty"`
	Account *Quotas `json:"account,omitempty"`
}

// QuotaPatch changes limits. An absent one is kept, and [Null] brings back the server's default.
type QuotaPatch struct {
	Links          Optional[int64] `json:"links,omitzero"`
	LinksPerDay    Optional[int64] `json:"links_per_day,omitzero"`
	APICallsPerDay Optional[int64] `json:"api_calls_per_day,omitzero"`
	Domains        Optional[int64] `json:"domains,omitzero"`
}

// OwnQuotas works even for a key that has used up its calls.
func (c *Client) OwnQuotas(ctx context.Context) (OwnQuotas, error) {
	return fetch[OwnQuotas](ctx, c, get("/quotas", nil))
}

// SpaceQuotas is for the space's members.
func (c *Client) SpaceQuotas(ctx context.Context, space SpaceRef) (Quotas, error) {
	return fetch[Quotas](ctx, c, space.request(http.MethodGet, "/quotas", nil))
}

// UpdateSpaceQuotas is for administrators.
func (c *Client) UpdateSpaceQuotas(ctx context.Context, space SpaceRef, patch QuotaPatch) (Quotas, error) {
	return fetch[Quotas](ctx, c, space.request(http.MethodPatch, "/quotas", patch))
}

// AccountQuotas is for whoever may read the account.
func (c *Client) AccountQuotas(ctx context.Context, id int64) (Quotas, error) {
	return fetch[Quotas](ctx, c, get(accountPath(id)+"/quotas", nil))
}

// UpdateAccountQuotas is for administrators.
func (c *Client) UpdateAccountQuotas(ctx context.Context, id int64, patch QuotaPatch) (Quotas, error) {
	return fetch[Quotas](ctx, c, request{method: http.MethodPatch, path: accountPath(id) + "/quotas", body: patch})
}
