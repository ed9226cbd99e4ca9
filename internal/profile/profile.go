// Package profile holds a space's public page: the links chosen for it, its avatar, and who gets to see them.
package profile

import (
	"context"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/space"
)

// Profile is what is stored of a page. Its name, its description and whether it is published are the space's.
type Profile struct {
	SpaceID int64
	// AvatarVersion is empty without an avatar.
	AvatarVersion string
	Entries       []Entry
}

// Entry names a link by its ID, so that it follows a rename. It is stored as JSON.
type Entry struct {
	LinkID int64  `json:"link"`
	Label  string `json:"label,omitempty"`
}

type Service struct {
	Store  Store
	Memory Memory
	Spaces *space.Service
	Links  *link.Service
}

type Source interface {
	// Profile is empty for a space that has none.
	Profile(ctx context.Context, spaceID int64) (Profile, error)
	Avatar(ctx context.Context, spaceID int64) (Avatar, bool, error)
	ClickedLinks(ctx context.Context, ids []int64, found func(*link.Link)) error
}

type Store interface {
	Source
	// WriteProfile runs apply in a durable transaction, perhaps more than once.
	WriteProfile(ctx context.Context, apply func(Tx) error) error
}

type Tx interface {
	change.Log
	Space(id int64) (space.Space, bool)
	PutSpace(space.Space)
	Profile(spaceID int64) Profile
	PutProfile(Profile)
	PutAvatar(Avatar)
	RemoveAvatar(spaceID int64)
}

// Memory spares visitors the store. What it returns is shared, and must not be changed.
type Memory interface {
	Content(ctx context.Context, spaceID int64) (*Content, error)
	// Avatar is nil if there is none.
	Avatar(ctx context.Context, spaceID int64) (*Avatar, error)
}

// Content is a Profile with its links.
type Content struct {
	AvatarVersion string
	Links         []ChosenLink
}

type ChosenLink struct {
	Label, Title string
	DomainID     int64
	Route        link.Route
}

// Load reads a space's Content from the store.
func Load(ctx context.Context, from Source, spaceID int64) (Content, error) {
	stored, err := from.Profile(ctx, spaceID)
	if err != nil {
		return Content{}, err
	}
	content := Content{AvatarVersion: stored.AvatarVersion, Links: make([]ChosenLink, len(stored.Entries))}
	ids, places := make([]int64, len(stored.Entries)), map[int64]int{}
	for i, e := range stored.Entries {
		ids[i], places[e.LinkID] = e.LinkID, i
	}
	err = from.ClickedLinks(ctx, ids, func(l *link.Link) {
		i := places[l.ID]
		content.Links[i] = ChosenLink{Label: stored.Entries[i].Label, Title: l.Title, DomainID: l.DomainID, Route: l.Route(l.Code, false)}
	})
	return content, err
}

// View is a page as its space's members see it.
type View struct {
	// URL is empty for a handle that is never shown.
	URL           string
	Hidden        Reason
	AvatarVersion string
	Links         []LinkView
}

type LinkView struct {
	ID                                   int64
	Code, Domain, ShortURL, Label, Title string
	Hidden                               Reason
}

func (s *Service) Get(ctx context.Context, caller access.Caller, ref access.SpaceRef) (View, error) {
	id, err := s.Spaces.Enter(ctx, caller, ref, access.Viewer)
	if err != nil {
		return View{}, err
	}
	owner, err := s.Spaces.Get(ctx, caller, access.SpaceRef{ID: id})
	if err != nil {
		return View{}, err
	}
	content, err := Load(ctx, s.Store, id)
	if err != nil {
		return View{}, err
	}
	view, now := View{Hidden: s.whyNoPage(owner), AvatarVersion: content.AvatarVersion}, time.Now()
	if owner.HandleType == space.URL {
		view.URL = address(s.Links.Domains.Default(), owner)
	}
	for i := range content.Links {
		l := &content.Links[i]
		described := LinkView{ID: l.Route.LinkID, Code: l.Route.Code, Label: l.Label, Title: l.Title, Hidden: s.whyNoLink(&l.Route, now)}
		if home := s.Links.Domains.ByID(l.DomainID); home != nil {
			described.Domain, described.ShortURL = home.Host, home.ShortURL(l.Route.Code)
		}
		view.Links = append(view.Links, described)
	}
	return view, nil
}

func address(home *domain.Domain, owner *space.Space) string {
	return home.ShortURL("@" + owner.Handle)
}
