package link

import (
	"context"
	"fmt"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/jaunt/jaunt/internal/code"
	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/text"
)

const maxShortURL = 4096

// IDAt returns the ID of the link that a visitor to a short URL would reach, even a deleted one, without asking who
// wants it. The scheme may be left out, and on the default domain all but the code.
func (s *Service) IDAt(ctx context.Context, typed string) (int64, error) {
	typed = strings.TrimSpace(typed)
	if err := text.Line("url", typed, maxShortURL); err != nil {
		return 0, err
	}
	home, path := s.locateTyped(typed)
	if home == nil {
		return 0, fault.Field("url", fmt.Sprintf("%q is not a short link of this server, which look like %s",
			text.Excerpt(typed), s.Domains.Default().ShortURL("abc")))
	}
	path = norm.NFC.String(path)
	readings := []string{path, string(code.TrimTrailing([]byte(path)))}
	whole := len(readings)
	for prefix := range Prefixes(path) {
		readings = append(readings, prefix)
	}
	for i, reading := range readings {
		alike, err := s.Store.Routes(ctx, home.ID, code.Fold(reading))
		if err != nil {
			return 0, err
		}
		route := Exact(alike, []byte(reading))
		if route == nil {
			route = OnlyCustom(alike)
		}
		if route != nil && (i < whole || route.ForwardPath) {
			return route.LinkID, nil
		}
	}
	return 0, fault.New(fault.NotFound, "link_not_found", fmt.Sprintf("there is no link %q", text.Excerpt(typed))).On("url")
}

func (s *Service) locateTyped(typed string) (*domain.Domain, string) {
	if home, path := s.locate(typed); home != nil || strings.Contains(typed, "://") {
		return home, path
	}
	if home, path := s.locate("https://" + typed); home != nil {
		return home, path
	}
	return s.locate(s.Domains.Default().ShortURL(typed))
}
