package cache

import (
	"context"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"

	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/space"
)

func secondRouteKey(domainID int64, text string) string { return "l" + routeKey(domainID, text) }
func secondSpaceKey(id int64) string                    { return "s" + strconv.FormatInt(id, 10) }

type secondRoutes struct {
	RouteSource
	second *Second
}

// Routes puts the second cache before a source.
func (s *Second) Routes(source RouteSource) RouteSource { return secondRoutes{source, s} }

func (r secondRoutes) RoutesAsHeard(ctx context.Context, domainID int64, folded string) ([]link.Route, error) {
	s, key := r.second, secondRouteKey(domainID, folded)
	if value := s.get(key)[0]; value != nil {
		if routes, err := link.DecodeRoutes(value); err == nil {
			s.links.hits.Add(1)
			return routes, nil
		}
	}
	s.links.misses.Add(1)
	f := s.beginFill(key)
	routes, err := r.RouteSource.RoutesAsHeard(ctx, domainID, folded)
	// A deleted link's code may be taken again, and the new link must work at once.
	if f != nil && err == nil && len(routes) > 0 && !slices.ContainsFunc(routes, func(r link.Route) bool { return r.Deleted }) {
		if value, err := link.EncodeRoutes(routes); err == nil {
			s.fills.add(f, value)
		}
	}
	return routes, err
}

type secondSpaces struct {
	SpaceSource
	second *Second
}

// Spaces puts the second cache before a source's spaces by ID.
func (s *Second) Spaces(source SpaceSource) SpaceSource { return secondSpaces{source, s} }

// encodedSpace holds the attributes as bytes, since an encoder would rewrite their escapes.
type encodedSpace struct {
	Space      space.Space
	Attributes []byte
}

func (c secondSpaces) Spaces(ctx context.Context, ids []int64, found func(*space.Space)) error {
	s, keys := c.second, make([]string, len(ids))
	for i, id := range ids {
		keys[i] = secondSpaceKey(id)
	}
	var missing []int64
	begun := map[int64]*fill{}
	for i, value := range s.get(keys...) {
		var e encodedSpace
		if value != nil && json.Unmarshal(value, &e) == nil {
			e.Space.Attributes = e.Attributes
			found(&e.Space)
		} else {
			missing, begun[ids[i]] = append(missing, ids[i]), s.beginFill(keys[i])
		}
	}
	s.spaces.hits.Add(int64(len(ids) - len(missing)))
	s.spaces.misses.Add(int64(len(missing)))
	if len(missing) == 0 {
		s.sparedSpaceReads.Add(1)
		return nil
	}
	return c.SpaceSource.Spaces(ctx, missing, func(stored *space.Space) {
		if f := begun[stored.ID]; f != nil {
			e := encodedSpace{Space: *stored, Attributes: stored.Attributes}
			e.Space.Attributes = nil
			if value, err := json.Marshal(&e, json.OmitZeroStructFields(true)); err == nil {
				s.fills.add(f, value)
			}
		}
		found(stored)
	})
}
