package domain

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/blocklist"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/page"
	"github.com/jaunt/jaunt/internal/quota"
	"github.com/jaunt/jaunt/internal/sequence"
	"github.com/jaunt/jaunt/internal/text"
)

// Service lets spaces claim, prove, set up and remove domains.
type Service struct {
	Store   Store
	Guard   access.Guard
	Domains *Directory
	IDs     *sequence.Allocator
	Quotas  *quota.Service
	// DNS is nil if proofs are not looked up.
	DNS *net.Resolver
	// Schemes narrows the schemes of redirects, unless it is empty.
	Schemes []string
	// Blocklist judges redirects, unless it is nil.
	Blocklist *blocklist.Lists
	// Certificates is nil unless the server speaks HTTPS itself.
	Certificates interface{ State(host string) Certificate }
}

// Certificate is how a host stands with HTTPS.
type Certificate struct {
	Status CertificateStatus
	// Own says that it is the operator's.
	Own       bool
	ExpiresAt time.Time
	// Cause is why the last order or renewal failed.
	Cause string
}

type CertificateStatus string

const (
	CertificateNone    CertificateStatus = "none"
	CertificatePending CertificateStatus = "pending"
	CertificateFailed  CertificateStatus = "failed"
	CertificateValid   CertificateStatus = "valid"
	CertificateExpired CertificateStatus = "expired"
)

type Status string

const (
	Pending Status = "pending"
	Active  Status = "active"
	// Taken is a claim on a host that went to another.
	Taken Status = "taken"
)

// Address names a domain or a claim. Without a Space it is the registered domain if the caller may see that, and
// otherwise the claim of the caller's own space.
type Address struct {
	Host  string
	Space access.SpaceRef
}

// View is a claim, or with no SpaceID a domain that is everyone's.
type View struct {
	Claim
	Status  Status
	Default bool
	// Profile and Certificate are empty unless it is active.
	Profile     Profile
	Certificate *Certificate
}

var errServiceKey = access.Forbid("a service key has no say over domains")

func (s *Service) Get(ctx context.Context, caller access.Caller, at Address) (View, error) {
	c, err := s.find(ctx, caller, at, access.Viewer)
	return s.view(c), err
}

// List gives the domains that are everyone's, and the space's own and its claims. To an administrator who names no
// space it gives those of all.
func (s *Service) List(ctx context.Context, caller access.Caller, ref access.SpaceRef, request page.Request) (found page.Of[View], err error) {
	var spaceID int64
	if !caller.Admin || ref != (access.SpaceRef{}) {
		if spaceID, err = s.Guard.Enter(ctx, caller, ref, access.Viewer); err != nil {
			return found, err
		}
	}
	if err := s.hearOthers(); err != nil {
		return found, err
	}
	return page.Filtered(request,
		func(after Place, limit int) ([]View, error) { return s.viewsAfter(ctx, spaceID, after, limit) },
		func(v *View) (Place, bool) {
			_, reclaimed := s.Domains.standings.Of(v.SpaceID)
			return v.Place, !reclaimed
		})
}

func (s *Service) viewsAfter(ctx context.Context, spaceID int64, after Place, limit int) (views []View, err error) {
	claims, err := s.Store.DomainClaims(ctx, spaceID, after, limit)
	for host, home := range s.Domains.index.Load().byHost {
		if host == home.Host && host > after.Host && home.profile.Load().shared() {
			claims = append(claims, Claim{Place: Place{Host: host}})
		}
	}
	slices.SortFunc(claims, func(a, b Claim) int {
		return cmp.Or(strings.Compare(a.Host, b.Host), cmp.Compare(a.SpaceID, b.SpaceID))
	})
	for _, c := range claims[:min(limit, len(claims))] {
		views = append(views, s.view(c))
	}
	return views, err
}

func (s *Service) view(c Claim) View {
	v := View{Claim: c, Status: Pending}
	home := s.Domains.ByHost(c.Host)
	if home == nil || home.IsVacant() {
		return v
	}
	p := home.profile.Load()
	if p.SpaceID != c.SpaceID {
		v.Status = Taken
		return v
	}
	v.Status, v.Default, v.Profile = Active, home.ID == DefaultID, *p
	if s.Certificates != nil {
		v.Certificate = new(s.Certificates.State(c.Host))
	}
	return v
}

// find returns a claim if the caller has the role in its space. For a domain that is everyone's it makes one up,
// without a space, and any role above viewer means an administrator.
func (s *Service) find(ctx context.Context, caller access.Caller, at Address, need access.Role) (Claim, error) {
	if caller.Kind == access.ServiceKey {
		return Claim{}, errServiceKey
	}
	host, err := cleanHost(at.Host)
	if err != nil {
		return Claim{}, err
	}
	if err := s.hearOthers(); err != nil {
		return Claim{}, err
	}
	if home := s.Domains.ByHost(host); home != nil && at.Space == (access.SpaceRef{}) && !home.IsVacant() {
		holder := access.SpaceRef{ID: home.profile.Load().SpaceID}
		if holder.ID == 0 {
			if need != access.Viewer {
				err = caller.RequireAdmin("change a domain that is everyone's")
			}
			return Claim{Place: Place{Host: home.Host}}, err
		}
		if _, err := s.Guard.Enter(ctx, caller, holder, access.Viewer); !fault.Is(err, fault.NotFound) {
			at.Space = holder
		}
	}
	spaceID, err := s.Guard.Enter(ctx, caller, at.Space, need)
	if err != nil {
		return Claim{}, err
	}
	c, found, err := s.Store.DomainClaim(ctx, Place{Host: host, SpaceID: spaceID})
	if err == nil && !found {
		err = notFound(host)
	}
	return c, err
}

// hearOthers keeps a node from showing a claim beside a profile that is older than it.
func (s *Service) hearOthers() error {
	if s.Domains.catchUp == nil {
		return nil
	}
	return s.Domains.catchUp()
}

func cleanHost(written string) (string, error) {
	host, err := NormalHost(written)
	if err != nil || len(NameOf(host)) > maxNameBytes {
		return "", fault.Field("host", fmt.Sprintf("%q is not a host name, such as go.example.com", text.Excerpt(written)))
	}
	return host, nil
}

func notFound(host string) error {
	return fault.New(fault.NotFound, "domain_not_found", fmt.Sprintf("the space has not claimed %s; if another has, name that space", host))
}
