package cli

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jaunt/jaunt/client"
)

func (r *remote) printLink(link client.Link) error {
	if r.json {
		return printJSON(r.Stdout, link)
	}
	return printFields(r.Stdout, slices.Concat([][2]string{
		{"Short URL", link.ShortURL},
		{"Destination", link.URL},
		{"Code", link.Code},
		provisionalField(link.Provisional),
		{"Aliases", strings.Join(link.Aliases, ", ")},
		{"Title", link.Title},
		{"Description", link.Description},
		{"Tags", strings.Join(link.Tags, ", ")},
		{"Source", link.Source},
		{"External ID", link.ExternalID},
		{"Forward query", strconv.FormatBool(link.ForwardQuery)},
	}, behaviourFields(&link), [][2]string{
		{"Space", decimal(link.Space)},
		{"Status", string(link.Status)},
		{"Clicks", decimal(link.Clicks)},
		{"Expires", formatExpiry(link.ExpiresAt)},
		{"Created", formatTime(link.CreatedAt)},
		{"Updated", formatTime(link.UpdatedAt)},
	}))
}

// behaviourFields has only what is set.
func behaviourFields(link *client.Link) (fields [][2]string) {
	add := func(name, value string) { fields = append(fields, [2]string{name, value}) }
	for i, rule := range link.Rules {
		// What was decoded from JSON has an encoding.
		conditions, _ := marshal(append([]client.Conditions{rule.When}, rule.And...))
		add(fmt.Sprint("Rule ", i), strings.Trim(conditions, "[]")+" "+rule.URL)
	}
	for _, variant := range link.Variants {
		add("Variant", fmt.Sprintf("%s:%d:%s", variant.Name, variant.Weight, variant.URL))
	}
	if link.StartsAt != nil {
		add("Starts", formatTime(*link.StartsAt))
	}
	if link.ExpiredURL != nil {
		add("Expired URL", *link.ExpiredURL)
	}
	if link.MaxClicks != nil && link.ClicksLeft != nil {
		add("Max clicks", fmt.Sprintf("%d (%d left)", *link.MaxClicks, *link.ClicksLeft))
	}
	for _, option := range []struct {
		name string
		on   bool
	}{{"Password", link.HasPassword}, {"Private", link.Private}, {"Archived", link.Archived}, {"Forward path", link.ForwardPath}} {
		if option.on {
			add(option.name, "true")
		}
	}
	if link.RedirectStatus != 0 && link.RedirectStatus != http.StatusFound {
		add("Redirect", strconv.Itoa(link.RedirectStatus))
	}
	if link.CDNSeconds != 0 {
		add("CDN lifetime", (time.Duration(link.CDNSeconds) * time.Second).String())
	}
	if p := link.Preview; p != nil {
		fields = append(fields, [][2]string{{"Preview title", p.Title}, {"Preview text", p.Description}, {"Preview image", p.Image}}...)
	}
	if link.Status == client.LinkBlocked {
		add("Blocked", strings.Join(link.Warnings, "; "))
	}
	if link.Status == client.LinkHeld || link.Status == client.LinkBanned {
		add("Review", strings.Join(link.Warnings, "; "))
	}
	if dead := link.Dead; dead != nil {
		add("Dead", fmt.Sprintf("%s, since %s: %s", dead.URL, formatDate(dead.Since), dead.Cause))
	}
	return fields
}
