package link

import (
	"cmp"
	"encoding/binary"
	"net/http"
	"net/netip"
	"slices"
	"time"

	"github.com/dchest/siphash"

	"github.com/jaunt/jaunt/internal/agent"
	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/destination"
	"github.com/jaunt/jaunt/internal/geo"
	"github.com/jaunt/jaunt/internal/rule"
)

// Smart is a link's behaviour, made ready for visits.
type Smart struct {
	*Behaviour
	matchers []rule.Matcher
	// oneRecipient says that every visitor is taken for the same one.
	oneRecipient bool
	// Bytes estimates the memory that it holds.
	Bytes int
}

func (l *Link) smart() *Smart {
	b := l.Details.Behaviour
	if b == nil {
		return nil
	}
	const fixedBytes, ruleBytes = 256, 512
	s := &Smart{Behaviour: b, oneRecipient: l.ExternalID != "", Bytes: fixedBytes + ruleBytes*len(b.Rules) + 4*len(b.encoded())}
	for i := range b.Rules {
		// A stored rule fails only if one of its names has since been withdrawn, which must not stop the link.
		matcher, _ := rule.Compile("", &b.Rules[i])
		s.matchers = append(s.matchers, matcher)
	}
	return s
}

func (b *Behaviour) HTTPStatus() int { return cmp.Or(b.RedirectStatus, http.StatusFound) }

// Audience turns requests into visitors.
type Audience struct {
	Agents *agent.Classifier
	Places *geo.Database
	// Key keeps visitors from working out how to get a variant.
	Key [16]byte
}

// Request is what a visitor sent.
type Request struct {
	Address                                    netip.Addr
	UserAgent, AcceptLanguage, Referrer, Query []byte
	At                                         time.Time
}

type Visitor struct {
	rule.Visitor
	// identity stays the same while the address and the User-Agent do.
	identity uint64
}

func (a *Audience) Visitor(r *Request) Visitor {
	v := Visitor{Visitor: rule.Visitor{
		Agent: a.Agents.Classify(r.UserAgent), Place: a.Places.Locate(r.Address), Address: r.Address.Unmap().WithZone(""), At: r.At,
		AcceptLanguage: string(r.AcceptLanguage), Query: string(r.Query), Referrer: click.ReferrerHost(string(r.Referrer)),
	}}
	var space [512]byte
	address := r.Address.As16()
	v.identity = siphash.Hash(binary.LittleEndian.Uint64(a.Key[:8]), binary.LittleEndian.Uint64(a.Key[8:]),
		append(append(space[:0], address[:]...), r.UserAgent...))
	return v
}

// Choice is the destination for one visitor.
type Choice struct {
	URL string
	// Rule is the index of the rule that matched, or -1.
	Rule    int
	Variant string
}

// Choose takes the first rule that matches, or else a variant, or else the link's URL.
func (r *Route) Choose(v *Visitor) Choice {
	if r.Smart == nil {
		return Choice{URL: r.URL, Rule: -1}
	}
	if i := slices.IndexFunc(r.Smart.matchers, func(m rule.Matcher) bool { return m.Matches(&v.Visitor) }); i >= 0 {
		return Choice{URL: r.Smart.Rules[i].URL, Rule: i}
	}
	identity := v.identity
	if r.Smart.oneRecipient {
		identity = 0
	}
	if variant := rule.Pick(r.Smart.Variants, r.LinkID, identity); variant != nil {
		return Choice{URL: variant.URL, Rule: -1, Variant: variant.Name}
	}
	return Choice{URL: r.URL, Rule: -1}
}

// AppendLocation appends one of the link's destinations, with what the link forwards of a raw path and query.
func (r *Route) AppendLocation(dst []byte, url, restOfPath string, query []byte) []byte {
	if restOfPath != "" {
		url = destination.WithPath(url, restOfPath)
	}
	if !r.ForwardQuery {
		query = nil
	}
	return destination.AppendForwarded(dst, url, query)
}
