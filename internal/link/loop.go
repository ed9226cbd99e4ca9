package link

import (
	"slices"
	"strings"

	"github.com/jaunt/jaunt/internal/code"
	"github.com/jaunt/jaunt/internal/destination"
	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/fault"
)

// maxFollowed bounds the search for a loop. Browsers give up after about twenty redirects.
const maxFollowed = 200

// checkNoLoop refuses a destination that leads back to l, at once or through other links of this server.
func (s *Service) checkNoLoop(tx Tx, l *Link) error {
	seen := map[string]bool{}
	for _, t := range l.targets() {
		for pending := []string{t.url}; len(pending) > 0 && len(seen) < maxFollowed; pending = pending[1:] {
			home, path := s.locate(pending[0])
			if home == nil || seen[pending[0]] {
				continue
			}
			seen[pending[0]] = true
			next, back := follow(tx, l, home, path)
			if back {
				return moveTo(t.field, fault.New(fault.Invalid, "url_loop", "the URL leads back to this link itself").On("url"))
			}
			pending = append(pending, next...)
		}
	}
	return nil
}

func (s *Service) leadsAway(l *Link) bool {
	return !slices.ContainsFunc(l.targets(), func(t target) bool {
		home, _ := s.locate(t.url)
		return home != nil
	})
}

// follow returns the destinations of the link that a visitor to the path would get, or reports that it is l.
func follow(tx Tx, l *Link, home *domain.Domain, path string) (next []string, back bool) {
	trimmed := string(code.TrimTrailing([]byte(path)))
	claim, found := tx.Claim(home.ID, path)
	if !found && (home.ID != l.DomainID || l.Code != path) {
		claim, found = tx.Claim(home.ID, trimmed)
	}
	resembles := func(own string) bool {
		if found {
			return own == claim.Code
		}
		return code.Fold(own) == code.Fold(path) || code.Fold(own) == code.Fold(trimmed) ||
			l.Behaviour().ForwardPath && strings.HasPrefix(code.Fold(path), code.Fold(own)+"/")
	}
	if home.ID == l.DomainID && slices.ContainsFunc(l.codes(), resembles) {
		return nil, true
	}
	if !found {
		alike := customClaims(tx, home.ID, path)
		if len(alike) == 0 && trimmed != path {
			alike = customClaims(tx, home.ID, trimmed)
		}
		if len(alike) != 1 {
			return nil, false
		}
		claim = alike[0]
	}
	if holder, _ := tx.Link(claim.LinkID); holder.DeletedAt.IsZero() {
		for _, t := range holder.targets() {
			next = append(next, t.url)
		}
	}
	return next, false
}

func customClaims(tx Tx, domainID int64, code string) []Claim {
	return slices.DeleteFunc(tx.SimilarClaims(domainID, code), func(c Claim) bool { return !c.Custom })
}

// locate returns the domain and code that a URL asks this server for, or nil if it leads elsewhere.
func (s *Service) locate(url string) (*domain.Domain, string) {
	host, port, ok := destination.Site(url)
	if !ok {
		return nil, ""
	}
	home := s.Domains.ByHost(domain.JoinHost(host, port))
	if home == nil {
		return nil, ""
	}
	_, _, rawPath, _ := destination.Locate(url)
	decoded, ok := code.AppendDecoded(nil, []byte(rawPath))
	path, below := strings.CutPrefix(string(decoded), "/"+home.Prefix)
	if !ok || !below || path == "" || len(path) > code.MaxBytes || strings.ContainsRune(path, 0) {
		return nil, ""
	}
	return home, path
}
