package api

import (
	"encoding/base64"
	"net/http"
	"strconv"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/profile"
)

// examplePicture is a GIF of one pixel.
const examplePicture = "R0lGODlhAQABAIAAAB9f0QAAACwAAAAAAQABAAACAkQBADs="

type PublicPage struct {
	URL    string           `json:"url" doc:"Its address on the default domain, or empty for an email or phone handle."`
	Hidden string           `json:"hidden,omitzero" enum:"secret_handle,space_banned,owner_banned,unpublished" doc:"Why visitors get 404. Absent if they see the page."`
	Avatar string           `json:"avatar" doc:"A text that changes with the avatar, or empty if there is none."`
	Links  []PublicPageLink `json:"links"`
}

type PublicPageLink struct {
	ID       int64  `json:"id"`
	Code     string `json:"code"`
	Domain   string `json:"domain"`
	ShortURL string `json:"short_url"`
	Label    string `json:"label"`
	Title    string `json:"title" doc:"The link's own, which visitors do not see."`
	Hidden   string `json:"hidden,omitzero" enum:"deleted,banned,blocked,held,paused,expired,used_up,scheduled,warned,private" doc:"Why the page leaves it out now. Absent if it does not."`
}

type PublicPageLinks struct {
	Links bounded[PublicPageChoice] `json:"links" doc:"Up to 50 of the space's links, in order."`
}

type PublicPageChoice struct {
	ID     int64  `json:"id,omitzero" doc:"The link's ID. Give this or code."`
	Code   string `json:"code,omitzero" doc:"Its code or an alias."`
	Domain string `json:"domain,omitzero" doc:"The code's domain, if it is not the default one."`
	Label  string `json:"label,omitzero" doc:"Up to 100 characters. Without one, the page shows the short URL."`
}

type AvatarUpload struct {
	Image string `json:"image" doc:"A PNG, JPEG, GIF or WebP file of up to 8 MiB, in base64."`
}

func publicPageOf(view profile.View, err error) (PublicPage, error) {
	links := each(view.Links, func(l *profile.LinkView) PublicPageLink {
		return PublicPageLink{ID: l.ID, Code: l.Code, Domain: l.Domain, ShortURL: l.ShortURL, Label: l.Label, Title: l.Title, Hidden: string(l.Hidden)}
	})
	return PublicPage{URL: view.URL, Hidden: string(view.Hidden), Avatar: view.AvatarVersion, Links: links}, err
}

func (a *API) routeProfiles() {
	const tag = "Public pages"
	route(a, operation{
		route: "GET /spaces/{id}/page", id: "getPublicPage", tag: tag, summary: "Read a space's public page",
		description: "The space's own public, name and description say whether it is shown, and with what text.",
	}, func(c *call, at *SpaceAddress) (PublicPage, error) {
		return publicPageOf(a.Profiles.Get(c, c.caller, at.ref()))
	})
	routeBody(a, operation{
		route: "PUT /spaces/{id}/page/links", id: "setPageLinks", tag: tag, summary: "Choose a public page's links",
		description: `For editors. It replaces the whole list, whose items look like {"code": "spring", "label": "Spring sale"}.`,
		example:     `{"links": []}`,
	}, a.setPageLinks)
	routeBody(a, operation{
		route: "PUT /spaces/{id}/page/avatar", id: "setAvatar", tag: tag, summary: "Upload a space's avatar",
		description: "For its owners. The middle square is kept, at 400 pixels and without metadata. A new picture clears the flag avatar_verified.",
		example:     `{"image": "` + examplePicture + `"}`,
	}, a.setAvatar)
	routeStream(a, operation{route: "GET /spaces/{id}/page/avatar", id: "getAvatar", tag: tag, summary: "Read a space's avatar"},
		[]string{"image/jpeg", "image/png"}, a.getAvatar)
	route(a, operation{
		route: "DELETE /spaces/{id}/page/avatar", id: "removeAvatar", tag: tag, summary: "Remove a space's avatar", status: http.StatusNoContent,
	}, func(c *call, at *SpaceAddress) (none, error) {
		return none{}, a.Profiles.RemoveAvatar(c, c.caller, at.ref())
	})
}

func (a *API) setPageLinks(c *call, at *SpaceAddress, body *PublicPageLinks) (PublicPage, error) {
	if body.Links == nil {
		return PublicPage{}, required("links")
	}
	choices := each(body.Links, func(l *PublicPageChoice) profile.Choice {
		return profile.Choice{ID: l.ID, Address: link.Address{Domain: l.Domain, Code: l.Code}, Label: l.Label}
	})
	return publicPageOf(a.Profiles.SetLinks(c, c.caller, at.ref(), choices))
}

func (a *API) setAvatar(c *call, at *SpaceAddress, body *AvatarUpload) (PublicPage, error) {
	upload, err := base64.StdEncoding.DecodeString(body.Image)
	if err != nil {
		return PublicPage{}, fault.Field("image", "image must be a file in base64: "+err.Error())
	}
	return publicPageOf(a.Profiles.SetAvatar(c, c.caller, at.ref(), upload))
}

func (a *API) getAvatar(c *call, at *SpaceAddress) (stream, error) {
	avatar, err := a.Profiles.Avatar(c, c.caller, at.ref())
	return func(w http.ResponseWriter) error {
		w.Header().Set("Content-Type", avatar.ContentType)
		w.Header().Set("Content-Length", strconv.Itoa(len(avatar.Image)))
		_, err := w.Write(avatar.Image)
		return err
	}, err
}
