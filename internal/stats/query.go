package stats

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/text"
)

// maxFilter is in characters, and more than any dimension of a click holds.
const maxFilter = 4096

// Query selects clicks. Without a code it covers the whole space, or its links on a domain.
type Query struct {
	Space access.SpaceRef
	Link  link.Address
	// LinkID is 0, or takes the place of a code. It finds a deleted link too.
	LinkID          int64
	Tag, ExternalID string
	// From and To are RFC 3339 times, or dates in Zone. A time in To is left out, but a date is included.
	From, To, Zone string
	Dimensions     map[click.Dimension]string
	// Unknown names, between commas, the dimensions that a click must have no value for.
	Unknown string
}

// filter checks the query, and that the caller may see what it selects.
func (s *Service) filter(ctx context.Context, caller access.Caller, q *Query) (f click.Filter, zone *time.Location, err error) {
	if f.Dimensions, err = q.dimensions(); err != nil {
		return f, nil, err
	}
	if err = s.chooseLinks(ctx, caller, q, &f); err != nil {
		return f, nil, err
	}
	if zone, err = q.zone(); err != nil {
		return f, nil, err
	}
	f.From, f.To, err = q.period(zone)
	return f, zone, err
}

func (q *Query) dimensions() (map[click.Dimension]string, error) {
	for dimension, value := range q.Dimensions {
		if err := text.Line(string(dimension), value, maxFilter); err != nil {
			return nil, err
		}
	}
	if q.Unknown == "" {
		return q.Dimensions, nil
	}
	all := map[click.Dimension]string{}
	maps.Copy(all, q.Dimensions)
	for name := range strings.SplitSeq(q.Unknown, ",") {
		dimension := click.Dimension(strings.TrimSpace(name))
		if !slices.Contains(click.Dimensions, dimension) {
			return nil, fault.Field("unknown", fmt.Sprintf("unknown takes %s, not %q", dimensionNames(), text.Excerpt(name)))
		}
		if all[dimension] != "" {
			return nil, fault.Field("unknown", fmt.Sprintf("%s cannot both be unknown and have a value", dimension))
		}
		all[dimension] = ""
	}
	return all, nil
}

func dimensionNames() string { return strings.Join(click.TextColumns[:len(click.Dimensions)], ", ") }

func (s *Service) chooseLinks(ctx context.Context, caller access.Caller, q *Query, filter *click.Filter) (err error) {
	if q.Link.Code == "" || q.Space != (access.SpaceRef{}) {
		if filter.SpaceID, err = s.Guard.Enter(ctx, caller, q.Space, access.Viewer); err != nil {
			return err
		}
	}
	if q.LinkID != 0 {
		if q.Link != (link.Address{}) {
			return fault.Field("link_id", "link_id takes the place of code and domain, so give only it")
		}
		if _, err := s.linkOf(ctx, filter.SpaceID, q.LinkID); err != nil {
			return err
		}
		filter.LinkIDs = []int64{q.LinkID}
	} else if q.Link.Code != "" {
		l, err := s.Links.Find(ctx, caller, q.Link, access.Viewer)
		if err != nil {
			return err
		}
		if filter.SpaceID != 0 && filter.SpaceID != l.SpaceID {
			return fault.New(fault.NotFound, "link_not_found", fmt.Sprintf("that space has no link %q", l.Code))
		}
		filter.SpaceID, filter.LinkIDs = l.SpaceID, []int64{l.ID}
	} else if q.Link.Domain != "" {
		home, err := s.Domains.Named(q.Link.Domain)
		if err != nil {
			return err
		}
		filter.DomainID = home.ID
	}
	return s.keepLabelled(ctx, caller, q, filter)
}

// linkOf returns a link of the space, deleted or not.
func (s *Service) linkOf(ctx context.Context, spaceID, linkID int64) (found link.Link, err error) {
	err = s.Store.ClickedLinks(ctx, []int64{linkID}, func(l *link.Link) { found = *l })
	if err == nil && found.SpaceID != spaceID {
		return link.Link{}, noLinkWithID(linkID)
	}
	return found, err
}

func noLinkWithID(id int64) error {
	return fault.New(fault.NotFound, "link_not_found", fmt.Sprintf("the space has no link with the ID %d", id))
}

// keepLabelled narrows a filter of all links, or of one, to those with the query's tag and external ID.
func (s *Service) keepLabelled(ctx context.Context, caller access.Caller, q *Query, filter *click.Filter) error {
	if q.Tag == "" && q.ExternalID == "" {
		return nil
	}
	labelled, err := s.Links.Labelled(ctx, caller, filter.SpaceID, q.Tag, q.ExternalID)
	if filter.LinkIDs == nil {
		filter.LinkIDs = append([]int64{}, labelled...)
	} else if !slices.Contains(labelled, filter.LinkIDs[0]) {
		filter.LinkIDs = []int64{}
	}
	return err
}
