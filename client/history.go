package client

import (
	"context"
	"net/http"
	"time"
)

// Revision is a link as one edit left it. Revision 1 is the link as it was made.
type Revision struct {
	Revision  int64     `json:"revision"`
	CreatedAt time.Time `json:"created_at"`
	// Actor is the account that made the edit, or nil if that is not known.
	Actor *int64 `json:"actor"`
	// Changed names the fields that the edit changed. "status" stands for a deletion, or its undoing.
	Changed []string    `json:"changed"`
	Deleted bool        `json:"deleted"`
	Link    RevisedLink `json:"link"`
}

// RevisedLink holds the fields of a [Link] that an owner sets.
type RevisedLink struct {
	Code         string     `json:"code"`
	URL          string     `json:"url"`
	Title        string     `json:"title"`
	Description  string     `json:"description"`
	Tags         []string   `json:"tags"`
	Source       string     `json:"source"`
	ExternalID   string     `json:"external_id"`
	ExpiresAt    *time.Time `json:"expires_at"`
	ForwardQuery bool       `json:"forward_query"`
	LinkBehaviour
}

// LinkHistory lists a link's revisions, newest first, also if it is deleted.
func (c *Client) LinkHistory(ref LinkRef) List[Revision] {
	r := ref.request(http.MethodGet, nil)
	r.path += "/history"
	return listOf[Revision](c, r)
}

// RestoreLink gives a link every setting of a revision. Revision 0 brings a deleted link back as it was.
func (c *Client) RestoreLink(ctx context.Context, ref LinkRef, revision int64) (Link, error) {
	r := ref.request(http.MethodPost, map[string]int64{"revision": revision})
	r.path, r.keying = r.path+"/restore", alwaysKeyed
	return fetch[Link](ctx, c, r)
}
