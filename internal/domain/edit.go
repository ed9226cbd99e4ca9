package domain

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/code"
	"github.com/jaunt/jaunt/internal/destination"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/text"
)

// Limits of a page, in characters. Every node holds every domain's pages in memory.
const (
	maxTitle = 200
	maxText  = 1000
	maxURL   = destination.WarnBytes
)

// Patch changes what is given. A zero clears.
type Patch struct {
	Root, NotFound, Expired optional.Value[Page]
	Apple, Android          optional.Value[string]
}

func (s *Service) Edit(ctx context.Context, caller access.Caller, at Address, patch Patch) (View, error) {
	c, err := s.find(ctx, caller, at, access.Owner)
	if err != nil {
		return View{}, err
	}
	home := s.Domains.ByHost(c.Host)
	if home == nil || c.SpaceID != 0 && c.Proof == "" {
		return View{}, fault.New(fault.Conflict, "domain_pending", c.Host+" must be proved or approved first")
	}
	if err := cmp.Or(
		s.cleanPage(rootField, &patch.Root.Value, home), s.cleanPage("not_found", &patch.NotFound.Value, home),
		s.cleanPage("expired", &patch.Expired.Value, home), appleFile.check(patch.Apple.Value), androidFile.check(patch.Android.Value),
	); err != nil {
		return View{}, err
	}
	was := home.profile.Load()
	if err := cmp.Or(
		s.screen(rootField, patch.Root.Value, was.Root), s.screen("not_found", patch.NotFound.Value, was.NotFound),
		s.screen("expired", patch.Expired.Value, was.Expired),
	); err != nil {
		return View{}, err
	}
	err = s.Store.WriteDomains(ctx, func(tx Tx) error {
		p, err := s.held(tx, c.Place)
		if err != nil {
			return err
		}
		edit := change.Change{Kind: change.DomainEdited, SpaceID: c.SpaceID, Actor: caller.AccountID, Fields: patch.applyTo(tx, &p)}
		if len(edit.Fields) == 0 {
			return nil
		}
		return p.save(tx, c.Host, edit)
	})
	return s.view(c), err
}

const rootField = "root"

func (patch *Patch) applyTo(tx Tx, p *Profile) (changed []string) {
	setPage := func(field string, page *Page, given optional.Value[Page]) {
		if given.Given && given.Value != *page {
			*page, changed = given.Value, append(changed, field)
		}
	}
	setFile := func(kind fileKind, given optional.Value[string]) {
		if given.Given {
			kind.put(tx, p, given.Value)
			changed = append(changed, kind.field)
		}
	}
	setPage(rootField, &p.Root, patch.Root)
	setPage("not_found", &p.NotFound, patch.NotFound)
	setPage("expired", &p.Expired, patch.Expired)
	setFile(appleFile, patch.Apple)
	setFile(androidFile, patch.Android)
	return changed
}

// screen lets a client send back what it read.
func (s *Service) screen(field string, page, was Page) error {
	if page.URL == "" || page.URL == was.URL {
		return nil
	}
	return s.Blocklist.Refusal(field, page.URL)
}

func (s *Service) cleanPage(field string, page *Page, home *Domain) (err error) {
	switch {
	case page.URL != "" && page.Title+page.Text != "":
		return fault.Field(field, field+" takes a url, or a title and a text, but not both")
	case page.URL != "":
		page.URL, err = s.cleanURL(field, page.URL, home)
	case page.Title+page.Text != "" && strings.TrimSpace(page.Title) == "":
		return fault.Field(field, field+" needs a title")
	default:
		err = cmp.Or(text.Line("the title", page.Title, maxTitle), text.Line("the text", page.Text, maxText))
	}
	if err != nil {
		return fault.Field(field, field+": "+err.Error())
	}
	return nil
}

func (s *Service) cleanURL(field, raw string, home *Domain) (string, error) {
	cleaned, err := destination.Clean(raw)
	switch {
	case err != nil:
	case len(cleaned.URL) > maxURL:
		err = fmt.Errorf("the URL is longer than the limit of %d bytes after escaping", maxURL)
	case len(s.Schemes) > 0 && !slices.Contains(s.Schemes, cleaned.Scheme):
		err = fmt.Errorf("this server allows the schemes %s, but not %q", strings.Join(s.Schemes, ", "), text.Excerpt(cleaned.Scheme))
	case s.leadsBack(field, cleaned.URL, home):
		err = fmt.Errorf("the URL is on %s itself, so visitors could go round in a loop", home.Host)
	}
	return cleaned.URL, err
}

// leadsBack lets the root lead to a link of its own domain. Any link may come to be missing or expired, so the other
// two pages cannot.
func (s *Service) leadsBack(field, url string, home *Domain) bool {
	host, port, rawPath, ok := destination.Locate(url)
	if !ok || s.Domains.ByHost(JoinHost(host, port)) != home {
		return false
	}
	decoded, _ := code.AppendDecoded(nil, []byte(rawPath))
	rest, below := strings.CutPrefix(strings.TrimPrefix(string(decoded), "/")+"/", home.Prefix)
	return below && (field != rootField || strings.Trim(rest, "/") == "")
}
