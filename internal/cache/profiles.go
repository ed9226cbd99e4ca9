package cache

import (
	"context"
	"errors"
	"slices"
	"unsafe"

	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/profile"
)

type ProfileSource interface {
	profile.Source
	CatchUp() change.CatchUp
}

// Profiles caches the links and the avatars of public pages, by their spaces.
type Profiles struct {
	contents *table[int64, profile.Content]
	avatars  *table[int64, profile.Avatar]
}

func NewProfiles(source ProfileSource, budget int64) *Profiles {
	load := func(ctx context.Context, spaceID int64) (profile.Content, bool, error) {
		content, err := profile.Load(ctx, source, spaceID)
		return content, err == nil, err
	}
	return &Profiles{
		contents: newTable(budget/2, weighContent, oneByOne(load), source.CatchUp()),
		avatars:  newTable(budget/2, func(_ int64, a profile.Avatar) int { return len(a.Image) }, oneByOne(source.Avatar), source.CatchUp()),
	}
}

func weighContent(_ int64, content profile.Content) (bytes int) {
	for i := range content.Links {
		l := &content.Links[i]
		bytes += int(unsafe.Sizeof(*l)) + len(l.Label) + len(l.Title) + len(l.Route.Code) + len(l.Route.URL) + len(l.Route.Source)
		if l.Route.Smart != nil {
			bytes += l.Route.Smart.Bytes
		}
	}
	return bytes
}

func (p *Profiles) Content(ctx context.Context, spaceID int64) (*profile.Content, error) {
	return p.contents.get(ctx, spaceID)
}

func (p *Profiles) Avatar(ctx context.Context, spaceID int64) (*profile.Avatar, error) {
	return p.avatars.get(ctx, spaceID)
}

func (p *Profiles) Changed(changes []change.Change) {
	var spaces, links []int64
	for i := range changes {
		switch c := &changes[i]; {
		case c.Kind == change.LinkCreated, c.Kind == change.SpaceCreated:
			// No page can hold either yet.
		case c.Kind.Subject() == "space":
			spaces = append(spaces, c.ID)
		case c.Kind.Subject() == "link":
			links = append(links, c.SpaceID)
		}
	}
	p.contents.drop(slices.Compact(append(links, spaces...))...)
	p.avatars.drop(spaces...)
}

func (p *Profiles) Lost(context.Context) error {
	p.contents.dropAll()
	p.avatars.dropAll()
	return nil
}

func (p *Profiles) Close() error { return errors.Join(p.contents.close(), p.avatars.close()) }
