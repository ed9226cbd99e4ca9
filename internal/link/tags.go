package link

import (
	"context"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/page"
	"github.com/jaunt/jaunt/internal/text"
)

// Tags lists those of a space's links that are not deleted, in the order of their bytes.
func (s *Service) Tags(ctx context.Context, caller access.Caller, space access.SpaceRef, prefix string, r page.Request) (page.Of[string], error) {
	spaceID, err := s.Guard.Enter(ctx, caller, space, access.Viewer)
	if err == nil {
		err = text.Line("prefix", prefix, maxTag)
	}
	if err != nil {
		return page.Of[string]{}, err
	}
	return page.Filtered(r,
		func(after string, limit int) ([]string, error) {
			return s.Store.Tags(ctx, spaceID, normalTag(prefix), after, limit)
		},
		func(tag *string) (string, bool) { return *tag, true })
}
