package link

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/jaunt/jaunt/internal/destination"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/rule"
	"github.com/jaunt/jaunt/internal/text"
)

const (
	maxClickLimit = 1<<53 - 1
	maxCDNSeconds = 365 * 24 * 60 * 60
	maxPassword   = 1024
)

// BehaviourFields are the Fields that set a link's Behaviour.
type BehaviourFields struct {
	StartsAt       optional.Value[time.Time]      `json:"starts_at,omitzero"`
	ExpiredURL     optional.Value[string]         `json:"expired_url,omitzero"`
	MaxClicks      optional.Value[int64]          `json:"max_clicks,omitzero"`
	Private        optional.Value[bool]           `json:"private,omitzero"`
	RedirectStatus optional.Value[int]            `json:"redirect_status,omitzero"`
	CDNSeconds     optional.Value[int64]          `json:"cdn_seconds,omitzero"`
	ForwardPath    optional.Value[bool]           `json:"forward_path,omitzero"`
	Rules          optional.Value[[]rule.Rule]    `json:"rules,omitzero"`
	Variants       optional.Value[[]rule.Variant] `json:"variants,omitzero"`
	Preview        optional.Value[Preview]        `json:"preview,omitzero"`
	// Callers give Password, and the service puts PasswordHash in its place.
	Password     optional.Value[string] `json:"-"`
	PasswordHash optional.Value[string] `json:"password_hash,omitzero"`
}

// Fields gives all that the behaviour has.
func (b *Behaviour) Fields() BehaviourFields {
	return BehaviourFields{
		StartsAt: optional.Of(b.StartsAt), ExpiredURL: optional.Of(b.ExpiredURL), MaxClicks: optional.Of(b.MaxClicks),
		Private: optional.Of(b.Private), RedirectStatus: optional.Of(b.RedirectStatus), CDNSeconds: optional.Of(b.CDNSeconds),
		ForwardPath: optional.Of(b.ForwardPath), Rules: optional.Of(b.Rules), Variants: optional.Of(b.Variants),
		Preview: optional.Of(b.Preview), PasswordHash: optional.Of(b.PasswordHash),
	}
}

func (f *BehaviourFields) cleanBehaviour(p *Policy) (err error) {
	f.StartsAt.Value = f.StartsAt.Value.UTC().Truncate(time.Microsecond)
	if f.RedirectStatus.Value == http.StatusFound {
		f.RedirectStatus.Value = 0
	}
	switch {
	case !storable(f.StartsAt.Value):
		return fault.Field("starts_at", "starts_at must lie after the start of 1970 and before the year 10000; null is at once")
	case f.MaxClicks.Value < 0 || f.MaxClicks.Value > maxClickLimit:
		return ErrMaxClicks
	case !slices.Contains([]int{0, 301, 307, 308}, f.RedirectStatus.Value):
		return ErrRedirectStatus
	case f.CDNSeconds.Value < 0 || f.CDNSeconds.Value > maxCDNSeconds:
		return fault.Field("cdn_seconds", fmt.Sprintf("cdn_seconds must be from 0 to %d, a year", maxCDNSeconds))
	}
	if f.ExpiredURL.Value != "" {
		if f.ExpiredURL.Value, err = p.cleanURLIn("expired_url", f.ExpiredURL.Value); err != nil {
			return err
		}
	}
	return cmp.Or(text.Line("password", f.Password.Value, maxPassword), f.cleanRules(p), f.cleanVariants(p), f.Preview.Value.clean())
}

var (
	ErrMaxClicks      = fault.Field("max_clicks", "max_clicks must be 1 or more, and below 2^53; null is no limit")
	ErrRedirectStatus = fault.Field("redirect_status", "redirect_status must be 301, 302, 307 or 308")
)

// cleanURLIn is cleanURL for a field other than url.
func (p *Policy) cleanURLIn(field, raw string) (string, error) {
	cleaned, err := p.cleanURL(raw)
	return cleaned, moveTo(field, err)
}

// moveTo makes a refusal of url one of another field.
func moveTo(field string, err error) error {
	if err == nil || field == "url" {
		return err
	}
	refusal := fault.From(err)
	return fault.New(refusal.Kind, refusal.Code, field+": "+refusal.Detail).On(field)
}

func (f *BehaviourFields) cleanRules(p *Policy) (err error) {
	if count := len(f.Rules.Value); count > rule.MaxRules {
		return fault.Field("rules", fmt.Sprintf("there are %d rules; the limit is %d", count, rule.MaxRules))
	}
	rules := append([]rule.Rule(nil), f.Rules.Value...)
	for i := range rules {
		path := fmt.Sprint("rules.", i)
		if _, err := rule.Compile(path, &rules[i]); err != nil {
			return err
		}
		if rules[i].URL, err = p.cleanURLIn(path+".url", rules[i].URL); err != nil {
			return err
		}
	}
	f.Rules.Value = rules
	return nil
}

func (f *BehaviourFields) cleanVariants(p *Policy) error {
	variants := append([]rule.Variant(nil), f.Variants.Value...)
	err := rule.CheckVariants(variants)
	for i := 0; i < len(variants) && err == nil; i++ {
		variants[i].URL, err = p.cleanURLIn(fmt.Sprintf("variants.%d.url", i), variants[i].URL)
	}
	f.Variants.Value = variants
	return err
}

func (p *Preview) clean() error {
	if *p == (Preview{}) {
		return nil
	}
	err := cmp.Or(text.Line("preview.title", p.Title, maxTitle), text.Paragraphs("preview.description", p.Description, maxDescription))
	if err != nil {
		return fault.Field("preview", err.Error()).On(fault.From(err).Field)
	}
	if p.Image == "" {
		return nil
	}
	image, err := destination.Clean(p.Image)
	if p.Image = image.URL; err == nil && image.Scheme != "http" && image.Scheme != "https" {
		err = fault.Field("preview", "it must be an http or https URL")
	}
	return moveTo("preview.image", err)
}

func (f *BehaviourFields) applyTo(l *Link, changed *[]string) {
	b, before := *l.Behaviour(), len(*changed)
	if f.StartsAt.Given && !f.StartsAt.Value.Equal(b.StartsAt) {
		b.StartsAt, *changed = f.StartsAt.Value, append(*changed, "starts_at")
	}
	set(changed, "expired_url", &b.ExpiredURL, f.ExpiredURL)
	set(changed, "max_clicks", &b.MaxClicks, f.MaxClicks)
	set(changed, "password", &b.PasswordHash, f.PasswordHash)
	set(changed, "private", &b.Private, f.Private)
	set(changed, "redirect_status", &b.RedirectStatus, f.RedirectStatus)
	set(changed, "cdn_seconds", &b.CDNSeconds, f.CDNSeconds)
	set(changed, "forward_path", &b.ForwardPath, f.ForwardPath)
	set(changed, "preview", &b.Preview, f.Preview)
	// Times and empty lists come back from the store in another form, so only the encodings compare.
	if f.Rules.Given && (&Behaviour{Rules: f.Rules.Value}).encoded() != (&Behaviour{Rules: b.Rules}).encoded() {
		b.Rules, *changed = f.Rules.Value, append(*changed, "rules")
	}
	if f.Variants.Given && !slices.Equal(f.Variants.Value, b.Variants) {
		b.Variants, *changed = f.Variants.Value, append(*changed, "variants")
	}
	if len(*changed) > before {
		if l.Details.Behaviour = new(b); l.Details.Behaviour.encoded() == "" {
			l.Details.Behaviour = nil
		}
	}
}
