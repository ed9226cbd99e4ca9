package client

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
)

// PublicPage is what a space shows at /@handle. [Client.EditSpace] publishes it, and sets its name and description.
type PublicPage struct {
	// URL is empty for an email or phone handle.
	URL string `json:"url"`
	// Hidden says why visitors get 404, such as "unpublished". It is empty if they see the page.
	Hidden string `json:"hidden,omitzero"`
	// Avatar changes with the avatar, and is empty if there is none.
	Avatar string     `json:"avatar"`
	Links  []PageLink `json:"links"`
}

// PageLink is a link chosen for a [PublicPage].
type PageLink struct {
	ID       int64  `json:"id"`
	Code     string `json:"code"`
	Domain   string `json:"domain"`
	ShortURL string `json:"short_url"`
	Label    string `json:"label"`
	// Title is the link's own, which visitors do not see.
	Title string `json:"title"`
	// Hidden says why the page leaves the link out now, such as "expired". It is empty if it does not.
	Hidden string `json:"hidden,omitzero"`
}

// PageLinkChoice names a link by its ID, or by its Code and perhaps its Domain.
type PageLinkChoice struct {
	ID     int64  `json:"id,omitzero"`
	Code   string `json:"code,omitzero"`
	Domain string `json:"domain,omitzero"`
	// Label stands for the link. Without one, the page shows the short URL.
	Label string `json:"label,omitzero"`
}

// PublicPage reads a space's page, published or not.
func (c *Client) PublicPage(ctx context.Context, space SpaceRef) (PublicPage, error) {
	return fetch[PublicPage](ctx, c, space.request(http.MethodGet, "/page", nil))
}

// SetPageLinks replaces a page's links with up to 50 of the space's own, in order.
func (c *Client) SetPageLinks(ctx context.Context, space SpaceRef, links []PageLinkChoice) (PublicPage, error) {
	body := map[string][]PageLinkChoice{"links": append([]PageLinkChoice{}, links...)}
	return fetch[PublicPage](ctx, c, space.request(http.MethodPut, "/page/links", body))
}

// SetAvatar uploads a PNG, JPEG, GIF or WebP file of up to 8 MiB. A new picture clears [FlagAvatarVerified].
func (c *Client) SetAvatar(ctx context.Context, space SpaceRef, image []byte) (PublicPage, error) {
	body := map[string]string{"image": base64.StdEncoding.EncodeToString(image)}
	return fetch[PublicPage](ctx, c, space.request(http.MethodPut, "/page/avatar", body))
}

// Avatar returns a space's avatar as the server has redrawn it, a JPEG or a PNG.
func (c *Client) Avatar(ctx context.Context, space SpaceRef) (image []byte, contentType string, err error) {
	answer, err := fetch[rawAnswer](ctx, c, space.request(http.MethodGet, "/page/avatar", nil))
	if err != nil {
		return nil, "", err
	}
	if contentType = answer.header.Get("Content-Type"); !strings.HasPrefix(contentType, "image/") {
		return nil, "", fmt.Errorf("the answer is not from Jaunt's API: its type is %q, not an image", contentType)
	}
	return answer.body, contentType, nil
}

// RemoveAvatar also succeeds if there is none.
func (c *Client) RemoveAvatar(ctx context.Context, space SpaceRef) error {
	return c.perform(ctx, space.request(http.MethodDelete, "/page/avatar", nil))
}
