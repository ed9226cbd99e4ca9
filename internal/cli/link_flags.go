package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/spf13/pflag"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/config"
)

// patchFlags are the flags of a command that edits links.
type patchFlags struct {
	client.LinkPatch
	preview *previewFlags
}

func addPatchFlags(flags *pflag.FlagSet) *patchFlags {
	patch := new(patchFlags)
	flags.Func("url", "the new destination `URL`", func(text string) error {
		patch.URL = client.Set(text)
		return nil
	})
	addClearableFlag(flags, &patch.Title, "title", "`TEXT` that names the link")
	addClearableFlag(flags, &patch.Description, "description", "`TEXT` that describes the link")
	addClearableFlag(flags, &patch.Source, "source", "`CHANNEL` that the link is shared on")
	addClearableFlag(flags, &patch.ExternalID, "external-id", "your own `ID` for the link, which visitors never see")
	var tags []string
	flags.Func("tag", "a `TAG`, in place of all the old ones; repeat the flag for more", func(text string) error {
		if text != "" {
			tags = append(tags, text)
		}
		// A nil slice is sent as null, which clears the tags.
		patch.Tags = client.Set(tags)
		return nil
	})
	flags.Func("expires", expiresHelp, func(text string) error {
		var expires expiry
		err := expires.Set(text)
		patch.ExpiresAt = expires.from(time.Now())
		return err
	})
	addSwitch(flags, &patch.ForwardQuery, "forward-query", forwardQueryHelp)
	patch.preview = addOptionFlags(flags, &patch.LinkOptions)
	return patch
}

// addOptionFlags declares the flags that making and editing a link share.
func addOptionFlags(flags *pflag.FlagSet, o *client.LinkOptions) *previewFlags {
	addParsedFlag(flags, &o.StartsAt, "starts", "`WHEN` the link begins to work: 2d, 2027-01-31 (the start of that day) or an RFC 3339 time", parseStart)
	addClearableFlag(flags, &o.ExpiredURL, "expired-url", "`URL` that visitors get once the link is expired or used up")
	addParsedFlag(flags, &o.MaxClicks, "max-clicks", "redirect only this `NUMBER` of people; 1 makes a one-time link", parseCount[int64])
	addParsedFlag(flags, &o.Password, "password-file", "ask visitors for the password in this `FILE`", readPassword)
	addSwitch(flags, &o.Private, "private", "let only members of the space follow the link")
	addSwitch(flags, &o.Paused, "paused", "stop the link for now; --paused=false starts it again")
	addSwitch(flags, &o.Archived, "archived", "take the link off the list; it still works")
	addParsedFlag(flags, &o.RedirectStatus, "redirect-status", "the `STATUS` of the redirect: 301, 302, 307 or 308", parseCount[int])
	addParsedFlag(flags, &o.CDNSeconds, "cdn-lifetime", "`PERIOD` for which a CDN may keep the redirect, such as 1h", parseSeconds)
	addSwitch(flags, &o.ForwardPath, "forward-path", "add a path after the code to the destination's")
	addParsedFlag(flags, &o.Rules, "rules", "the rules, as a `JSON` list or the name of a file with one", readRules)
	var variants []client.Variant
	addParsedFlag(flags, &o.Variants, "variant", "a variant, as `NAME:WEIGHT:URL`; repeat the flag for each", func(text string) ([]client.Variant, error) {
		variant, err := parseVariant(text)
		variants = append(variants, variant)
		return variants, err
	})
	for name, field := range map[string]*client.Optional[string]{
		"source": &o.UTMSource, "medium": &o.UTMMedium, "campaign": &o.UTMCampaign, "term": &o.UTMTerm, "content": &o.UTMContent,
	} {
		addClearableFlag(flags, field, "utm-"+name, "`TEXT` for utm_"+name+" in the destination")
	}
	return addPreviewFlags(flags, &o.Preview)
}

// addParsedFlag declares a flag whose empty value clears the field.
func addParsedFlag[T any](flags *pflag.FlagSet, target *client.Optional[T], name, help string, parse func(string) (T, error)) {
	flags.Func(name, help, func(text string) error {
		if text == "" {
			*target = client.Null[T]()
			return nil
		}
		value, err := parse(text)
		*target = client.Set(value)
		return err
	})
}

func parseStart(text string) (time.Time, error) {
	if date, err := time.ParseInLocation(time.DateOnly, text, time.Local); err == nil {
		return date, nil
	}
	if period, err := config.ParsePeriod(text); err == nil && period > 0 {
		return time.Now().Add(period).Truncate(time.Second), nil
	}
	moment, err := time.Parse(time.RFC3339, text)
	if err != nil {
		err = errors.New("write a period (2d), a date (2027-01-31), or a time with its zone (2027-01-31T09:00:00+01:00)")
	}
	return moment, err
}

func parseCount[T int | int64](text string) (T, error) {
	number, err := strconv.ParseInt(text, 10, 64)
	if err != nil || number < 1 {
		return 0, errors.New("it must be a whole number, 1 or more; an empty value clears it")
	}
	return T(number), nil
}

func parseSeconds(text string) (int64, error) {
	period, err := config.ParsePeriod(text)
	return int64(period / time.Second), err
}

// readPassword takes a file, since other users of a machine can see a command's flags.
func readPassword(path string) (string, error) {
	content, err := os.ReadFile(path)
	password := strings.TrimRight(strings.TrimPrefix(string(content), "\ufeff"), "\r\n")
	if err == nil && password == "" {
		err = errors.New("the file is empty")
	}
	return password, err
}

func readRules(text string) (rules []client.Rule, err error) {
	content := []byte(strings.TrimSpace(text))
	if !bytes.HasPrefix(content, []byte("[")) && !bytes.HasPrefix(content, []byte("{")) {
		if content, err = os.ReadFile(text); err != nil {
			return nil, err
		}
	}
	// A misspelt condition would otherwise be dropped, and its rule match more visitors.
	if err := json.Unmarshal(bytes.TrimPrefix(content, []byte("\ufeff")), &rules, json.RejectUnknownMembers(true)); err != nil {
		where := "it is not valid JSON"
		if mistake, found := errors.AsType[*json.SemanticError](err); found {
			where = fmt.Sprintf("%q is not a field, or has the wrong type", "rules"+strings.ReplaceAll(string(mistake.JSONPointer), "/", "."))
		}
		return nil, fmt.Errorf(`%s; write a list such as [{"when": {"os": ["iOS"]}, "url": "https://example.com/ios"}]`, where)
	}
	return rules, nil
}

func parseVariant(text string) (client.Variant, error) {
	name, rest, _ := strings.Cut(text, ":")
	digits, url, _ := strings.Cut(rest, ":")
	weight, err := strconv.ParseInt(digits, 10, 64)
	if err != nil {
		err = errors.New("write NAME:WEIGHT:URL, such as a:70:https://example.com/a")
	}
	return client.Variant{Name: name, Weight: weight, URL: url}, err
}

// previewFlags remembers which parts were given, since the API takes a preview only whole.
type previewFlags struct{ changes []func(*client.Preview) }

func addPreviewFlags(flags *pflag.FlagSet, target *client.Optional[client.Preview]) *previewFlags {
	p := new(previewFlags)
	add := func(name, help string, part func(*client.Preview) *string) {
		flags.Func("preview-"+name, help+" that chats and feeds show", func(text string) error {
			p.changes = append(p.changes, func(preview *client.Preview) { *part(preview) = text })
			*target = p.over(nil)
			return nil
		})
	}
	add("title", "`TEXT` of the title", func(preview *client.Preview) *string { return &preview.Title })
	add("description", "`TEXT` of the description", func(preview *client.Preview) *string { return &preview.Description })
	add("image", "`URL` of the image", func(preview *client.Preview) *string { return &preview.Image })
	return p
}

func (p *previewFlags) over(old *client.Preview) client.Optional[client.Preview] {
	var preview client.Preview
	if old != nil {
		preview = *old
	}
	for _, change := range p.changes {
		change(&preview)
	}
	return client.Set(preview)
}
