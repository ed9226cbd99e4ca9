package shlink

import (
	"cmp"
	"slices"
	"strings"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/destination"
	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/optional"
)

// defaultDomain is the word for it in filters.
const defaultDomain = "DEFAULT"

// otherThanDefault is empty for the default domain.
func (c *call) otherThanDefault(written string) string {
	directory := c.Links.Domains
	if host, _ := domain.NormalHost(written); written == defaultDomain || directory.ByHost(host) == directory.Default() {
		return ""
	}
	return written
}

// filterDomain gives no domain for an empty filter. A host that is not known selects nothing.
func (c *call) filterDomain(written string) (home *domain.Domain, known bool, err error) {
	if _, err := c.Links.Guard.Enter(c, c.caller, access.SpaceRef{}, access.Viewer); err != nil || written == "" {
		return nil, true, err
	}
	if home, err = c.Links.Domains.Named(c.otherThanDefault(written)); !fault.Settled(err) {
		return nil, false, err
	}
	return home, home != nil, nil
}

// provide adds a domain that is new, as Shlink does, if the key is an administrator's. Others must prove theirs.
func (c *call) provide(written string) error {
	_, err := c.Links.Domains.Named(written)
	if codeOf(err) == "unknown_domain" && c.caller.Admin {
		_, err = c.Domains.Adopt(c, c.caller, domain.Address{Host: written})
	}
	return err
}

type redirects struct {
	BaseURL         *string `json:"baseUrlRedirect"`
	Regular404      *string `json:"regular404Redirect"`
	InvalidShortURL *string `json:"invalidShortUrlRedirect"`
}

// redirectsOf shows Jaunt's one page for unknown paths as both of Shlink's.
func redirectsOf(p *domain.Profile) redirects {
	return redirects{orNull(p.Root.URL), orNull(p.NotFound.URL), orNull(p.NotFound.URL)}
}

func (c *call) listDomains() error {
	type entry struct {
		Domain    string    `json:"domain"`
		IsDefault bool      `json:"isDefault"`
		Redirects redirects `json:"redirects"`
	}
	type list struct {
		Data []entry `json:"data"`
		// No domain falls back on another's redirects, so these stay null.
		DefaultRedirects redirects `json:"defaultRedirects"`
	}
	usable, err := c.Domains.Usable(c, c.caller)
	var shown list
	for _, v := range usable {
		place := len(shown.Data)
		if v.Default {
			place = 0
		}
		shown.Data = slices.Insert(shown.Data, place, entry{v.Host, v.Default, redirectsOf(&v.Profile)})
	}
	return answer(c, map[string]list{"domains": shown}, err)
}

func (c *call) editRedirects() error {
	const rootField, regularField, invalidField = "baseUrlRedirect", "regular404Redirect", "invalidShortUrlRedirect"
	in, err := c.body()
	if err != nil {
		return err
	}
	at := domain.Address{Host: in.required("domain")}
	root, regular, invalid := in.redirect(rootField), in.redirect(regularField), in.redirect(invalidField)
	if regular != "" && invalid != "" && regular != invalid {
		in.reject(regularField, "must be the same as "+invalidField+", or null: Jaunt has one redirect for all unknown paths")
	}
	if err := in.err(); err != nil {
		return err
	}
	if err := c.provide(at.Host); err != nil {
		return err
	}
	view, err := c.Domains.Get(c, c.caller, at)
	if err == nil {
		view, err = c.Domains.Edit(c, c.caller, at, domain.Patch{
			Root:     pageFor(in.has(rootField), root, view.Profile.Root),
			NotFound: pageFor(in.has(regularField) || in.has(invalidField), cmp.Or(invalid, regular), view.Profile.NotFound),
		})
	}
	return answer(c, redirectsOf(&view.Profile), aboutDomain(at.Host, err))
}

func (in *input) redirect(name string) string {
	url := in.trimmed(name)
	if strings.Contains(url, "{DOMAIN}") || strings.Contains(url, "{ORIGINAL_PATH}") {
		in.reject(name, "has a placeholder, which Jaunt does not fill in")
	} else if _, err := destination.Clean(url); url != "" && err != nil {
		in.reject(name, "is wrong: "+err.Error())
	}
	return url
}

// pageFor keeps a page of text when a client sends back the null that it read for it.
func pageFor(given bool, url string, was domain.Page) optional.Value[domain.Page] {
	return optional.Value[domain.Page]{Given: given && url != was.URL, Value: domain.Page{URL: url}}
}

func aboutDomain(host string, err error) error {
	if codeOf(err) != "domain_not_found" {
		return err
	}
	return domainNotFound(host)
}
