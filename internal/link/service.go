package link

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/code"
	"github.com/jaunt/jaunt/internal/destination"
	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/password"
	"github.com/jaunt/jaunt/internal/sequence"
	"github.com/jaunt/jaunt/internal/text"
)

// Counters give the links' clicks so far.
type Counters interface {
	Counts(ctx context.Context, linkIDs []int64) (map[int64]click.Count, error)
	// Flush brings the store's counts up to date.
	Flush(ctx context.Context) error
}

// Policy is the operator's say over links.
type Policy struct {
	// A zero expiry is never.
	DefaultExpiry, MaxExpiry time.Duration
	// Schemes narrows the schemes of destinations, unless it is empty.
	Schemes []string
	// KnowsCities says that the server may have the regions and cities of addresses.
	KnowsCities bool
}

type Service struct {
	Store    Store
	Guard    access.Guard
	Domains  *domain.Directory
	IDs      *sequence.Allocator
	Codes    *code.Generator
	Counters Counters
	Policy   Policy

	Passwords *password.Hasher
	Audience  *Audience

	screening
	metering
	moderation
}

// Address names a link by its code or an alias. An empty Domain is the default one.
type Address struct{ Domain, Code string }

// View is a link as its owners see it.
type View struct {
	Link
	Domain, ShortURL string
	Status           Status
	Clicks, Bots     int64
	LastClickAt      time.Time
	// ClicksLeft is for a link with a limit.
	ClicksLeft int64
	Warnings   []string
}

func (s *Service) Get(ctx context.Context, caller access.Caller, at Address) (View, error) {
	l, err := s.Find(ctx, caller, at, access.Viewer)
	if err != nil {
		return View{}, err
	}
	view := s.view(l, time.Now())
	return view, s.addClicks(ctx, &view)
}

// Find returns a link that is not deleted, if the caller has the role in its space. Outsiders cannot tell another
// space's link from none.
func (s *Service) Find(ctx context.Context, caller access.Caller, at Address, need access.Role) (Link, error) {
	return s.find(ctx, caller, at, need, false)
}

// FindEvenDeleted is Find for what a deleted link still has: its history and its clicks.
func (s *Service) FindEvenDeleted(ctx context.Context, caller access.Caller, at Address, need access.Role) (Link, error) {
	return s.find(ctx, caller, at, need, true)
}

func (s *Service) find(ctx context.Context, caller access.Caller, at Address, need access.Role, evenDeleted bool) (Link, error) {
	home, err := s.Domains.Named(at.Domain)
	if !fault.Settled(err) {
		return Link{}, err
	} else if err != nil {
		return Link{}, fault.New(fault.NotFound, "link_not_found", fault.From(err).Detail)
	}
	if text.Line("code", at.Code, code.MaxBytes) != nil {
		return Link{}, notFound(at.Code)
	}
	l, found, err := s.Store.LinkByCode(ctx, home.ID, norm.NFC.String(at.Code))
	if err != nil {
		return Link{}, err
	}
	if !found || !evenDeleted && !l.DeletedAt.IsZero() {
		return Link{}, notFound(at.Code)
	}
	if _, err = s.Guard.Enter(ctx, caller, access.SpaceRef{ID: l.SpaceID}, need); fault.Is(err, fault.NotFound) {
		return Link{}, notFound(at.Code)
	}
	return l, err
}

func (s *Service) view(l Link, now time.Time) View {
	v := View{Link: l, Status: s.statusOf(&l, now), ClicksLeft: l.Behaviour().MaxClicks}
	if home := s.Domains.ByID(l.DomainID); home != nil {
		v.Domain, v.ShortURL = home.Host, home.ShortURL(l.Code)
	}
	if len(l.URL) > destination.WarnBytes {
		v.Warnings = []string{fmt.Sprintf("the destination has %d bytes; above %d, some proxies fail to pass a redirect on",
			len(l.URL), destination.WarnBytes)}
	}
	v.explainReview()
	if v.Status == Blocked {
		// The lists may have changed since.
		if cause := s.refuseBlocked(&l); cause != nil {
			v.Warnings = append(v.Warnings, cause.Error())
		}
	}
	for i, r := range l.Behaviour().Rules {
		if !s.Policy.KnowsCities && r.NeedsCities() {
			v.Warnings = append(v.Warnings, fmt.Sprintf("rules.%d matches nobody: this server knows regions and cities only with --geoip", i))
		}
	}
	return v
}

func (s *Service) addClicks(ctx context.Context, views ...*View) error {
	if len(views) == 0 {
		return nil
	}
	ids := make([]int64, len(views))
	for i, v := range views {
		ids[i] = v.ID
	}
	counts, err := s.Counters.Counts(ctx, ids)
	for _, v := range views {
		count := counts[v.ID]
		v.Clicks, v.Bots, v.LastClickAt = count.Clicks, count.Bots, count.LastAt
	}
	return cmp.Or(err, s.addClicksLeft(ctx, views))
}

func notFound(code string) error {
	return fault.New(fault.NotFound, "link_not_found", fmt.Sprintf("there is no link %q", text.Excerpt(code)))
}
