package client

import (
	"context"
	"net/http"
	"time"
)

// AccountRole is a standing on the whole server.
type AccountRole string

// A visitor can be in spaces, a member can also hold keys and create spaces, and an administrator can do anything.
const (
	AccountVisitor       AccountRole = "visitor"
	AccountMember        AccountRole = "member"
	AccountAdministrator AccountRole = "administrator"
)

// Account is a person or a program.
type Account struct {
	ID int64 `json:"id"`
	// Username may be empty.
	Username  string      `json:"username"`
	Role      AccountRole `json:"role"`
	CreatedAt time.Time   `json:"created_at"`
	UpdatedAt time.Time   `json:"updated_at"`
	// Provisional is true while another region may turn out to have granted the username first.
	Provisional bool `json:"provisional"`
}

// NewAccount describes an account to create. Every field may be left out.
type NewAccount struct {
	Username string `json:"username,omitempty"`
	// Role is [AccountMember] if it is empty, or [AccountVisitor] for a key of the space service.
	Role AccountRole `json:"role,omitempty"`
}

// AccountPatch changes an account. An absent field is kept.
type AccountPatch struct {
	// Username frees the old one. [Null] leaves the account without any.
	Username Optional[string] `json:"username,omitzero"`
	// Role can be changed only by an administrator.
	Role Optional[AccountRole] `json:"role,omitzero"`
}

// AccountQuery selects accounts. The zero value selects all.
type AccountQuery struct {
	Username string
}

func accountPath(id int64) string { return "/accounts/" + decimal(id) }

// CreateAccount makes an account. A taken username is a [*Problem] with status 409.
func (c *Client) CreateAccount(ctx context.Context, account NewAccount) (Account, error) {
	return fetch[Account](ctx, c, create("/accounts", account))
}

// Account returns an account to its own account key, to administrators and to the space service.
func (c *Client) Account(ctx context.Context, id int64) (Account, error) {
	return fetch[Account](ctx, c, get(accountPath(id), nil))
}

// UpdateAccount applies the patch and returns the changed account.
func (c *Client) UpdateAccount(ctx context.Context, id int64, patch AccountPatch) (Account, error) {
	return fetch[Account](ctx, c, request{method: http.MethodPatch, path: accountPath(id), body: patch})
}

// Accounts lists accounts in order of ID, for administrators and the space service.
func (c *Client) Accounts(q AccountQuery) List[Account] {
	return listOf[Account](c, get("/accounts", parameters(map[string]string{"username": q.Username})))
}
