package signin_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/oauth2-proxy/mockoidc"

	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

// provider is an OpenID Connect server on loopback. Tamper may change each request to it.
type provider struct {
	*mockoidc.MockOIDC
	tamper atomic.Pointer[func(url.Values)]
}

func newProvider(t *testing.T) *provider {
	server, err := mockoidc.NewServer(nil)
	if err != nil {
		t.Fatal(err)
	}
	p := &provider{MockOIDC: server}
	_ = p.AddMiddleware(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if query := r.URL.Query(); r.URL.Path == mockoidc.AuthorizationEndpoint {
				equal(t, "the challenge's method", query.Get("code_challenge_method"), "S256")
				if tamper := p.tamper.Swap(nil); tamper != nil {
					(*tamper)(query)
					r.URL.RawQuery = query.Encode()
				}
			}
			next.ServeHTTP(w, r)
		})
	})
	if err := p.Start(listen(t), nil); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = p.Shutdown() })
	return p
}

func (p *provider) use(s *config.Settings) {
	s.OIDCIssuer, s.OIDCClientID, s.OIDCClientSecret, s.OIDCName = p.Issuer(), p.ClientID, p.ClientSecret, "Example ID"
}

func (p *provider) next(subject string) {
	p.QueueUser(&mockoidc.MockUser{Subject: subject, PreferredUsername: subject, Email: subject + "@example.com", EmailVerified: true})
}

func (p *provider) signIn(t *testing.T, g *apitest.Guest, subject string, fields ...string) apitest.Landing {
	t.Helper()
	p.next(subject)
	return g.Submit(t, "/-/oidc", fields...)
}

func tokenOf(t *testing.T, made invitation) string { return found(t, `token=(\w+)`, made.URL) }

func TestOpenIDConnect(t *testing.T) {
	t.Parallel()
	apitest.Run(t, func(t *testing.T, s *apitest.Server) {
		p := newProvider(t)
		s.Restart(p.use)
		g := s.Guest()
		g.Open(t, "/-/sign-in").Shows(t, 200, "Continue with Example ID")
		p.signIn(t, g, "ada", "next", "/-/security?x").Shows(t, 403, "No account here", `name="next" value="/-/security?x"`)
		isOut(t, g)

		p.signIn(t, g, "ada", "token", tokenOf(t, invite(t, s, `{"space": "main"}`))).Has(t, 200)
		g.Call(t, "GET /links?space=main", "").Has(t, 200)
		s.Call(t, "GET /identities?subject=ada&provider="+url.QueryEscape(p.Issuer()), "").Has(t, 200)
		again := s.Guest()
		equal(t, "the page after", p.signIn(t, again, "ada", "next", "/-/security?x").URL.RequestURI(), "/-/security?x")
		isIn(t, again, "ada")

		t.Run("an answer to another request is refused", func(t *testing.T) {
			for parameter, status := range map[string]int{"state": 403, "nonce": 403, "code_challenge": 503} {
				p.tamper.Store(new(func(query url.Values) { query.Set(parameter, strings.Repeat("a", 43)) }))
				g := s.Guest()
				p.signIn(t, g, "ada").Has(t, status)
				isOut(t, g)
			}
			s.Guest().Open(t, "/-/oidc/callback?code=a&state=").Shows(t, 403, "did not start in this browser")
		})
		t.Run("a visitor needs an invitation", func(t *testing.T) {
			made := s.Call(t, "PUT /identities", apitest.JSON(`{"provider": %s, "subject": "visitor"}`, p.Issuer()))
			g := s.Guest()
			p.signIn(t, g, "visitor").Shows(t, 403, "cannot sign in")
			p.signIn(t, g, "visitor", "token", tokenOf(t, invite(t, s, `{"space": "main"}`))).Has(t, 200)
			isIn(t, g, fmt.Sprint(apitest.Decode[apitest.Identity](t, made, 201).AccountID))
		})
		t.Run("an account connects a login", func(t *testing.T) {
			admin := s.SignedIn(t, 10000)
			for subject, status := range map[string]int{"ada": 409, "boss": 200} {
				p.next(subject)
				admin.Submit(t, security, "change", "provider", "current", password).Has(t, status)
			}
			g := s.Guest()
			p.signIn(t, g, "boss").Has(t, 200)
			isIn(t, g, "admin")
		})
		t.Run("the provider may admit everyone, but a name takes over nothing", func(t *testing.T) {
			s.Restart(func(s *config.Settings) { s.OIDCAdmits = true })
			g := s.Guest()
			p.signIn(t, g, "admin").Has(t, 200)
			isIn(t, g, "admin-")
			g.Call(t, "GET /status", "").Has(t, 403)
		})
	})
}
