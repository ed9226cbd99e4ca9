package client

import (
	"context"
	"net/http"
	"time"
)

// OneTimeLink says where a new invitation or reset went.
type OneTimeLink struct {
	// URL is given only when the link is made, and only if it was not mailed.
	URL    string `json:"url,omitempty"`
	Mailed bool   `json:"mailed"`
	// MailError says why a link that was to be mailed is in URL instead.
	MailError string    `json:"mail_error,omitempty"`
	ExpiresAt time.Time `json:"expires_at"`
}

// Invitation lets one person join a space, make an account, or both.
type Invitation struct {
	ID int64 `json:"id"`
	// Space is 0 if it offers only an account.
	Space   int64  `json:"space,omitempty"`
	Role    Role   `json:"role,omitempty"`
	Email   string `json:"email,omitempty"`
	Creator int64  `json:"creator"`
	// Admits says whether someone without an account can accept it.
	Admits bool `json:"admits"`
	OneTimeLink
	CreatedAt time.Time `json:"created_at"`
}

// NewInvitation asks for an invitation.
type NewInvitation struct {
	// Space may be left out by an administrator, to offer only an account.
	Space SpaceRef `json:"space,omitzero"`
	// Role is editor if it is empty.
	Role Role `json:"role,omitempty"`
	// Email is where the link is mailed, if the server sends mail and HandOver is false.
	Email    string `json:"email,omitempty"`
	HandOver bool   `json:"hand_over,omitempty"`
}

// NewReset asks for a link on which an account chooses a password.
type NewReset struct {
	// HandOver returns the link even if it could be mailed.
	HandOver bool `json:"hand_over,omitempty"`
	// ClearTwoStep makes the link turn two-step sign-in off too.
	ClearTwoStep bool `json:"clear_two_step,omitempty"`
}

// SignIn describes how an account signs in.
type SignIn struct {
	Password bool   `json:"password"`
	TwoStep  bool   `json:"two_step"`
	Email    string `json:"email"`
	// Sessions counts the browsers in which it is signed in.
	Sessions int `json:"sessions"`
}

// Invite makes a link that works once, for seven days.
func (c *Client) Invite(ctx context.Context, wanted NewInvitation) (_ Invitation, err error) {
	if wanted.Space, err = c.plainRef(ctx, wanted.Space); err != nil {
		return Invitation{}, err
	}
	return fetch[Invitation](ctx, c, create("/invitations", wanted))
}

// Invitations lists a space's open invitations. With the zero SpaceRef, an administrator gets all.
func (c *Client) Invitations(space SpaceRef) List[Invitation] {
	return listInSpace[Invitation](c, "/invitations", space, nil)
}

// WithdrawInvitation makes its link useless.
func (c *Client) WithdrawInvitation(ctx context.Context, id int64) error {
	return c.perform(ctx, request{method: http.MethodDelete, path: "/invitations/" + decimal(id)})
}

// ResetPassword makes a link that works once, for a day. It needs an administrator.
func (c *Client) ResetPassword(ctx context.Context, account int64, wanted NewReset) (OneTimeLink, error) {
	return fetch[OneTimeLink](ctx, c, create(accountPath(account)+"/resets", wanted))
}

// SignIn is for the account itself, and for administrators.
func (c *Client) SignIn(ctx context.Context, account int64) (SignIn, error) {
	return fetch[SignIn](ctx, c, get(accountPath(account)+"/sign-in", nil))
}

// EndSessions signs the account out of every browser. Its keys go on working.
func (c *Client) EndSessions(ctx context.Context, account int64) error {
	return c.perform(ctx, request{method: http.MethodDelete, path: accountPath(account) + "/sessions"})
}
