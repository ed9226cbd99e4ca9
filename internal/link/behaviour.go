package link

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/rule"
)

// maxBehaviourBytes bounds what one link can take of the cache.
const maxBehaviourBytes = 256 << 10

// Behaviour is what makes a link more than a plain redirect. It is stored as JSON, which is part of the digest, so a
// new field must be left out at its default. It is shared, so it is replaced and never changed.
type Behaviour struct {
	StartsAt     time.Time `json:"starts_at,omitzero"`
	ExpiredURL   string    `json:"expired_url,omitzero"`
	MaxClicks    int64     `json:"max_clicks,omitzero"`
	PasswordHash string    `json:"password_hash,omitzero"`
	Private      bool      `json:"private,omitzero"`
	// RedirectStatus is 0 for 302.
	RedirectStatus int            `json:"redirect_status,omitzero"`
	CDNSeconds     int64          `json:"cdn_seconds,omitzero"`
	ForwardPath    bool           `json:"forward_path,omitzero"`
	Rules          []rule.Rule    `json:"rules,omitempty"`
	Variants       []rule.Variant `json:"variants,omitempty"`
	Preview        Preview        `json:"preview,omitzero"`
}

// Preview is stored as the API shows it.
type Preview struct {
	Title       string `json:"title,omitzero" doc:"Up to 1,024 characters."`
	Description string `json:"description,omitzero" doc:"Up to 4,096 characters."`
	Image       string `json:"image,omitzero" doc:"An http or https URL."`
}

var plain Behaviour

// Behaviour is never nil.
func (l *Link) Behaviour() *Behaviour { return cmp.Or(l.Details.Behaviour, &plain) }

// Guarded reports whether the destination is only for those who pass a check.
func (b *Behaviour) Guarded() bool { return b.PasswordHash != "" || b.Private || b.MaxClicks > 0 }
func (l *Link) Guarded() bool      { return l.Behaviour().Guarded() }

// Varies reports whether visitors may get different destinations.
func (b *Behaviour) Varies() bool { return len(b.Rules)+len(b.Variants) > 0 }

// encoded is equal for equal behaviours, and empty for a plain one.
func (b *Behaviour) encoded() string {
	if b == &plain {
		return ""
	}
	// It fails only for text that is not UTF-8, which has been refused.
	text, _ := json.Marshal(b, json.Deterministic(true))
	if string(text) == "{}" {
		return ""
	}
	return string(text)
}

// target is a destination, and the field that holds it.
type target struct{ field, url string }

func (l *Link) targets() []target {
	b, all := l.Behaviour(), []target{{"url", l.URL}}
	for i := range b.Rules {
		all = append(all, target{fmt.Sprintf("rules.%d.url", i), b.Rules[i].URL})
	}
	for i := range b.Variants {
		all = append(all, target{fmt.Sprintf("variants.%d.url", i), b.Variants[i].URL})
	}
	if b.ExpiredURL != "" {
		all = append(all, target{"expired_url", b.ExpiredURL})
	}
	return all
}

// Destinations lists every URL that the link can lead to while it is live, once each, its own first.
func (l *Link) Destinations() (urls []string) {
	for _, t := range l.targets() {
		if t.field != "expired_url" && !slices.Contains(urls, t.url) {
			urls = append(urls, t.url)
		}
	}
	return urls
}

// checkWhole refuses settings that are each fine, but not together.
func (l *Link) checkWhole(changed []string, now time.Time) error {
	b := l.Details.Behaviour
	if b == nil {
		return nil
	}
	// An expiry that has passed is a way to stop any link.
	if l.ExpiresAt.After(now) && !b.StartsAt.Before(l.ExpiresAt) {
		return fault.Field("starts_at", fmt.Sprintf("starts_at must be before expires_at, %s, or the link would never work",
			l.ExpiresAt.Format(time.RFC3339)))
	}
	if b.ForwardPath && strings.Count(l.Code, "/") > maxForwardingDepth {
		return fault.Field("forward_path", fmt.Sprintf("a code that forwards its path can have at most %d slashes", maxForwardingDepth))
	}
	if size := len(b.encoded()); size > maxBehaviourBytes {
		return fault.Field("rules", fmt.Sprintf("the rules, variants and preview have %d bytes; the limit is %d", size, maxBehaviourBytes))
	}
	if b.CDNSeconds == 0 {
		return nil
	}
	// An expiry that time has brought near is no reason to refuse other edits: redirects shorten the lifetime to fit.
	soon := l.ExpiresAt.After(now) && l.ExpiresAt.Before(now.Add(time.Duration(b.CDNSeconds)*time.Second)) &&
		(slices.Contains(changed, "cdn_seconds") || slices.Contains(changed, "expires_at"))
	for _, conflict := range []struct {
		name  string
		found bool
	}{
		{"an expires_at sooner than it", soon}, {"max_clicks", b.MaxClicks > 0}, {"rules", len(b.Rules) > 0},
		{"variants", len(b.Variants) > 0}, {"a password", b.PasswordHash != ""}, {"private", b.Private},
	} {
		if conflict.found {
			return fault.Field("cdn_seconds", "cdn_seconds cannot go with "+conflict.name+", since a CDN gives everyone the same answer")
		}
	}
	return nil
}
