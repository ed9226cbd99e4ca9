package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"
)

// LinkStatus says whether a link redirects.
type LinkStatus string

// The statuses of a link.
const (
	LinkActive    LinkStatus = "active"
	LinkExpired   LinkStatus = "expired"
	LinkDeleted   LinkStatus = "deleted"
	LinkPaused    LinkStatus = "paused"
	LinkUsedUp    LinkStatus = "used_up"
	LinkBlocked   LinkStatus = "blocked"
	LinkHeld      LinkStatus = "held"
	LinkBanned    LinkStatus = "banned"
	LinkScheduled LinkStatus = "scheduled"
	// LinkArchived still redirects.
	LinkArchived LinkStatus = "archived"
	// AllLinks is for a filter, and selects the archived links too.
	AllLinks LinkStatus = "all"
)

// Link is a short link as the server holds it.
type Link struct {
	ID   int64  `json:"id"`
	Code string `json:"code"`
	// Domain is the host that the link is served on.
	Domain string `json:"domain"`
	// Space is the ID of the space that owns the link.
	Space int64 `json:"space"`
	// URL is the destination.
	URL         string   `json:"url"`
	ShortURL    string   `json:"short_url"`
	Title       string   `json:"title"`
	Description string   `json:"description"`
	Tags        []string `json:"tags"`
	Source      string   `json:"source"`
	ExternalID  string   `json:"external_id"`
	// ExpiresAt is nil if the link never expires.
	ExpiresAt    *time.Time `json:"expires_at"`
	ForwardQuery bool       `json:"forward_query"`
	// Aliases are the link's earlier codes, which still redirect.
	Aliases []string   `json:"aliases"`
	Status  LinkStatus `json:"status"`
	// Clicks counts people, not bots.
	Clicks    int64     `json:"clicks"`
	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`
	LinkBehaviour
	// The UTM fields are as URL has them.
	UTMSource   string `json:"utm_source,omitempty"`
	UTMMedium   string `json:"utm_medium,omitempty"`
	UTMCampaign string `json:"utm_campaign,omitempty"`
	UTMTerm     string `json:"utm_term,omitempty"`
	UTMContent  string `json:"utm_content,omitempty"`
	// ClicksLeft is nil without MaxClicks.
	ClicksLeft *int64 `json:"clicks_left"`
	// Dead is nil unless the health checks find a destination dead.
	Dead *DeadDestination `json:"dead"`
	// Provisional is true while another region may turn out to have granted the code first.
	Provisional bool `json:"provisional"`
	// Warnings come with a creation or a patch, for the link's maker to read.
	Warnings []string `json:"warnings,omitempty"`
}

// Ref returns what identifies the link in later calls.
func (l Link) Ref() LinkRef { return LinkRef{Code: l.Code, Domain: l.Domain} }

// LinkRef identifies a link.
type LinkRef struct {
	Code string
	// Domain is a host, or empty for the default domain.
	Domain string
}

// NewLink describes a link to create. Only URL is needed.
type NewLink struct {
	// URL is the destination.
	URL string `json:"url"`
	// Code is generated if it is empty.
	Code string `json:"code,omitempty"`
	// Domain is a host, or empty for the default domain.
	Domain      string   `json:"domain,omitempty"`
	Space       SpaceRef `json:"space,omitzero"`
	Title       string   `json:"title,omitempty"`
	Description string   `json:"description,omitempty"`
	Tags        []string `json:"tags,omitempty"`
	// Source is the channel that the link is shared on.
	Source string `json:"source,omitempty"`
	// ExternalID is the owner's own key, such as a recipient. Visitors never see it.
	ExternalID string `json:"external_id,omitempty"`
	// ExpiresAt is the server's default expiry if it is absent, and never if it is [Null].
	ExpiresAt Optional[time.Time] `json:"expires_at,omitzero"`
	// ForwardQuery passes a visitor's query on to the destination. It is on by default, except to mailto:, tel: and sms:.
	ForwardQuery Optional[bool] `json:"forward_query,omitzero"`
	// Reuse returns a live link with the same destination and settings, if there is one.
	Reuse bool `json:"reuse,omitempty"`
	// Scheme is how the code is generated: "sequence", or "hash", which implies Reuse.
	Scheme string `json:"scheme,omitempty"`
	// Length is that of a generated code, from 6 to 22.
	Length int `json:"length,omitempty"`
	// Alphabet is that of a generated code: "base62", "readable" or "lowercase".
	Alphabet string `json:"alphabet,omitempty"`
	LinkOptions
}

// LinkPatch changes a link. An absent field is kept, and a [Null] one is cleared.
type LinkPatch struct {
	URL Optional[string] `json:"url,omitzero"`
	// Code renames the link. The old code stays as an alias.
	Code         Optional[string]    `json:"code,omitzero"`
	Title        Optional[string]    `json:"title,omitzero"`
	Description  Optional[string]    `json:"description,omitzero"`
	Tags         Optional[[]string]  `json:"tags,omitzero"`
	Source       Optional[string]    `json:"source,omitzero"`
	ExternalID   Optional[string]    `json:"external_id,omitzero"`
	ExpiresAt    Optional[time.Time] `json:"expires_at,omitzero"`
	ForwardQuery Optional[bool]      `json:"forward_query,omitzero"`
	LinkOptions
}

// LinkResult is the outcome for one link of [Client.CreateLinks]. Either Link or Error is set.
type LinkResult struct {
	Link   *Link    `json:"link,omitempty"`
	Reused bool     `json:"reused,omitempty"`
	Error  *Problem `json:"error,omitempty"`
}

// LinkQuery selects and orders links. Every field may be left out.
type LinkQuery struct {
	// Search is text to look for.
	Search     string
	Tag        string
	Status     LinkStatus
	Source     string
	ExternalID string
	Space      SpaceRef
	Domain     string
	// Sort is "created_at", "clicks" or "code", after a "-" for descending order. The default is "-created_at".
	// "relevance" is that too, but after the links of which the search is the code, external ID, tag or host.
	Sort string
	// Dead selects the links of which the health checks find a destination dead.
	Dead bool
	// Expiring selects those that redirect, expire within 30 days, and were clicked in the last 30.
	Expiring bool
	// Cold selects those that the server has moved to its cold archive. It is not the status that an owner sets.
	Cold bool
	// Code is a code or an alias, exactly. Host is that of the destination.
	Code, Host string
}

// CreateLink makes a link, or reports that it reused an existing one.
func (c *Client) CreateLink(ctx context.Context, newLink NewLink) (link Link, reused bool, err error) {
	if newLink.Space, err = c.plainRef(ctx, newLink.Space); err != nil {
		return Link{}, false, err
	}
	status, err := c.call(ctx, create("/links", newLink), &link)
	if err == nil && link.ShortURL == "" {
		return Link{}, false, errors.New("the answer is not from Jaunt's API: it has no short URL")
	}
	return link, status == http.StatusOK, err
}

// CreateLinks makes up to [MaxBulk] links in one request of up to 32 MiB, and returns a result for each, in order.
// A link that the server refuses does not stop the others. Invalid UTF-8, or an unknown [SpaceEmail] or [SpacePhone],
// fails the call before any is made.
func (c *Client) CreateLinks(ctx context.Context, links []NewLink) ([]LinkResult, error) {
	links = slices.Clone(links)
	spaces := map[SpaceRef]SpaceRef{}
	for i, link := range links {
		err := checkUTF8(link)
		if _, known := spaces[link.Space]; !known && err == nil {
			spaces[link.Space], err = c.plainRef(ctx, link.Space)
		}
		if err != nil {
			return nil, fmt.Errorf("link %d of %d: %w", i+1, len(links), err)
		}
		links[i].Space = spaces[link.Space]
	}
	results, err := fetchItems[LinkResult](ctx, c, create("/bulk/links", map[string][]NewLink{"links": links}), len(links))
	for i, result := range results {
		if (result.Link == nil) == (result.Error == nil) {
			return nil, fmt.Errorf("the server's result %d is not one link or one error", i+1)
		}
	}
	return results, err
}

// Links lists the links of one space.
func (c *Client) Links(q LinkQuery) List[Link] {
	return listInSpace[Link](c, "/links", q.Space, map[string]string{
		"q": q.Search, "tag": q.Tag, "status": string(q.Status), "source": q.Source, "external_id": q.ExternalID,
		"domain": q.Domain, "sort": q.Sort, "dead": ifTrue(q.Dead), "expiring": ifTrue(q.Expiring), "code": q.Code, "host": q.Host,
		"cold": ifTrue(q.Cold),
	})
}

// Link returns one link. An unknown or deleted one is a [*Problem] with status 404.
func (c *Client) Link(ctx context.Context, ref LinkRef) (Link, error) {
	return fetch[Link](ctx, c, ref.request(http.MethodGet, nil))
}

// UpdateLink applies the patch and returns the changed link.
func (c *Client) UpdateLink(ctx context.Context, ref LinkRef, patch LinkPatch) (Link, error) {
	return fetch[Link](ctx, c, ref.request(http.MethodPatch, patch))
}

// DeleteLink makes the link answer 410. Only its own space can take its code again.
func (c *Client) DeleteLink(ctx context.Context, ref LinkRef) error {
	return c.perform(ctx, ref.request(http.MethodDelete, nil))
}

func (r LinkRef) request(method string, body any) request {
	code, err := segment("code", r.Code)
	query := parameters(map[string]string{"domain": r.Domain})
	return request{method: method, path: "/links/" + code, query: query, body: body, invalid: err}
}
