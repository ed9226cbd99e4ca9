package api

import (
	"fmt"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/code"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/optional"
)

// LinkSettings are the fields that making and editing a link share.
type LinkSettings struct {
	Code         nullable[string]    `json:"code,omitzero" doc:"A custom code of 1 to 128 letters, digits, emoji, -, _, . and inner /."`
	Title        nullable[string]    `json:"title,omitzero" doc:"Up to 1,024 characters."`
	Description  nullable[string]    `json:"description,omitzero" doc:"Up to 4,096 characters."`
	Tags         nullable[tagList]   `json:"tags,omitzero" doc:"Up to 100, of 128 characters each."`
	Source       nullable[string]    `json:"source,omitzero" doc:"The channel, such as newsletter, which each click records. Up to 128 characters."`
	ExternalID   nullable[string]    `json:"external_id,omitzero" doc:"Your own key, which visitors never see. Up to 255 characters."`
	ExpiresAt    nullable[time.Time] `json:"expires_at,omitzero" doc:"Null is never. A new link without it gets the server's default expiry."`
	ForwardQuery nullable[bool]      `json:"forward_query,omitzero" doc:"Whether a visitor's query is added to the destination. True by default."`
}

func (s *LinkSettings) fields() link.Fields {
	return link.Fields{
		Code: s.Code.orZero(), Title: s.Title.orZero(), Description: s.Description.orZero(), Source: s.Source.orZero(),
		ExternalID: s.ExternalID.orZero(), ExpiresAt: expiry(s.ExpiresAt),
		Tags:         optional.Value[[]string]{Given: s.Tags.given, Value: s.Tags.value},
		ForwardQuery: optional.Value[bool]{Given: s.ForwardQuery.given, Value: s.ForwardQuery.value || s.ForwardQuery.null},
	}
}

// tagList names the limit of tags, where bounded would name that of a bulk request.
type tagList []string

func (t *tagList) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	err := (*bounded[string])(t).UnmarshalJSONFrom(d)
	if fault.Is(err, fault.TooLarge) {
		return link.ErrTooManyTags
	}
	return err
}

type NewLink struct {
	URL nullable[string] `json:"url" doc:"The destination, which visitors get byte for byte. Up to 16,384 bytes."`
	LinkSettings
	Domain   string        `json:"domain,omitzero" doc:"By default, the server's default domain."`
	Space    spaceInput    `json:"space,omitzero" doc:"A space's ID or handle. By default, the key's space."`
	Reuse    bool          `json:"reuse,omitzero" doc:"Return a live link with the same destination and settings, if there is one."`
	Scheme   string        `json:"scheme,omitzero" enum:"sequence,hash" doc:"How the code is generated. hash derives it from the destination, and implies reuse."`
	Length   nullable[int] `json:"length,omitzero" doc:"Of a generated code: 6 to 22, and 7 by default."`
	Alphabet string        `json:"alphabet,omitzero" enum:"base62,readable,lowercase" doc:"Of a generated code. readable has no look-alike characters."`
}

func (n *NewLink) draft() link.Draft {
	d := link.Draft{
		Fields: n.fields(), Space: access.SpaceRef(n.Space), Domain: n.Domain, Reuse: n.Reuse,
		Scheme: n.Scheme, Alphabet: n.Alphabet, Length: n.Length.value,
	}
	d.URL, d.Code = n.URL.orAbsent(), n.Code.orAbsent()
	if n.Length.orAbsent() == optional.Of(0) {
		d.Unreadable = fault.Field("length", fmt.Sprintf("the length must be from %d to %d, not 0", code.MinLength, code.MaxLength))
	}
	return d
}

type LinkPatch struct {
	URL nullable[string] `json:"url,omitzero" doc:"The new destination."`
	LinkSettings
}

func (p *LinkPatch) fields() link.Fields {
	f := p.LinkSettings.fields()
	f.URL = p.URL.orZero()
	return f
}

type NewLinks struct {
	Links bounded[item[NewLink]] `json:"links"`
}

type Link struct {
	ID           int64            `json:"id"`
	Code         string           `json:"code"`
	Domain       string           `json:"domain"`
	Space        int64            `json:"space"`
	URL          string           `json:"url"`
	ShortURL     string           `json:"short_url"`
	Title        string           `json:"title"`
	Description  string           `json:"description"`
	Tags         []string         `json:"tags" nullable:"false"`
	Source       string           `json:"source"`
	ExternalID   string           `json:"external_id"`
	ExpiresAt    *time.Time       `json:"expires_at" doc:"Null is never."`
	ForwardQuery bool             `json:"forward_query"`
	Aliases      []string         `json:"aliases" nullable:"false" doc:"Earlier codes, which still lead here."`
	Status       string           `json:"status" doc:"active, expired or deleted."`
	Clicks       int64            `json:"clicks" doc:"By people, not bots."`
	CreatedAt    time.Time        `json:"created_at"`
	UpdatedAt    time.Time        `json:"updated_at"`
	Dead         *DeadDestination `json:"dead" doc:"Null unless the health checks find a destination dead."`
	Warnings     []string         `json:"warnings,omitempty" nullable:"false"`
}

func linkOf(v *link.View) Link {
	return Link{
		ID: v.ID, Code: v.Code, Domain: v.Domain, Space: v.SpaceID, URL: v.URL, ShortURL: v.ShortURL, Title: v.Title,
		Description: v.Details.Description, Tags: v.Details.Tags, Source: v.Source, ExternalID: v.ExternalID,
		ExpiresAt: timeOrNull(v.ExpiresAt), ForwardQuery: !v.Flags.Has(link.IgnoresQuery), Aliases: v.Details.Aliases,
		Status: string(v.Status), Clicks: v.Clicks, CreatedAt: v.CreatedAt, UpdatedAt: v.UpdatedAt, Warnings: v.Warnings,
		Dead: (*DeadDestination)(v.Details.Dead),
	}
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
