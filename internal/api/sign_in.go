package api

import (
	"net/http"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/locale"
	"github.com/jaunt/jaunt/internal/signin"
)

type NewInvitation struct {
	Space    spaceInput `json:"space,omitzero" doc:"The space to join. Without one, an administrator's account key offers only an account."`
	Role     string     `json:"role,omitzero" enum:"owner,editor,viewer" doc:"By default, editor."`
	Email    string     `json:"email,omitzero" doc:"Where the link is mailed, if the server sends mail."`
	HandOver bool       `json:"hand_over,omitzero" doc:"Give the link in the answer, and mail nothing."`
}

// OneTimeLink says where a new link went.
type OneTimeLink struct {
	URL       string    `json:"url,omitzero" doc:"The link, shown only when it is made, and only if it was not mailed."`
	Mailed    bool      `json:"mailed"`
	MailError string    `json:"mail_error,omitzero" doc:"Why the link is handed over although it was to be mailed."`
	ExpiresAt time.Time `json:"expires_at"`
}

func oneTimeLinkOf(i *signin.Issued) OneTimeLink {
	return OneTimeLink{URL: i.URL, Mailed: i.Mailed, MailError: i.MailError, ExpiresAt: i.ExpiresAt}
}

type Invitation struct {
	ID      int64  `json:"id"`
	Space   int64  `json:"space,omitzero"`
	Role    string `json:"role,omitzero"`
	Email   string `json:"email,omitzero"`
	Creator int64  `json:"creator"`
	Admits  bool   `json:"admits" doc:"Whether someone without an account can accept it."`
	OneTimeLink
	CreatedAt time.Time `json:"created_at"`
}

func (a *API) invitationOf(i *signin.Issued) Invitation {
	return Invitation{
		ID: i.ID, Space: i.SpaceID, Role: string(i.Role), Email: i.Email, Creator: i.Creator, Admits: a.SignIn.Admits(&i.Ticket),
		OneTimeLink: oneTimeLinkOf(i), CreatedAt: i.CreatedAt,
	}
}

type invitationQuery struct {
	Space string `query:"space" doc:"A space's ID or handle. Without it, an administrator's account key lists all."`
	Paging
}

type invitationAddress struct {
	ID int64 `path:"id" example:"1"`
}

type NewReset struct {
	HandOver     bool `json:"hand_over,omitzero" doc:"Give the link in the answer, even if the account has an email address."`
	ClearTwoStep bool `json:"clear_two_step,omitzero" doc:"Using the link also turns two-step sign-in off."`
}

type SignInSummary struct {
	Password bool   `json:"password"`
	TwoStep  bool   `json:"two_step"`
	Email    string `json:"email"`
	Sessions int    `json:"sessions" doc:"The browsers in which the account is signed in."`
}

func (a *API) routeSignIn() {
	const tag = "Sign-in"
	routeBody(a, operation{
		route: "POST /invitations", id: "createInvitation", tag: tag, summary: "Invite someone", status: http.StatusCreated,
		description: "For a space's owners and administrators. The link works once, for seven days.",
		example:     `{"space": "main", "role": "editor"}`,
	}, func(c *call, _ *none, body *NewInvitation) (Invitation, error) {
		issued, err := a.SignIn.Invite(locale.With(c, c.language), c.caller, signin.Invite{
			Space: access.SpaceRef(body.Space), Role: access.Role(body.Role), Email: body.Email, HandOver: body.HandOver,
		})
		return a.invitationOf(&issued), err
	})
	route(a, operation{route: "GET /invitations", id: "listInvitations", tag: tag, summary: "List open invitations"},
		func(c *call, q *invitationQuery) (Page[Invitation], error) {
			found, err := a.SignIn.Invitations(c, c.caller, spaceRef(q.Space), q.request())
			return pageOf(found, func(t *signin.Ticket) Invitation { return a.invitationOf(&signin.Issued{Ticket: *t}) }), err
		})
	route(a, operation{
		route: "DELETE /invitations/{id}", id: "withdrawInvitation", tag: tag, summary: "Withdraw an invitation", status: http.StatusNoContent,
	}, func(c *call, at *invitationAddress) (none, error) {
		return none{}, a.SignIn.Withdraw(c, c.caller, at.ID)
	})
	routeBody(a, operation{
		route: "POST /accounts/{id}/resets", id: "createReset", tag: tag, summary: "Let an account choose a password", status: http.StatusCreated,
		description: "For administrators. The link works once, for a day. The present password holds until it is used.",
		example:     `{"hand_over": true}`,
	}, func(c *call, at *AccountAddress, body *NewReset) (OneTimeLink, error) {
		issued, err := a.SignIn.IssueReset(locale.With(c, c.language), c.caller, at.ID, signin.ResetOptions(*body))
		return oneTimeLinkOf(&issued), err
	})
	route(a, operation{route: "GET /accounts/{id}/sign-in", id: "getSignIn", tag: tag, summary: "Describe how an account signs in"},
		func(c *call, at *AccountAddress) (SignInSummary, error) {
			summary, err := a.SignIn.Summarize(c, c.caller, at.ID)
			return SignInSummary(summary), err
		})
	route(a, operation{
		route: "DELETE /accounts/{id}/sessions", id: "endSessions", tag: tag, summary: "Sign an account out everywhere", status: http.StatusNoContent,
		description: "It also voids the account's reset links. Its keys go on working.",
	}, func(c *call, at *AccountAddress) (none, error) {
		return none{}, a.SignIn.EndSessions(c, c.caller, at.ID)
	})
}
