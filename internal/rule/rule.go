// Package rule chooses among a link's destinations for a visitor: by ordered rules, and by weighted variants.
package rule

import (
	"net/netip"
	"time"

	"github.com/jaunt/jaunt/internal/agent"
	"github.com/jaunt/jaunt/internal/geo"
)

// Rule is stored as the API shows it, so its JSON never changes.
type Rule struct {
	When Conditions   `json:"when" doc:"Every condition must hold. A list holds if any of its entries does."`
	And  []Conditions `json:"and,omitempty" nullable:"false" doc:"Further conditions that must hold too, for when one kind is needed twice."`
	URL  string       `json:"url" doc:"Where a visitor who matches goes."`
}

type Conditions struct {
	Device   []string            `json:"device,omitzero" nullable:"false" doc:"desktop, mobile or tablet."`
	OS       []string            `json:"os,omitzero" nullable:"false" doc:"Names as in the statistics, in any case, such as iOS, Android, Windows, macOS, Linux and ChromeOS."`
	Browser  []string            `json:"browser,omitzero" nullable:"false" doc:"Names as in the statistics, in any case, such as Chrome, Safari, Firefox and WeChat."`
	Language []string            `json:"language,omitzero" nullable:"false" doc:"Tags, of which the browser must accept one with a weight of 0.9 or more. en covers en-GB."`
	Country  []string            `json:"country,omitzero" nullable:"false" doc:"ISO 3166-1 codes of two letters."`
	Region   []string            `json:"region,omitzero" nullable:"false" doc:"English names, in any case. The server needs --geoip."`
	City     []string            `json:"city,omitzero" nullable:"false" doc:"English names, in any case. The server needs --geoip."`
	Address  []string            `json:"address,omitzero" nullable:"false" doc:"Addresses, CIDR ranges, FIRST-LAST, or IPv4 addresses with * for any octet."`
	Query    map[string][]string `json:"query,omitzero" doc:"Parameters that must all be present, each with one of its values. An empty list takes any value."`
	Referrer []string            `json:"referrer,omitzero" nullable:"false" doc:"Hosts, each with its subdomains. An empty text stands for no referrer."`
	After    *time.Time          `json:"after,omitzero" doc:"The visit is strictly after this time."`
	Before   *time.Time          `json:"before,omitzero" doc:"The visit is strictly before this time."`
	Days     []string            `json:"days,omitzero" nullable:"false" doc:"mon, tue, wed, thu, fri, sat or sun."`
	Hours    []string            `json:"hours,omitzero" nullable:"false" doc:"Spans such as 09:00-17:00, without their end. One may cross midnight."`
	Zone     string              `json:"tz,omitzero" doc:"The IANA zone of days and hours. UTC by default."`
}

// Visitor is all that a rule can ask about. What is unknown is empty.
type Visitor struct {
	agent.Agent
	geo.Place
	Address netip.Addr
	// AcceptLanguage and Query are as they were sent. Referrer is a host in lower case.
	AcceptLanguage, Query, Referrer string
	At                              time.Time

	// These are parsed once, and bounded, so that a huge request costs no more with many rules than with one.
	languages  []string
	parameters map[string][]string
}

// NeedsCities reports whether the rule asks for more of a place than its country.
func (r *Rule) NeedsCities() bool {
	for _, c := range r.groups() {
		if c.Region != nil || c.City != nil {
			return true
		}
	}
	return false
}

func (r *Rule) groups() []Conditions { return append([]Conditions{r.When}, r.And...) }
