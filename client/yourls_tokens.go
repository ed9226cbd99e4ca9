package client

import (
	"context"
	"net/http"
	"time"
)

// YourlsToken is a token of a YOURLS installation, which stands for a space key at /yourls-api.php.
type YourlsToken struct {
	ID        int64     `json:"id"`
	Name      string    `json:"name"`
	KeyID     int64     `json:"key_id"`
	Space     int64     `json:"space"`
	CreatedAt time.Time `json:"created_at"`
}

// NewYourlsToken describes a token to register.
type NewYourlsToken struct {
	// Token is as YOURLS's Tools page shows it.
	Token string `json:"token"`
	// Name says whose it is.
	Name string `json:"name,omitempty"`
	// KeyID names a space key. Without it, an editor's key is made in Space, which by default is the caller's.
	KeyID int64    `json:"key_id,omitempty"`
	Space SpaceRef `json:"space,omitzero"`
}

// AddYourlsToken registers a token. Only an administrator may.
func (c *Client) AddYourlsToken(ctx context.Context, token NewYourlsToken) (_ YourlsToken, err error) {
	if token.Space, err = c.plainRef(ctx, token.Space); err != nil {
		return YourlsToken{}, err
	}
	return fetch[YourlsToken](ctx, c, create("/yourls-tokens", token))
}

// YourlsTokens lists the registered tokens in order of ID, without their secrets.
func (c *Client) YourlsTokens() List[YourlsToken] {
	return listOf[YourlsToken](c, get("/yourls-tokens", nil))
}

// RemoveYourlsToken ends a token, and revokes a key that was made for it.
func (c *Client) RemoveYourlsToken(ctx context.Context, id int64) error {
	return c.perform(ctx, request{method: http.MethodDelete, path: "/yourls-tokens/" + decimal(id)})
}
