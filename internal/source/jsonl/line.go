// Package jsonl is Jaunt's own form of links as JSON Lines, which keeps every field.
package jsonl

import (
	"time"

	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/source"
)

const (
	Format  = "jaunt-jsonl"
	version = 1
)

// Line is one link. Users keep such files, so its fields never change their meaning.
type Line struct {
	Version int `json:"jaunt"`
	// ShortURL and Status follow from the other fields, and are not read.
	ShortURL string      `json:"short_url"`
	Status   link.Status `json:"status"`
	// Domain is empty for the default one, whose links follow the base URL.
	Domain      string     `json:"domain"`
	Code        string     `json:"code"`
	Aliases     []string   `json:"aliases"`
	URL         string     `json:"url"`
	Title       string     `json:"title"`
	Description string     `json:"description"`
	Tags        []string   `json:"tags"`
	Source      string     `json:"source"`
	ExternalID  string     `json:"external_id"`
	ExpiresAt   *time.Time `json:"expires_at"`
	Paused      bool       `json:"paused"`
	Archived    bool       `json:"archived"`
	// ForwardQuery is true if it is absent.
	ForwardQuery *bool `json:"forward_query"`
	link.Behaviour
	// Withheld says why the link must not be open to everyone where it is imported.
	Withheld string `json:"withheld,omitzero"`

	CreatedAt   time.Time  `json:"created_at"`
	UpdatedAt   time.Time  `json:"updated_at"`
	Clicks      int64      `json:"clicks"`
	Bots        int64      `json:"bots"`
	LastClickAt *time.Time `json:"last_click_at"`
	ClicksSpent int64      `json:"clicks_spent,omitzero"`
}

// LineOf leaves a password's hash out unless it is told to keep it.
func LineOf(v *link.View, keepHash bool) Line {
	line := Line{
		Version: version, ShortURL: v.ShortURL, Status: v.Status, Code: v.Code, Aliases: v.Details.Aliases, URL: v.URL,
		Title: v.Title, Description: v.Details.Description, Tags: v.Details.Tags, Source: v.Source, ExternalID: v.ExternalID,
		ExpiresAt: orNull(v.ExpiresAt), Paused: v.Flags.Has(link.Paused), Archived: v.Flags.Has(link.Archived),
		ForwardQuery: new(!v.Flags.Has(link.IgnoresQuery)), Behaviour: *v.Behaviour(),
		CreatedAt: v.CreatedAt.UTC(), UpdatedAt: v.UpdatedAt.UTC(), Clicks: v.Clicks, Bots: v.Bots, LastClickAt: orNull(v.LastClickAt),
		ClicksSpent: v.Behaviour().MaxClicks - v.ClicksLeft,
	}
	if v.DomainID != domain.DefaultID {
		line.Domain = v.Domain
	}
	if line.PasswordHash != "" && !keepHash {
		line.PasswordHash, line.Withheld = "", "it has a password, which only an owner's export holds"
	}
	if v.Status == link.StatusBanned || v.Status == link.Blocked || v.Restraint() != link.Unrestrained {
		line.Withheld = "a review or a blocklist had stopped it at its source"
	}
	return line
}

func (l *Line) link() *source.Link {
	read := &source.Link{
		Address: source.Address{Host: l.Domain, Code: l.Code},
		Fields: link.Fields{
			URL: optional.Of(l.URL), Title: optional.Of(l.Title), Description: optional.Of(l.Description), Tags: optional.Of(l.Tags),
			Source: optional.Of(l.Source), ExternalID: optional.Of(l.ExternalID), ExpiresAt: optional.Of(orZero(l.ExpiresAt)),
			Paused: optional.Of(l.Paused), Archived: optional.Of(l.Archived),
			ForwardQuery: optional.Of(l.ForwardQuery == nil || *l.ForwardQuery), BehaviourFields: l.Fields(),
		},
		CreatedAt: l.CreatedAt, UpdatedAt: l.UpdatedAt, LastClickAt: orZero(l.LastClickAt),
		Visits: l.Clicks + l.Bots, Bots: l.Bots, Counted: true, ClicksSpent: l.ClicksSpent, Withheld: l.Withheld,
	}
	for _, alias := range l.Aliases {
		read.Others = append(read.Others, source.Address{Host: l.Domain, Code: alias})
	}
	return read
}

func orNull(at time.Time) *time.Time {
	if at.IsZero() {
		return nil
	}
	return new(at.UTC())
}

func orZero(at *time.Time) time.Time {
	if at == nil {
		return time.Time{}
	}
	return *at
}
