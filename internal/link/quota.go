package link

import "github.com/jaunt/jaunt/internal/quota"

type metering struct{ Quotas *quota.Service }

// share is what deleting a link frees, and bringing it back takes.
func (l *Link) share() quota.Link { return quota.Link{SpaceID: l.SpaceID, Creator: l.Creator} }

// firstShare is what making it takes.
func (l *Link) firstShare() quota.Link {
	return quota.Link{SpaceID: l.SpaceID, Creator: l.Creator, MadeAt: l.CreatedAt}
}

// wantShared asks for a link that may be deleted or brought back.
func (s *Service) wantShared(l *Link) func(Prefetch) {
	id, share := l.ID, l.share()
	return func(p Prefetch) {
		p.WantLink(id)
		s.Quotas.WantLink(p, share)
	}
}
