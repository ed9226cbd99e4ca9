package link

import (
	"context"
	"slices"
	"time"

	"github.com/jaunt/jaunt/internal/access"
)

// sameHostReach is how many links a search for a destination reads. Only their hosts are indexed.
const sameHostReach = 2000

// PlainLinksTo returns, oldest first, links of the caller's own space on a domain that lead everybody to exactly this
// URL, whatever their titles and tags. A link with an external ID is somebody's, so it is left out.
func (r *Rankings) PlainLinksTo(ctx context.Context, caller access.Caller, domainID int64, typed string, need access.Role) ([]View, error) {
	s := r.links
	spaceID, err := s.Guard.Enter(ctx, caller, access.SpaceRef{}, need)
	if err != nil {
		return nil, err
	}
	var wanted Link
	if wanted.URL, err = s.Policy.cleanURL(typed); err != nil {
		return nil, err
	}
	ids, err := r.store.RecentLinksTo(ctx, spaceID, hostMark(wanted.host()), sameHostReach, wanted.URL)
	if err != nil {
		return nil, err
	}
	links, err := r.inOrder(ctx, ids[:min(len(ids), rankingBatch)])
	if err != nil {
		return nil, err
	}
	now := time.Now()
	return r.viewsOf(ctx, slices.DeleteFunc(links, func(l Link) bool {
		special := *l.Behaviour()
		special.RedirectStatus = 0
		lasts := l.ExpiresAt.IsZero() || s.Policy.MaxExpiry > 0
		return l.URL != wanted.URL || l.DomainID != domainID || l.ExternalID != "" || special.encoded() != "" || !lasts ||
			!s.statusOf(&l, now).Redirects()
	}))
}

// ExactAddress reads a short URL of this server without the allowances that a visitor gets, so it never finds a similar code.
func (s *Service) ExactAddress(shortURL string) (at Address, ours bool) {
	home, path := s.locate(shortURL)
	if home == nil {
		return at, false
	}
	return Address{Domain: home.Host, Code: path}, true
}

// LatestExpiry is zero, for never, unless the server has a maximum.
func (p *Policy) LatestExpiry() time.Time {
	if p.MaxExpiry == 0 {
		return time.Time{}
	}
	return time.Now().Add(p.MaxExpiry)
}
