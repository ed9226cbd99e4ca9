package client

import (
	"context"
	"maps"
	"net/http"
	"time"
)

// Visitor describes someone to [Client.ExplainLink]. Every field may be left out.
type Visitor struct {
	UserAgent, Address string
	// Language is a tag, or a whole Accept-Language header. Referrer is a host or a URL.
	Language, Referrer string
	// Path and Query follow the short URL.
	Path, Query string
	// These take the place of what UserAgent and Address say.
	Device, OS, Browser, Country, Region, City string
	// At is now, if it is zero.
	At time.Time
}

// Explanation says where a visitor would go, and why.
type Explanation struct {
	// URL is nil if the visitor would get to no destination of the link's.
	URL    *string    `json:"url"`
	Reason string     `json:"reason"`
	Status LinkStatus `json:"status"`
	// Rule is the index of the rule that gave the destination, and Variant the name of the variant that did.
	Rule    *int    `json:"rule"`
	Variant *string `json:"variant"`
	// Checks are what the visitor must get past first: "member", "password" and "button".
	Checks  []string         `json:"checks"`
	Visitor ExplainedVisitor `json:"visitor"`
	// Rules has an outcome for each of the link's rules.
	Rules []RuleOutcome `json:"rules"`
}

// ExplainedVisitor is how the server understood a [Visitor].
type ExplainedVisitor struct {
	Bot      bool      `json:"bot"`
	Device   string    `json:"device"`
	OS       string    `json:"os"`
	Browser  string    `json:"browser"`
	Country  string    `json:"country"`
	Region   string    `json:"region"`
	City     string    `json:"city"`
	Referrer string    `json:"referrer"`
	At       time.Time `json:"at"`
}

// RuleOutcome says why a rule matches a visitor, or does not.
type RuleOutcome struct {
	Matches bool   `json:"matches"`
	Reason  string `json:"reason"`
}

// ExplainLink counts no click and spends none.
func (c *Client) ExplainLink(ctx context.Context, ref LinkRef, v Visitor) (Explanation, error) {
	r := ref.request(http.MethodGet, nil)
	r.path += "/explain"
	maps.Copy(r.query, parameters(map[string]string{
		"user_agent": v.UserAgent, "address": v.Address, "language": v.Language, "referrer": v.Referrer, "path": v.Path, "query": v.Query,
		"device": v.Device, "os": v.OS, "browser": v.Browser, "country": v.Country, "region": v.Region, "city": v.City,
	}))
	if !v.At.IsZero() {
		r.query.Set("at", v.At.Format(time.RFC3339Nano))
	}
	return fetch[Explanation](ctx, c, r)
}
