package transfer

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/link"
)

const (
	// Each new domain costs a certificate, and a file with more of them is probably misread.
	maxNewDomains = 100
	maxHosts      = 10_000
)

// publicShorteners keep their hosts, which can never lead here.
var publicShorteners = strings.Fields(`bit.ly bitly.com bitly.is j.mp dub.sh dub.link kutt.it kutt.to sink.cool tinyurl.com
	rebrand.ly cutt.ly is.gd v.gd ow.ly buff.ly t.ly t.co goo.gl tiny.cc rb.gy s.id shorturl.at t.cn url.cn reurl.cc
	youtu.be youtube.com amzn.to a.co lnkd.in fb.me t.me wa.me g.co forms.gle maps.app.goo.gl aka.ms redd.it spoti.fi`)

// homes finds the domain here for each host of a source.
type homes struct {
	domains    *domain.Service
	caller     access.Caller
	spaceID    int64
	rehearsing bool

	fallback *domain.Domain
	// settled has hosts as the source writes them, and also in their normal form.
	settled map[string]home
	added   int
	notes   []string
}

type home struct {
	*domain.Domain
	refusal error
	// moved says that the host itself cannot be served here.
	moved bool
}

func (s *Service) newHomes(caller access.Caller, spaceID int64, r *Request, rehearsing bool) (_ *homes, err error) {
	h := &homes{domains: s.Domains, caller: caller, spaceID: spaceID, rehearsing: rehearsing, settled: map[string]home{}}
	if h.fallback, err = h.usable(r.Domain); err != nil {
		return nil, err
	}
	for from, to := range r.DomainMap {
		host, err := domain.NormalHost(from)
		if err == nil {
			var mapped *domain.Domain
			mapped, err = h.usable(to)
			h.settled[host] = home{Domain: mapped}
		}
		if err != nil {
			return nil, err
		}
	}
	return h, nil
}

func (h *homes) usable(host string) (*domain.Domain, error) {
	found, err := h.domains.Domains.Named(host)
	if err != nil {
		return nil, err
	}
	return found, found.UsableBy(h.spaceID)
}

// of fails only if the import cannot go on.
func (h *homes) of(ctx context.Context, written string) (home, error) {
	if written == "" {
		return home{Domain: h.fallback}, nil
	}
	if found, known := h.settled[written]; known {
		return found, nil
	}
	found := h.find(ctx, written)
	if !fault.Settled(found.refusal) {
		return home{}, found.refusal
	}
	return found, nil
}

func (h *homes) find(ctx context.Context, written string) home {
	host, err := domain.NormalHost(written)
	if err != nil {
		return home{refusal: err}
	}
	found, known := h.settled[host]
	if !known {
		found = h.settle(ctx, host)
	}
	if len(h.settled) < maxHosts {
		h.settled[written], h.settled[host] = found, found
	}
	return found
}

func (h *homes) settle(ctx context.Context, host string) home {
	standard := h.domains.Domains.Default()
	found, err := h.usable(host)
	switch name := domain.NameOf(host); {
	case err == nil || !fault.Settled(err):
		return home{Domain: found, refusal: err}
	case host == domain.NameOf(standard.Host):
		// Some exports leave the port out.
		return home{Domain: standard}
	case slices.Contains(publicShorteners, strings.TrimPrefix(name, "www.")) || !domain.IsDNSName(name):
		h.note("%s cannot be served from here, so its links are on %s, with the same codes.", host, h.fallback.Host)
		return home{Domain: h.fallback, moved: true}
	case !h.caller.Admin || h.added == maxNewDomains:
		return home{refusal: fault.New(fault.Invalid, "unknown_domain", fmt.Sprintf(
			"%s is not a proved domain of this space; add it first, or put its links on another with --map-domain %[1]s=%s", host, standard.Host)).On("domain")}
	}
	if found, err = h.add(ctx, host); err != nil {
		return home{refusal: err}
	}
	h.added++
	h.note("%s is new as a domain of the space; its links answer once it points to this server.", host)
	return home{Domain: found}
}

// add lets an administrator's import stand for their approval.
func (h *homes) add(ctx context.Context, host string) (*domain.Domain, error) {
	if h.rehearsing {
		if registered := h.domains.Domains.ByHost(host); registered != nil && !registered.IsVacant() {
			return nil, registered.UsableBy(h.spaceID)
		}
		return h.domains.Domains.Imagined(link.ImaginedIDs+int64(h.added), host), nil
	}
	if _, err := h.domains.Adopt(ctx, h.caller, domain.Address{Host: host, Space: access.SpaceRef{ID: h.spaceID}}); err != nil {
		return nil, err
	}
	return h.usable(host)
}

func (h *homes) note(format string, hosts ...any) {
	if len(h.notes) < 2*maxNewDomains {
		h.notes = append(h.notes, fmt.Sprintf(format, hosts...))
	}
}
