package shlink

import (
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/jaunt/jaunt/internal/code"
	"github.com/jaunt/jaunt/internal/destination"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/text"
)

const (
	maxTitleBytes = 512
	// shortestAsked is the least length that Shlink takes. Jaunt's shortest codes are longer.
	shortestAsked = 4
)

func (c *call) createLink() error {
	in, err := c.body()
	if err != nil {
		return err
	}
	view, err := c.create(in)
	return answer(c, shortURLOf(&view), err)
}

func (c *call) shorten() error {
	in := c.query
	for name := range in.fields {
		if name != "longUrl" && name != "format" {
			delete(in.fields, name)
		}
	}
	format := in.text("format")
	view, err := c.create(in)
	if plain := format == "txt" || format == "" && strings.HasPrefix(c.r.Header.Get("Accept"), "text/plain"); !plain || err != nil {
		return answer(c, shortURLOf(&view), err)
	}
	c.w.Header().Set("Content-Type", "text/plain")
	_, _ = io.WriteString(c.w, readable(view.ShortURL)) // It fails only when the client is gone.
	return nil
}

func (c *call) create(in *input) (none link.View, err error) {
	d, prefix := in.draft()
	if err := in.err(); err != nil {
		return none, err
	}
	if d.Domain, err = c.homeFor(&d); err != nil {
		return none, err
	}
	if d.Reuse {
		if view, found, err := c.Catalog.Existing(c, c.caller, &d); found || err != nil {
			return view, err
		}
	}
	// Shlink's links last, so the default expiry does not apply.
	d.ExpiresAt = optional.Of(d.ExpiresAt.Or(c.Links.Policy.LatestExpiry()))
	if prefix != "" && !d.Code.Given {
		return c.createBelow(prefix, d)
	}
	view, _, err := c.Links.Create(c, c.caller, d)
	if codeOf(err) == "code_taken" {
		p := newProblem(http.StatusBadRequest, "non-unique-slug", "Invalid custom slug", fault.From(err).Detail)
		p.CustomSlug, p.Domain = d.Code.Value, d.Domain
		return none, p
	}
	return view, err
}

// homeFor may add a domain, so it first refuses what it can of the rest.
func (c *call) homeFor(d *link.Draft) (string, error) {
	if d.Domain == "" {
		return "", nil
	}
	_, err := destination.Clean(d.URL.Value)
	if err == nil && d.Code.Given {
		_, err = code.Custom(d.Code.Value)
	}
	if err != nil {
		return "", err
	}
	return c.otherThanDefault(d.Domain), c.provide(d.Domain)
}

// createBelow draws the end of a code at random, since the sequence has no codes with a prefix.
func (c *call) createBelow(prefix string, d link.Draft) (view link.View, err error) {
	// The letters are of one case, so it takes more of them to be as hard to guess.
	const usualLength, tries = 9, 5
	length := usualLength
	if d.Length > 0 {
		length = min(d.Length, code.MaxLength)
	}
	for range tries {
		d.Code, d.Reuse, d.Fresh = optional.Of(prefix+strings.ToLower(rand.Text()[:length])), false, true
		if view, _, err = c.Links.Create(c, c.caller, d); codeOf(err) != "code_taken" {
			break
		}
	}
	if refusal := fault.From(err); refusal != nil && refusal.Field == "code" {
		return view, invalidData(refusal.Detail, "pathPrefix")
	}
	return view, err
}

func (in *input) draft() (d link.Draft, prefix string) {
	in.required("longUrl")
	d.Fields = in.linkFields()
	// At creation, null is the same as absent.
	d.StartsAt.Given, d.ExpiresAt.Given, d.MaxClicks.Given = !d.StartsAt.Value.IsZero(), !d.ExpiresAt.Value.IsZero(), d.MaxClicks.Value != 0
	d.Title.Value, d.Tags.Value = cutTitle(d.Title.Value), normalTags(d.Tags.Value, nil)
	d.Domain, d.Reuse = in.trimmed("domain"), in.flag("findIfExists").Value
	if length := in.number("shortCodeLength", shortestAsked); length > 0 {
		d.Length = int(max(length, code.MinLength))
	}
	prefix = slugOf(in.text("pathPrefix"))
	if slug := slugOf(in.text("customSlug")); slug != "" {
		d.Code, d.Length = optional.Of(prefix+slug), 0
	}
	return d, prefix
}

// linkFields reads what creation and editing share. The title and the tags are as they were sent.
func (in *input) linkFields() (f link.Fields) {
	if f.URL = (optional.Value[string]{Given: in.isSet("longUrl"), Value: in.trimmed("longUrl")}); f.URL.Given {
		if scheme, rest, _ := strings.Cut(f.URL.Value, ":"); scheme == "" || rest == "" {
			in.reject("longUrl", fmt.Sprintf("must start with a scheme such as https:, which %q does not", text.Excerpt(f.URL.Value)))
		}
	}
	f.Title.Given, f.Title.Value = in.has("title"), in.trimmed("title")
	f.Tags.Given, f.Tags.Value = in.isSet("tags"), in.list("tags")
	f.StartsAt.Given, f.StartsAt.Value = in.has("validSince"), in.date("validSince")
	f.ExpiresAt.Given, f.ExpiresAt.Value = in.has("validUntil"), in.date("validUntil")
	f.MaxClicks.Given, f.MaxClicks.Value = in.has("maxVisits"), in.number("maxVisits", 1)
	f.ForwardQuery = in.flag("forwardQuery")
	return f
}

func slugOf(typed string) string { return strings.NewReplacer(" ", "-", "/", "-").Replace(typed) }

func cutTitle(title string) string {
	return strings.ToValidUTF8(title[:min(len(title), maxTitleBytes)], "")
}

var htmlTag = regexp.MustCompile(`<[^<>]*>`)

func normalTag(typed string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(htmlTag.ReplaceAllString(typed, ""))), " ", "-")
}

// normalTags leaves alone those that the link has, which may have been written elsewhere.
func normalTags(typed, kept []string) (tags []string) {
	for _, tag := range typed {
		if !slices.Contains(kept, tag) {
			tag = normalTag(tag)
		}
		if tag != "" {
			tags = append(tags, tag)
		}
	}
	return tags
}
