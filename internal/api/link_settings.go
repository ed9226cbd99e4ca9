package api

import (
	"fmt"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/rule"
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

	StartsAt       nullable[time.Time]           `json:"starts_at,omitzero" doc:"Until then visitors get 404. Null is at once."`
	ExpiredURL     nullable[string]              `json:"expired_url,omitzero" doc:"Where visitors go once the link is expired or used up."`
	MaxClicks      nullable[int64]               `json:"max_clicks,omitzero" doc:"Exactly this many people are redirected. With 1, they press a button first."`
	Password       nullable[string]              `json:"password,omitzero" doc:"Visitors are asked for it. It is never shown. Up to 1,024 characters."`
	Private        nullable[bool]                `json:"private,omitzero" doc:"Only members of the space can follow the link."`
	Paused         nullable[bool]                `json:"paused,omitzero" doc:"Visitors get 404 for now."`
	Archived       nullable[bool]                `json:"archived,omitzero" doc:"The link still works, but is listed only if asked for."`
	RedirectStatus nullable[int]                 `json:"redirect_status,omitzero" doc:"301, 302, 307 or 308. By default, 302."`
	CDNSeconds     nullable[int64]               `json:"cdn_seconds,omitzero" doc:"How long a CDN may keep the redirect. The clicks that it answers are not counted."`
	ForwardPath    nullable[bool]                `json:"forward_path,omitzero" doc:"Whether a path after the code is added to the destination's."`
	Rules          nullable[bounded[rule.Rule]]  `json:"rules,omitzero" doc:"Up to 100. The first that matches a visitor gives the destination."`
	Variants       nullable[bounded[newVariant]] `json:"variants,omitzero" doc:"Up to 50 destinations that share, by weight, the visitors whom no rule matches."`
	Preview        nullable[link.Preview]        `json:"preview,omitzero" doc:"What chats and feeds show for the link."`

	UTMSource   nullable[string] `json:"utm_source,omitzero" doc:"Sets this parameter in url, whose other bytes stay. In an edit, null removes it."`
	UTMMedium   nullable[string] `json:"utm_medium,omitzero" doc:"Like utm_source."`
	UTMCampaign nullable[string] `json:"utm_campaign,omitzero" doc:"Like utm_source."`
	UTMTerm     nullable[string] `json:"utm_term,omitzero" doc:"Like utm_source."`
	UTMContent  nullable[string] `json:"utm_content,omitzero" doc:"Like utm_source."`
}

// fields refuses the zeros that services would take for null.
func (s *LinkSettings) fields() (link.Fields, error) {
	switch {
	case s.MaxClicks.orAbsent() == optional.Of[int64](0):
		return link.Fields{}, link.ErrMaxClicks
	case s.RedirectStatus.orAbsent() == optional.Of(0):
		return link.Fields{}, link.ErrRedirectStatus
	case s.Password.orAbsent() == optional.Of(""):
		return link.Fields{}, fault.Field("password", "a password cannot be empty; null is none")
	}
	variants, err := variantsOf(s.Variants.value)
	return link.Fields{
		Code: s.Code.orZero(), Title: s.Title.orZero(), Description: s.Description.orZero(), Source: s.Source.orZero(),
		ExternalID: s.ExternalID.orZero(), ExpiresAt: expiry(s.ExpiresAt),
		Tags:         optional.Value[[]string]{Given: s.Tags.given, Value: s.Tags.value},
		ForwardQuery: optional.Value[bool]{Given: s.ForwardQuery.given, Value: s.ForwardQuery.value || s.ForwardQuery.null},
		Paused:       s.Paused.orZero(), Archived: s.Archived.orZero(), Campaign: s.campaign(),
		BehaviourFields: link.BehaviourFields{
			StartsAt: expiry(s.StartsAt), ExpiredURL: s.ExpiredURL.orZero(), MaxClicks: s.MaxClicks.orZero(),
			Password: s.Password.orZero(), Private: s.Private.orZero(), RedirectStatus: s.RedirectStatus.orZero(),
			CDNSeconds: s.CDNSeconds.orZero(), ForwardPath: s.ForwardPath.orZero(), Preview: s.Preview.orZero(),
			Rules:    optional.Value[[]rule.Rule]{Given: s.Rules.given, Value: s.Rules.value},
			Variants: optional.Value[[]rule.Variant]{Given: s.Variants.given, Value: variants},
		},
	}, err
}

func (s *LinkSettings) campaign() (values map[string]string) {
	for i, field := range [...]nullable[string]{s.UTMSource, s.UTMMedium, s.UTMCampaign, s.UTMTerm, s.UTMContent} {
		if !field.given {
			continue
		}
		if values == nil {
			values = map[string]string{}
		}
		values[link.CampaignNames[i]] = field.value
	}
	return values
}

// newVariant tells a forgotten weight from one of 0.
type newVariant struct {
	rule.Variant
	Weight *int64 `json:"weight"`
}

func (newVariant) Schema(registry huma.Registry) *huma.Schema {
	return schemaOf[rule.Variant](registry)
}

func variantsOf(given []newVariant) (variants []rule.Variant, err error) {
	for i, v := range given {
		if v.Weight == nil {
			path := fmt.Sprintf("variants.%d.weight", i)
			return nil, fault.Field("variants", path+" is required").On(path)
		}
		variants = append(variants, rule.Variant{Name: v.Name, URL: v.URL, Weight: *v.Weight})
	}
	return variants, nil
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
