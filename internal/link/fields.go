package link

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/jaunt/jaunt/internal/code"
	"github.com/jaunt/jaunt/internal/destination"
	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/text"
)

// Limits, in characters.
const (
	maxTitle       = 1024
	maxDescription = 4096
	maxSource      = 128
	maxExternalID  = 255
	maxTag         = 128
	maxTags        = 100
)

var ErrTooManyTags = fault.Field("tags", fmt.Sprintf("there are too many tags; the limit is %d", maxTags))

// Fields are what an owner sets, at first or in an edit. A field that is given as its zero is cleared.
// Revisions and jobs store them as JSON.
type Fields struct {
	URL          optional.Value[string]    `json:"url,omitzero"`
	Code         optional.Value[string]    `json:"code,omitzero"`
	Title        optional.Value[string]    `json:"title,omitzero"`
	Description  optional.Value[string]    `json:"description,omitzero"`
	Source       optional.Value[string]    `json:"source,omitzero"`
	ExternalID   optional.Value[string]    `json:"external_id,omitzero"`
	Tags         optional.Value[[]string]  `json:"tags,omitzero"`
	ExpiresAt    optional.Value[time.Time] `json:"expires_at,omitzero"`
	ForwardQuery optional.Value[bool]      `json:"forward_query,omitzero"`
	Paused       optional.Value[bool]      `json:"paused,omitzero"`
	Archived     optional.Value[bool]      `json:"archived,omitzero"`
	BehaviourFields
	// Campaign holds values for some of CampaignNames, which are written into the URL.
	Campaign map[string]string `json:"campaign,omitempty"`
}

// fields gives all that the link has.
func (l *Link) fields() Fields {
	return Fields{
		URL: optional.Of(l.URL), Code: optional.Of(l.Code), Title: optional.Of(l.Title),
		Description: optional.Of(l.Details.Description), Source: optional.Of(l.Source), ExternalID: optional.Of(l.ExternalID),
		Tags: optional.Of(l.Details.Tags), ExpiresAt: optional.Of(l.ExpiresAt), ForwardQuery: optional.Of(!l.Flags.Has(IgnoresQuery)),
		Paused: optional.Of(l.Flags.Has(Paused)), Archived: optional.Of(l.Flags.Has(Archived)), BehaviourFields: l.Behaviour().Fields(),
	}
}

// clean checks the given fields, and returns them as they are stored.
func (s *Service) clean(f Fields, home *domain.Domain, now time.Time) (_ Fields, err error) {
	p := &s.Policy
	if f.URL.Given {
		if f.URL.Value, err = p.cleanURL(f.URL.Value); err != nil {
			return f, err
		}
	}
	if f.Code.Given {
		if f.Code.Value, err = s.cleanCode(f.Code.Value, home); err != nil {
			return f, err
		}
		if err := s.checkWords(f.Code.Value, home); err != nil {
			return f, err
		}
	}
	if f.Tags.Value, err = cleanTags(f.Tags.Value); err != nil {
		return f, err
	}
	if f.ExpiresAt.Given {
		f.ExpiresAt.Value = f.ExpiresAt.Value.UTC().Truncate(time.Microsecond)
		if err := p.checkExpiry(f.ExpiresAt.Value, now); err != nil {
			return f, err
		}
	}
	for _, err := range [...]error{
		text.Line("title", f.Title.Value, maxTitle),
		text.Paragraphs("description", f.Description.Value, maxDescription),
		text.Line("source", f.Source.Value, maxSource),
		text.Line("external_id", f.ExternalID.Value, maxExternalID),
		checkCampaign(f.Campaign),
		f.cleanBehaviour(p),
	} {
		if err != nil {
			return f, err
		}
	}
	return f, nil
}

func (p *Policy) cleanURL(raw string) (string, error) {
	cleaned, err := destination.Clean(raw)
	if err == nil && len(p.Schemes) > 0 && !slices.Contains(p.Schemes, cleaned.Scheme) {
		return "", fault.New(fault.Invalid, "url_scheme", fmt.Sprintf("this server allows the schemes %s, but not %q",
			strings.Join(p.Schemes, ", "), text.Excerpt(cleaned.Scheme))).On("url")
	}
	return cleaned.URL, err
}

func (s *Service) cleanCode(typed string, home *domain.Domain) (string, error) {
	custom, err := code.Custom(typed)
	if err != nil {
		return "", err
	}
	return custom, s.checkBasePath(custom, home)
}

func (s *Service) checkBasePath(custom string, home *domain.Domain) error {
	base := s.Domains.Default().Prefix
	rest, below := strings.CutPrefix(custom, base)
	switch {
	case base == "" || !below:
		return nil
	case home.Prefix != "":
		// A proxy may or may not strip the base path, so such a code could be taken for another.
		return fault.Field("code", fmt.Sprintf("the code cannot start with %q, the server's base path", base))
	case code.Reserved([]byte(rest)):
		return fault.New(fault.Invalid, "reserved_code", fmt.Sprintf("%q is one of the server's own paths", custom)).On("code")
	}
	return nil
}

// cleanTags keeps the tags' order, and drops repeats.
func cleanTags(typed []string) (tags []string, err error) {
	if len(typed) > maxTags {
		return nil, ErrTooManyTags
	}
	for _, tag := range typed {
		if tag, err = CleanTag("tags", tag); err != nil {
			return nil, err
		}
		if !slices.Contains(tags, tag) {
			tags = append(tags, tag)
		}
	}
	return tags, nil
}

// CleanTag returns a tag as it is stored, or blames the field.
func CleanTag(field, typed string) (string, error) {
	tag := normalTag(typed)
	if tag == "" {
		return "", fault.Field(field, "a tag cannot be empty")
	}
	if err := text.Line("tag", tag, maxTag); err != nil {
		return "", fault.Field(field, "a "+err.Error())
	}
	return tag, nil
}

func normalTag(typed string) string { return norm.NFC.String(strings.TrimSpace(typed)) }

// checkExpiry allows the past, which is a way to stop a link and keep it.
func (p *Policy) checkExpiry(at, now time.Time) error {
	latest := now.Add(p.MaxExpiry)
	switch {
	case p.MaxExpiry > 0 && (at.IsZero() || at.After(latest)):
		return fault.Field("expires_at",
			"on this server a link must expire by "+latest.Format(time.RFC3339)+", the maximum expiry")
	case !storable(at):
		return fault.Field("expires_at", "expires_at must lie after the start of 1970 and before the year 10000; null is never")
	}
	return nil
}

// storable also holds for the zero time.
func storable(at time.Time) bool { return at.IsZero() || at.Unix() > 0 && at.Year() <= 9999 }

// applyTo sets all but the code, and names the fields that it changed.
func (f *Fields) applyTo(l *Link) (changed []string, err error) {
	url, err := withCampaign(f.URL.Or(l.URL), f.Campaign)
	if err != nil {
		return nil, err
	}
	set(&changed, "url", &l.URL, optional.Of(url))
	if f.Title.Given && f.Title.Value != l.Title {
		l.Flags.set(TitleFound, false)
	}
	set(&changed, "title", &l.Title, f.Title)
	set(&changed, "description", &l.Details.Description, f.Description)
	set(&changed, "source", &l.Source, f.Source)
	set(&changed, "external_id", &l.ExternalID, f.ExternalID)
	if f.Tags.Given && !slices.Equal(f.Tags.Value, l.Details.Tags) {
		l.Details.Tags, changed = f.Tags.Value, append(changed, "tags")
	}
	if f.ExpiresAt.Given && !f.ExpiresAt.Value.Equal(l.ExpiresAt) {
		l.ExpiresAt, changed = f.ExpiresAt.Value, append(changed, "expires_at")
		l.Flags.set(ExpiresByDefault, false)
	}
	setFlag := func(name string, flag Flags, given, on bool) {
		if given && on != l.Flags.Has(flag) {
			l.Flags.set(flag, on)
			changed = append(changed, name)
		}
	}
	setFlag("forward_query", IgnoresQuery, f.ForwardQuery.Given, !f.ForwardQuery.Value)
	setFlag("paused", Paused, f.Paused.Given, f.Paused.Value)
	setFlag("archived", Archived, f.Archived.Given, f.Archived.Value)
	f.BehaviourFields.applyTo(l, &changed)
	return changed, nil
}

func set[T comparable](changed *[]string, name string, field *T, given optional.Value[T]) {
	if given.Given && given.Value != *field {
		*field, *changed = given.Value, append(*changed, name)
	}
}
