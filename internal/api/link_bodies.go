package api

import (
	"fmt"
	"maps"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/code"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/rule"
)

type NewLink struct {
	URL nullable[string] `json:"url" doc:"The destination, which visitors get byte for byte. Up to 16,384 bytes."`
	LinkSettings
	Domain   string        `json:"domain,omitzero" doc:"By default, the server's default domain."`
	Space    spaceInput    `json:"space,omitzero" doc:"A space's ID or handle. By default, the key's space."`
	Reuse    bool          `json:"reuse,omitzero" doc:"Return a live link with the same destination and settings, if there is one."`
	Scheme   string        `json:"scheme,omitzero" enum:"sequence,hash" doc:"How the code is generated. hash derives it from the destination, and implies reuse."`
	Length   nullable[int] `json:"length,omitzero" doc:"Of a generated code: 6 to 22, and by default 7, or 22 for a private link."`
	Alphabet string        `json:"alphabet,omitzero" enum:"base62,readable,lowercase" doc:"Of a generated code. readable has no look-alike characters."`
}

func (n *NewLink) draft() link.Draft {
	fields, err := n.fields()
	d := link.Draft{
		Fields: fields, Unreadable: err, Space: access.SpaceRef(n.Space), Domain: n.Domain, Reuse: n.Reuse,
		Scheme: n.Scheme, Alphabet: n.Alphabet, Length: n.Length.value,
	}
	d.URL, d.Code = n.URL.orAbsent(), n.Code.orAbsent()
	// An empty column of a sheet must not take a parameter out of the URL beside it.
	maps.DeleteFunc(d.Campaign, func(_, value string) bool { return value == "" })
	if n.Length.orAbsent() == optional.Of(0) {
		d.Unreadable = fault.Field("length", fmt.Sprintf("the length must be from %d to %d, not 0", code.MinLength, code.MaxLength))
	}
	return d
}

type LinkPatch struct {
	URL nullable[string] `json:"url,omitzero" doc:"The new destination."`
	LinkSettings
}

func (p *LinkPatch) fields() (link.Fields, error) {
	f, err := p.LinkSettings.fields()
	f.URL = p.URL.orZero()
	return f, err
}

type NewLinks struct {
	Links bounded[item[NewLink]] `json:"links"`
}

// LinkState is what an owner has set.
type LinkState struct {
	Code           string              `json:"code"`
	URL            string              `json:"url"`
	Title          string              `json:"title"`
	Description    string              `json:"description"`
	Tags           []string            `json:"tags" nullable:"false"`
	Source         string              `json:"source"`
	ExternalID     string              `json:"external_id"`
	StartsAt       *time.Time          `json:"starts_at" doc:"Null is at once."`
	ExpiresAt      *time.Time          `json:"expires_at" doc:"Null is never."`
	ExpiredURL     *string             `json:"expired_url"`
	MaxClicks      *int64              `json:"max_clicks"`
	HasPassword    bool                `json:"has_password"`
	Private        bool                `json:"private"`
	Paused         bool                `json:"paused"`
	Archived       bool                `json:"archived"`
	RedirectStatus int                 `json:"redirect_status"`
	CDNSeconds     int64               `json:"cdn_seconds"`
	ForwardQuery   bool                `json:"forward_query"`
	ForwardPath    bool                `json:"forward_path"`
	Rules          []rule.Rule         `json:"rules" nullable:"false"`
	Variants       []rule.Variant      `json:"variants" nullable:"false"`
	Preview        maybe[link.Preview] `json:"preview"`
}

func stateOf(l *link.Link) LinkState {
	b := l.Behaviour()
	return LinkState{
		Code: l.Code, URL: l.URL, Title: l.Title, Description: l.Details.Description, Tags: l.Details.Tags, Source: l.Source,
		ExternalID: l.ExternalID, StartsAt: timeOrNull(b.StartsAt), ExpiresAt: timeOrNull(l.ExpiresAt), ExpiredURL: orNull(b.ExpiredURL),
		MaxClicks: orNull(b.MaxClicks), HasPassword: b.PasswordHash != "", Private: b.Private, Paused: l.Flags.Has(link.Paused),
		Archived: l.Flags.Has(link.Archived), RedirectStatus: b.HTTPStatus(), CDNSeconds: b.CDNSeconds,
		ForwardQuery: !l.Flags.Has(link.IgnoresQuery), ForwardPath: b.ForwardPath, Rules: b.Rules, Variants: b.Variants,
		Preview: maybe[link.Preview]{orNull(b.Preview)},
	}
}

type Link struct {
	ID       int64  `json:"id"`
	ShortURL string `json:"short_url"`
	Domain   string `json:"domain"`
	Space    int64  `json:"space"`
	LinkState
	UTMSource   string                 `json:"utm_source,omitempty" doc:"As url has it. So are the other UTM fields."`
	UTMMedium   string                 `json:"utm_medium,omitempty"`
	UTMCampaign string                 `json:"utm_campaign,omitempty"`
	UTMTerm     string                 `json:"utm_term,omitempty"`
	UTMContent  string                 `json:"utm_content,omitempty"`
	Provisional bool                   `json:"provisional" doc:"True while another region may turn out to have granted the code first. Always false without regions."`
	Aliases     []string               `json:"aliases" nullable:"false" doc:"Earlier codes, which still lead here."`
	Status      string                 `json:"status" doc:"The first that fits of deleted, banned, blocked, held, paused, expired, used_up, scheduled, archived and active. The last two redirect."`
	Clicks      int64                  `json:"clicks" doc:"By people, not bots."`
	ClicksLeft  *int64                 `json:"clicks_left" doc:"Of max_clicks."`
	CreatedAt   time.Time              `json:"created_at"`
	UpdatedAt   time.Time              `json:"updated_at"`
	Dead        maybe[DeadDestination] `json:"dead" doc:"Null unless the health checks find a destination dead."`
	Warnings    []string               `json:"warnings,omitempty" nullable:"false"`
}

func linkOf(v *link.View) Link {
	utm := v.Campaign()
	shown := Link{
		ID: v.ID, ShortURL: v.ShortURL, Domain: v.Domain, Space: v.SpaceID, LinkState: stateOf(&v.Link),
		UTMSource: utm[0], UTMMedium: utm[1], UTMCampaign: utm[2], UTMTerm: utm[3], UTMContent: utm[4],
		Aliases: v.Details.Aliases, Status: string(v.Status), Clicks: v.Clicks, CreatedAt: v.CreatedAt, UpdatedAt: v.UpdatedAt,
		Dead: maybe[DeadDestination]{(*DeadDestination)(v.Details.Dead)}, Warnings: v.Warnings,
	}
	if shown.MaxClicks != nil {
		shown.ClicksLeft = new(v.ClicksLeft)
	}
	return shown
}

type LinkResults struct {
	Items []LinkResult `json:"items" nullable:"false"`
}

// LinkResult has a link or an error.
type LinkResult struct {
	Link   *Link    `json:"link,omitzero"`
	Reused bool     `json:"reused,omitzero" doc:"True if the link existed."`
	Error  *Problem `json:"error,omitzero"`
}

type DeadDestination struct {
	URL   string    `json:"url"`
	Cause string    `json:"cause"`
	Since time.Time `json:"since"`
}
