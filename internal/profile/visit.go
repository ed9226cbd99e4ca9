package profile

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/space"
)

// Reason says why visitors do not see a page or a link, and is empty if they do. A link's may also be its link.Status.
type Reason string

const (
	SecretHandle Reason = "secret_handle"
	SpaceBanned  Reason = "space_banned"
	OwnerBanned  Reason = "owner_banned"
	Unpublished  Reason = "unpublished"

	Warned  Reason = "warned"
	Private Reason = "private"
)

// ErrNoPage is all that a visitor learns, whatever the reason.
var ErrNoPage = fault.New(fault.NotFound, "no_such_path", "there is no such page")

// Page holds only what anyone may read.
type Page struct {
	Head
	Links []ShownLink
}

type Head struct{ URL, Handle, Name, Description, AvatarVersion string }

type ShownLink struct{ Label, ShortURL string }

// Visit returns the page that a domain shows for a handle. Once that is in memory, it reads nothing from the store.
func (s *Service) Visit(ctx context.Context, home *domain.Domain, handle string) (Page, error) {
	owner, err := s.published(ctx, home, handle)
	if err != nil {
		return Page{}, err
	}
	content, err := s.Memory.Content(ctx, owner.ID)
	if err != nil {
		return Page{}, err
	}
	page := Page{Links: make([]ShownLink, 0, len(content.Links)), Head: Head{
		URL: address(home, owner), Handle: owner.Handle, Name: owner.Name, Description: owner.Description, AvatarVersion: content.AvatarVersion,
	}}
	now := time.Now()
	for i := range content.Links {
		l := &content.Links[i]
		if at := s.Links.Domains.ByID(l.DomainID); at != nil && s.whyNoLink(&l.Route, now) == "" {
			shown := ShownLink{Label: l.Label, ShortURL: at.ShortURL(l.Route.Code)}
			if shown.Label == "" {
				shown.Label = at.Host + "/" + at.Prefix + l.Route.Code
			}
			page.Links = append(page.Links, shown)
		}
	}
	return page, nil
}

// VisitAvatar returns the avatar of a page that Visit would show.
func (s *Service) VisitAvatar(ctx context.Context, home *domain.Domain, handle string) (*Avatar, error) {
	owner, err := s.published(ctx, home, handle)
	if err != nil {
		return nil, err
	}
	avatar, err := s.Memory.Avatar(ctx, owner.ID)
	if err == nil && avatar == nil {
		err = ErrNoPage
	}
	return avatar, err
}

func (s *Service) published(ctx context.Context, home *domain.Domain, handle string) (*space.Space, error) {
	owner, err := s.Spaces.Holder(ctx, handle)
	if err != nil || owner == nil || s.whyNoPage(owner) != "" || !home.Admits(owner.ID) {
		return nil, cmp.Or[error](err, ErrNoPage)
	}
	return owner, nil
}

func (s *Service) whyNoPage(owner *space.Space) Reason {
	switch {
	case owner.HandleType != space.URL:
		return SecretHandle
	case owner.Flags.Has(space.Banned):
		return SpaceBanned
	// Any owner may have written the page. The others can bring it back by removing that one.
	case slices.ContainsFunc(owner.Owners, s.Links.Bans.Has):
		return OwnerBanned
	case !owner.Public:
		return Unpublished
	}
	return ""
}

// whyNoLink is asked for each visitor, since time, bans and the blocklist stop a link without changing it.
func (s *Service) whyNoLink(route *link.Route, now time.Time) Reason {
	blocked, _ := route.Screen(s.Links.Blocklist)
	switch status := route.Status(now); {
	case route.Deleted:
		return Reason(link.Deleted)
	case route.Restraint == link.Disabled, s.Links.Bans.Has(route.Creator):
		return Reason(link.StatusBanned)
	case blocked:
		return Reason(link.Blocked)
	case route.Restraint == link.AwaitsApproval:
		return Reason(link.StatusHeld)
	case !status.Redirects():
		return Reason(status)
	case route.Restraint == link.ShowsWarning:
		return Warned
	case route.Smart != nil && route.Smart.Private:
		return Private
	}
	return ""
}
