package api

import (
	"net/http"
	"time"

	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/optional"
)

type AccountFields struct {
	Username nullable[string] `json:"username,omitzero" doc:"Up to 64 letters, digits, -, _ and . Case and width do not tell usernames apart."`
	Role     nullable[string] `json:"role,omitzero" doc:"visitor, member or administrator. A new account is a member, or a visitor if the space service makes it."`
}

func (f *AccountFields) fields() account.Fields {
	role := f.Role.orAbsent()
	return account.Fields{Username: f.Username.orZero(), Role: optional.Value[account.Role]{Given: role.Given, Value: account.Role(role.Value)}}
}

type Account struct {
	ID          int64     `json:"id"`
	Username    string    `json:"username" doc:"Empty if it has none."`
	Provisional bool      `json:"provisional" doc:"True while another region may turn out to have granted the username first. Always false without regions."`
	Role        string    `json:"role" doc:"visitor, member or administrator."`
	CreatedAt   time.Time `json:"created_at"`
	UpdatedAt   time.Time `json:"updated_at"`
}

func accountOf(a *account.Account) Account {
	return Account{ID: a.ID, Username: a.Username, Role: string(a.Role), CreatedAt: a.CreatedAt, UpdatedAt: a.UpdatedAt}
}

type AccountAddress struct {
	ID int64 `path:"id" example:"10001" doc:"The account."`
}

type accountQuery struct {
	Username string `query:"username" doc:"Only the account with this username."`
	Paging
}

func (a *API) routeAccounts() {
	const tag = "Accounts"
	routeBody(a, operation{
		route: "POST /accounts", id: "createAccount", tag: tag, summary: "Make an account", status: http.StatusCreated,
		example: `{"username": "marketing", "role": "member"}`,
	}, func(c *call, _ *none, body *AccountFields) (Account, error) {
		created, err := a.Accounts.Create(c, c.caller, body.fields())
		return a.judgedAccount(c, &created, err)
	})
	route(a, operation{route: "GET /accounts", id: "listAccounts", tag: tag, summary: "List accounts"},
		func(c *call, q *accountQuery) (Page[Account], error) {
			// The service would take it for no filter, and the first account would pass for the one that was sought.
			if c.query.Has("username") && q.Username == "" {
				return Page[Account]{}, fault.Field("username", "username is empty; leave it out to list all accounts")
			}
			found, err := a.Accounts.List(c, c.caller, q.Username, q.request())
			answer := pageOf(found, accountOf)
			for i, provisional := range a.Provisional.Usernames(c, found.Items) {
				answer.Items[i].Provisional = provisional
			}
			return answer, err
		})
	route(a, operation{route: "GET /accounts/{id}", id: "getAccount", tag: tag, summary: "Read an account"},
		func(c *call, at *AccountAddress) (Account, error) {
			found, err := a.Accounts.Get(c, c.caller, at.ID)
			return a.judgedAccount(c, &found, err)
		})
	routeBody(a, operation{
		route: "PATCH /accounts/{id}", id: "editAccount", tag: tag, summary: "Change a username or a role",
		description: "Only an administrator changes a role. A null username frees it.", example: `{"username": "growth"}`,
	}, func(c *call, at *AccountAddress, patch *AccountFields) (Account, error) {
		edited, err := a.Accounts.Edit(c, c.caller, at.ID, patch.fields())
		return a.judgedAccount(c, &edited, err)
	})
}
