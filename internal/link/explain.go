package link

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/destination"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/qr"
	"github.com/jaunt/jaunt/internal/rule"
	"github.com/jaunt/jaunt/internal/text"
)

// Question describes a visitor: by what a browser would send, by its traits, or by both, in which case the traits win.
type Question struct {
	UserAgent, Address, Language, Referrer, Query, Path string
	Device, OS, Browser, Country, Region, City          string
	// At is now, if it is zero.
	At time.Time
}

// Explanation says where a visitor would go, and why.
type Explanation struct {
	Status Status
	// Location is empty if the visitor would get a page.
	Location, Reason string
	Choice           Choice
	// Checks are what the visitor must get past first.
	Checks  []string
	Visitor rule.Visitor
	Rules   []RuleOutcome
}

type RuleOutcome struct {
	Matches bool
	Reason  string
}

// Explain counts no click and spends none.
func (s *Service) Explain(ctx context.Context, caller access.Caller, at Address, q Question) (Explanation, error) {
	l, err := s.Find(ctx, caller, at, access.Viewer)
	if err != nil {
		return Explanation{}, err
	}
	return s.explain(l, q)
}

// ExplainDraft is Explain for a link that is not stored, so that rules can be tried before they reach visitors.
func (s *Service) ExplainDraft(ctx context.Context, caller access.Caller, d Draft, q Question) (Explanation, error) {
	plans, err := s.plan(ctx, caller, []Draft{d})
	if err != nil {
		return Explanation{}, err
	}
	if plans[0].refusal != nil {
		return Explanation{}, plans[0].refusal
	}
	l := plans[0].link
	l.Flags.set(Held, false)
	return s.explain(l, q)
}

func (s *Service) explain(l Link, q Question) (Explanation, error) {
	v, err := s.imagine(&q)
	if err != nil {
		return Explanation{}, err
	}
	route, b := l.Route(l.Code, false), l.Behaviour()
	e := Explanation{Status: s.statusOf(&l, v.At), Visitor: v.Visitor, Choice: Choice{Rule: -1}}
	for i := range b.Rules {
		m := route.Smart.matchers[i]
		e.Rules = append(e.Rules, RuleOutcome{Matches: m.Matches(&v.Visitor), Reason: m.Why(&v.Visitor)})
	}
	switch status := route.Status(v.At); {
	case q.Path != "" && (!b.ForwardPath || destination.ClimbsOut(q.Path)):
		e.Reason = "the link does not forward that path, so the visitor is told that there is no such link"
	case e.Status == Blocked:
		e.Reason = "one of the link's destinations is blocked, so it leads nowhere"
	case e.Status == StatusBanned || e.Status == StatusHeld:
		e.Reason = fmt.Sprintf("the link is %s, so it leads nowhere", e.Status)
	case status.Ended() && b.ExpiredURL != "":
		e.Location, e.Reason = b.ExpiredURL, fmt.Sprintf("the link is %s, so the visitor goes to its expired_url", status.inWords())
	case status != Active:
		e.Reason = fmt.Sprintf("the link is %s, so it leads nowhere", status.inWords())
	case b.MaxClicks > 0 && v.Bot:
		e.Reason = "the visitor is a bot, and a link with max_clicks gives bots no destination"
	default:
		query, _ := qr.CutScanMarker([]byte(v.Query))
		e.Choice, e.Checks = route.Choose(&v), b.checks()
		e.Location, e.Reason = string(route.AppendLocation(nil, e.Choice.URL, q.Path, query)), e.why(&l)
		if s.Blocklist.Judge(e.Location).Blocked {
			e.Location, e.Reason = "", "with that path and query the destination is blocked, so the visitor is refused"
		}
	}
	if e.Location != "" && l.Flags.Has(Warned) {
		e.Checks = append(e.Checks, "warning")
	}
	return e, nil
}

func (s Status) inWords() string { return strings.ReplaceAll(string(s), "_", " ") }

func (b *Behaviour) checks() (checks []string) {
	if b.Private {
		checks = append(checks, "member")
	}
	if b.PasswordHash != "" {
		checks = append(checks, "password")
	}
	if b.MaxClicks == 1 {
		checks = append(checks, "button")
	}
	return checks
}

func (e *Explanation) why(l *Link) string {
	if i := e.Choice.Rule; i >= 0 {
		return fmt.Sprintf("rules.%d is the first rule that matches: %s", i, e.Rules[i].Reason)
	}
	start := "no rule matches"
	if len(e.Rules) == 0 {
		start = "the link has no rules"
	}
	switch {
	case e.Choice.Variant == "":
		return start + ", so the visitor goes to the link's url"
	case l.ExternalID != "":
		return fmt.Sprintf("%s, and the link's one recipient always gets the variant %q", start, e.Choice.Variant)
	}
	return fmt.Sprintf("%s, and this address and User-Agent get the variant %q", start, e.Choice.Variant)
}

func (s *Service) imagine(q *Question) (v Visitor, err error) {
	const maxHeader, maxName = 2048, 255
	err = cmp.Or(text.Line("user_agent", q.UserAgent, maxHeader), text.Line("language", q.Language, maxName),
		text.Line("referrer", q.Referrer, maxHeader), text.Line("query", q.Query, maxHeader), text.Line("path", q.Path, maxHeader),
		text.Line("region", q.Region, maxName), text.Line("city", q.City, maxName))
	if err != nil {
		return v, err
	}
	if q.Path != "" && (q.Path[0] != '/' || strings.Contains(q.Path, "?")) {
		return v, fault.Field("path", "path is what follows the code, so it starts with / and has no query")
	}
	address, err := netip.ParseAddr(q.Address)
	if err != nil && q.Address != "" {
		return v, fault.Field("address", fmt.Sprintf("%q is not an IP address", text.Excerpt(q.Address)))
	}
	if q.Referrer != "" && !strings.Contains(q.Referrer, "://") {
		q.Referrer = "https://" + q.Referrer
	}
	v = s.Audience.Visitor(&Request{
		Address: address, UserAgent: []byte(q.UserAgent), AcceptLanguage: []byte(q.Language), Referrer: []byte(q.Referrer),
		Query: []byte(strings.TrimPrefix(q.Query, "?")), At: cmp.Or(q.At, time.Now()).UTC(),
	})
	if q.UserAgent == "" {
		// A question that names no agent is about a person.
		v.Bot, v.Device, v.OS, v.Browser = false, "", "", ""
	}
	v.Region, v.City = cmp.Or(q.Region, v.Region), cmp.Or(q.City, v.City)
	return v, cmp.Or(override("device", &v.Device, q.Device, rule.Device), override("os", &v.OS, q.OS, rule.System),
		override("browser", &v.Browser, q.Browser, rule.Browser), override("country", &v.Country, q.Country, rule.Country))
}

func override(field string, trait *string, given string, parse func(string) (string, error)) (err error) {
	if given == "" {
		return nil
	}
	if *trait, err = parse(given); err != nil {
		return fault.Field(field, field+": "+err.Error())
	}
	return nil
}
