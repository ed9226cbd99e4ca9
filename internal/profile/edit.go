package profile

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/space"
	"github.com/jaunt/jaunt/internal/stamp"
	"github.com/jaunt/jaunt/internal/text"
)

const (
	MaxLinks = 50
	maxLabel = 100
)

// Choice names a link by its ID or by its address. Only an ID finds a deleted link, which may be restored.
type Choice struct {
	ID int64
	link.Address
	Label string
}

// SetLinks replaces the page's links.
func (s *Service) SetLinks(ctx context.Context, caller access.Caller, ref access.SpaceRef, choices []Choice) (View, error) {
	id, err := s.Spaces.Enter(ctx, caller, ref, access.Editor)
	if err != nil {
		return View{}, err
	}
	entries, err := s.entriesOf(ctx, caller, id, choices)
	if err != nil {
		return View{}, err
	}
	err = s.edit(ctx, caller, id, func(_ Tx, _ *space.Space, p *Profile) []string {
		if slices.Equal(p.Entries, entries) {
			return nil
		}
		p.Entries = entries
		return []string{"page_links"}
	})
	if err != nil {
		return View{}, err
	}
	return s.Get(ctx, caller, access.SpaceRef{ID: id})
}

func (s *Service) entriesOf(ctx context.Context, caller access.Caller, spaceID int64, choices []Choice) (entries []Entry, err error) {
	if len(choices) > MaxLinks {
		return nil, fault.Field("links", fmt.Sprintf("links has %d items; a page holds at most %d", len(choices), MaxLinks))
	}
	for i, choice := range choices {
		field := fmt.Sprint("links.", i)
		if err := text.Line(field+".label", choice.Label, maxLabel); err != nil {
			return nil, err
		}
		l, err := s.find(ctx, caller, field, choice)
		switch {
		case err != nil:
			return nil, err
		case l.SpaceID != spaceID:
			named := fmt.Sprintf("%q", text.Excerpt(choice.Code))
			if choice.ID != 0 {
				named = fmt.Sprint("with the ID ", choice.ID)
			}
			return nil, fault.New(fault.Invalid, "unknown_link", "the space has no link "+named).On(field)
		case slices.ContainsFunc(entries, func(e Entry) bool { return e.LinkID == l.ID }):
			return nil, fault.Field(field, fmt.Sprintf("the link %q is listed twice", l.Code))
		}
		entries = append(entries, Entry{LinkID: l.ID, Label: strings.TrimSpace(choice.Label)})
	}
	return entries, nil
}

// find gives the zero Link if there is none, so that another space's link cannot be told from that.
func (s *Service) find(ctx context.Context, caller access.Caller, field string, choice Choice) (l link.Link, err error) {
	if (choice.ID == 0) == (choice.Code == "") || choice.ID != 0 && choice.Domain != "" {
		return l, fault.Field(field, field+" needs either an id, or a code and perhaps its domain")
	}
	if choice.ID != 0 {
		err = s.Store.ClickedLinks(ctx, []int64{choice.ID}, func(found *link.Link) { l = *found })
		return l, err
	}
	if l, err = s.Links.Find(ctx, caller, choice.Address, access.Viewer); fault.Is(err, fault.NotFound) {
		return link.Link{}, nil
	}
	return l, err
}

// edit records the fields that apply names as an edit of the space. It locks the space, so that nothing is stored
// after its erasure.
func (s *Service) edit(ctx context.Context, caller access.Caller, spaceID int64, apply func(Tx, *space.Space, *Profile) []string) error {
	return s.Store.WriteProfile(ctx, func(tx Tx) error {
		owner, found := tx.Space(spaceID)
		if !found || !owner.ReclaimedAt.IsZero() {
			return fault.New(fault.NotFound, "space_not_found", "there is no such space").On("space")
		}
		p := tx.Profile(spaceID)
		fields := apply(tx, &owner, &p)
		if len(fields) == 0 {
			return nil
		}
		owner.UpdatedAt = stamp.Now()
		tx.PutSpace(owner)
		tx.PutProfile(p)
		tx.Record(change.Change{Kind: change.SpaceEdited, ID: spaceID, SpaceID: spaceID, Actor: caller.AccountID, Fields: fields})
		return nil
	})
}
