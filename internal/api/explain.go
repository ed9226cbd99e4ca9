package api

import (
	"fmt"
	"time"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/text"
)

type explainQuery struct {
	LinkAddress
	ImaginedVisitor
}

type ImaginedVisitor struct {
	UserAgent string `query:"user_agent" doc:"The visitor's User-Agent. Without one, the visitor is a person whose device is not known."`
	Address   string `query:"address" doc:"The visitor's IP address, which gives the place and, with the User-Agent, the variant."`
	Language  string `query:"language" doc:"A language tag, or a whole Accept-Language header."`
	Referrer  string `query:"referrer" doc:"A host or a URL."`
	Query     string `query:"query" doc:"The query after the short URL."`
	Path      string `query:"path" doc:"The path after the short URL, for a link with forward_path."`
	At        string `query:"at" doc:"An RFC 3339 time. By default, now."`
	Device    string `query:"device" doc:"In place of what user_agent says."`
	OS        string `query:"os" example:"iOS" doc:"In place of what user_agent says."`
	Browser   string `query:"browser" doc:"In place of what user_agent says."`
	Country   string `query:"country" example:"DE" doc:"In place of what address says."`
	Region    string `query:"region" doc:"In place of what address says."`
	City      string `query:"city" doc:"In place of what address says."`
}

type Explanation struct {
	URL     *string          `json:"url" doc:"Where the visitor would go. Null if to no destination of the link's."`
	Reason  string           `json:"reason" doc:"Why, in words."`
	Status  string           `json:"status" doc:"The link's status at that time."`
	Rule    *int             `json:"rule" doc:"The index, from 0, of the rule that gave the destination."`
	Variant *string          `json:"variant" doc:"The variant that gave the destination."`
	Checks  []string         `json:"checks" nullable:"false" doc:"What the visitor must get past first: member, password, button, warning."`
	Visitor ExplainedVisitor `json:"visitor"`
	Rules   []RuleOutcome    `json:"rules" nullable:"false" doc:"One for each of the link's rules."`
}

// ExplainedVisitor is empty in what is not known.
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

type RuleOutcome struct {
	Matches bool   `json:"matches"`
	Reason  string `json:"reason" doc:"The first condition that fails, or all that hold."`
}

func (a *API) routeExplain() {
	route(a, operation{
		route: "GET /links/{code}/explain", id: "explainLink", tag: "Links", summary: "Ask where a visitor would go, and why",
		description: "This counts no click and spends none.",
	}, func(c *call, q *explainQuery) (Explanation, error) {
		return q.ask(func(question link.Question) (link.Explanation, error) {
			return a.Links.Explain(c, c.caller, q.address(), question)
		})
	})
	routeBody(a, operation{
		route: "POST /drafts/explain", id: "explainDraft", tag: "Links", summary: "Ask the same of a link that is not made yet",
		description: "This stores nothing. Once the link is made, a visitor may get another variant.",
		example:     `{"url": "https://example.com/", "rules": [{"when": {"os": ["iOS"]}, "url": "https://example.com/ios"}]}`,
	}, func(c *call, q *ImaginedVisitor, body *NewLink) (Explanation, error) {
		return q.ask(func(question link.Question) (link.Explanation, error) {
			return a.Links.ExplainDraft(c, c.caller, body.draft(), question)
		})
	})
}

func (q *ImaginedVisitor) ask(explain func(link.Question) (link.Explanation, error)) (Explanation, error) {
	at, err := time.Parse(time.RFC3339, q.At)
	if q.At != "" && (err != nil || at.Unix() < 0 || at.UTC().Year() > 9999) {
		return Explanation{}, fault.Field("at", fmt.Sprintf(
			"at must be an RFC 3339 time from 1970 to 9999, such as 2027-01-31T09:00:00Z, not %q", text.Excerpt(q.At)))
	}
	e, err := explain(link.Question{
		UserAgent: q.UserAgent, Address: q.Address, Language: q.Language, Referrer: q.Referrer, Query: q.Query, Path: q.Path, At: at,
		Device: q.Device, OS: q.OS, Browser: q.Browser, Country: q.Country, Region: q.Region, City: q.City,
	})
	v := &e.Visitor
	answer := Explanation{
		URL: orNull(e.Location), Reason: e.Reason, Status: string(e.Status), Variant: orNull(e.Choice.Variant), Checks: e.Checks,
		Visitor: ExplainedVisitor{
			Bot: v.Bot, Device: v.Device, OS: v.OS, Browser: v.Browser, Country: v.Country, Region: v.Region, City: v.City,
			Referrer: v.Referrer, At: v.At,
		},
		Rules: each(e.Rules, func(r *link.RuleOutcome) RuleOutcome { return RuleOutcome(*r) }),
	}
	if e.Choice.Rule >= 0 {
		answer.Rule = &e.Choice.Rule
	}
	return answer, err
}
