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
type Fields struct {
	URL, Code, Title, Description, Source, ExternalID optional.Value[string]

	Tags         optional.Value[[]string]
	ExpiresAt    optional.Value[time.Time]
	ForwardQuery optional.Value[bool]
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
	base := s.Domains.Default().Prefix
	rest, below := strings.CutPrefix(custom, base)
	switch {
	case err != nil || base == "" || !below:
		return custom, err
	case home.Prefix != "":
		// A proxy may or may not strip the base path, so such a code could be taken for another.
		return "", fault.Field("code", fmt.Sprintf("the code cannot start with %q, the server's base path", base))
	case code.Reserved([]byte(rest)):
		return "", fault.New(fault.Invalid, "reserved_code", fmt.Sprintf("%q is one of the server's own paths", custom)).On("code")
	}
	return custom, nil
}

// cleanTags keeps the tags' order, and drops repeats.
func cleanTags(typed []string) (tags []string, err error) {
	if len(typed) > maxTags {
		return nil, ErrTooManyTags
	}
	for _, tag := range typed {
		if tag = normalTag(tag); tag == "" {
			return nil, fault.Field("tags", "a tag cannot be empty")
		}
		if err := text.Line("tag", tag, maxTag); err != nil {
			return nil, fault.Field("tags", "a "+err.Error())
		}
		if !slices.Contains(tags, tag) {
			tags = append(tags, tag)
		}
	}
	return tags, nil
}

func normalTag(typed string) string { return norm.NFC.String(strings.TrimSpace(typed)) }

// checkExpiry allows the past, which is a way to stop a link and keep it.
func (p *Policy) checkExpiry(at, now time.Time) error {
	latest := now.Add(p.MaxExpiry)
	switch {
	case p.MaxExpiry > 0 && (at.IsZero() || at.After(latest)):
		return fault.Field("expires_at",
			"on this server a link must expire by "+latest.Format(time.RFC3339)+", the maximum expiry")
	case !at.IsZero() && (at.Unix() <= 0 || at.Year() > 9999):
		return fault.Field("expires_at", "expires_at must lie after the start of 1970 and before the year 10000; null is never")
	}
	return nil
}

// applyTo sets all but the code, and names the fields that it changed.
func (f *Fields) applyTo(l *Link) (changed []string) {
	setText := func(name string, field *string, given optional.Value[string]) {
		if given.Given && given.Value != *field {
			*field, changed = given.Value, append(changed, name)
		}
	}
	setText("url", &l.URL, f.URL)
	if f.Title.Given && f.Title.Value != l.Title {
		l.Flags.set(TitleFound, false)
	}
	setText("title", &l.Title, f.Title)
	setText("description", &l.Details.Description, f.Description)
	setText("source", &l.Source, f.Source)
	setText("external_id", &l.ExternalID, f.ExternalID)
	if f.Tags.Given && !slices.Equal(f.Tags.Value, l.Details.Tags) {
		l.Details.Tags, changed = f.Tags.Value, append(changed, "tags")
	}
	if f.ExpiresAt.Given && !f.ExpiresAt.Value.Equal(l.ExpiresAt) {
		l.ExpiresAt, changed = f.ExpiresAt.Value, append(changed, "expires_at")
		l.Flags.set(ExpiresByDefault, false)
	}
	if f.ForwardQuery.Given && f.ForwardQuery.Value == l.Flags.Has(IgnoresQuery) {
		l.Flags.set(IgnoresQuery, !f.ForwardQuery.Value)
		changed = append(changed, "forward_query")
	}
	return changed
}
