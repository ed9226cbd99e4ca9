package client

import (
	"context"
	"net/http"
	"time"
)

// ShareStatus says whether a share works.
type ShareStatus string

// The statuses of a share. It is suspended while its space is banned, or its creator is banned or no editor there.
const (
	ShareActive    ShareStatus = "active"
	ShareExpired   ShareStatus = "expired"
	ShareSuspended ShareStatus = "suspended"
)

// Share is a read-only link to statistics, which needs no account.
type Share struct {
	ID int64 `json:"id"`
	// URL is the page. Only [Client.CreateShare] returns it.
	URL   string `json:"url,omitempty"`
	Name  string `json:"name"`
	Space int64  `json:"space"`
	// LinkID and Code, or Tag, are set unless it covers the whole space.
	LinkID  int64       `json:"link_id,omitempty"`
	Code    string      `json:"code,omitempty"`
	Tag     string      `json:"tag,omitempty"`
	Creator int64       `json:"creator"`
	Status  ShareStatus `json:"status"`
	// ExpiresAt is nil if the share never expires.
	ExpiresAt *time.Time `json:"expires_at"`
	CreatedAt time.Time  `json:"created_at"`
}

// NewShare describes a share to create. The zero value covers all of the key's space.
type NewShare struct {
	// Name is the heading of the page.
	Name  string   `json:"name,omitempty"`
	Space SpaceRef `json:"space,omitzero"`
	// LinkID or Tag narrows the share to one link, or to those that have the tag when the page is read.
	LinkID int64  `json:"link_id,omitempty"`
	Tag    string `json:"tag,omitempty"`
	// ExpiresAt is that of the caller's key if it is absent, and never if it is [Null].
	ExpiresAt Optional[time.Time] `json:"expires_at,omitzero"`
}

// CreateShare makes a share, and returns the only copy of its URL.
func (c *Client) CreateShare(ctx context.Context, share NewShare) (_ Share, err error) {
	if share.Space, err = c.plainRef(ctx, share.Space); err != nil {
		return Share{}, err
	}
	return fetch[Share](ctx, c, create("/shares", share))
}

// Shares lists a space's shares in order of ID. The zero SpaceRef is the key's space.
func (c *Client) Shares(space SpaceRef) List[Share] {
	return listInSpace[Share](c, "/shares", space, nil)
}

// RevokeShare ends a share for good.
func (c *Client) RevokeShare(ctx context.Context, id int64) error {
	return c.perform(ctx, request{method: http.MethodDelete, path: "/shares/" + decimal(id)})
}
