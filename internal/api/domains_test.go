package api_test

import (
	"testing"

	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

func TestOneCodeOnSeveralDomains(t *testing.T) {
	t.Parallel()
	apitest.Run(t, func(t *testing.T, s *apitest.Server) {
		const body = `{"url": %s, "code": "x", "domain": %s}`
		equal(t, "short_url", s.Create(t, body, site+"home", "").ShortURL, "https://sho.example/x")
		equal(t, "short_url", s.Create(t, body, site+"two", "TWO.example.").ShortURL, "https://two.example/x")
		equal(t, "domain", s.Create(t, body, site+"idn", "Bücher.example:443").Domain, "xn--bcher-kva.example")
		s.Call(t, "POST /links", apitest.JSON(body, site, "SHO.example")).Refuses(t, 409, "code_taken")
		s.Call(t, "POST /links", apitest.JSON(body, site, "three.example")).Refuses(t, 422, "unknown_domain", "three.example")

		for host, page := range map[string]string{
			"sho.example": "home", "unregistered.example": "home", "[::1]:8080": "home", "two.example:8443": "home",
			"two.example": "two", "Two.EXAMPLE": "two", "two.example.": "two", "two.example:443": "two", "two.example.:80": "two",
			"xn--bcher-kva.example": "idn", "XN--BCHER-KVA.example": "idn",
		} {
			s.Visit(t, "/x", "Host: "+host).LeadsTo(t, site+page)
		}
		equal(t, "clicks at home", s.Stats(t, "code=x").Clicks, 4)
		equal(t, "clicks on two.example", s.Stats(t, "code=x&domain=two.example").Clicks, 5)
		equal(t, "links on two.example", s.List(t, "domain=two.example"), []apitest.Link{s.Get(t, "x?domain=two.example")})

		s.Call(t, "POST /links", coded("only-home")).Has(t, 201)
		s.Visit(t, "/only-home", "Host: two.example").Has(t, 404)
		s.Edit(t, "x?domain=b%C3%BCcher.example", `{"url": %s}`, other)
		s.Delete(t, "x?domain=two.example")

		// A domain outlives its setting, since its links may be printed.
		s.Restart(withDomains())
		s.Visit(t, "/x", "Host: two.example").Has(t, 410)
		s.Visit(t, "/x", "Host: xn--bcher-kva.example").LeadsTo(t, other)
		s.Visit(t, "/x").LeadsTo(t, site+"home")
	}, withBaseURL("https://sho.example"), withDomains("two.example", "xn--bcher-kva.example"))
}

func TestBaseURL(t *testing.T) {
	t.Parallel()
	apitest.Run(t, func(t *testing.T, s *apitest.Server) {
		equal(t, "short_url", s.Create(t, `{"url": %s, "code": "x"}`, site).ShortURL, "https://sho.example/go/x")
		// One proxy passes the base path on, and another strips it.
		for _, base := range []string{"/go", ""} {
			s.Visit(t, base+"/x").LeadsTo(t, site)
			s.Visit(t, base+"/X/?a=1").LeadsTo(t, site+"?a=1")
			s.Visit(t, base+"/y").Has(t, 404)
			s.Visit(t, base+"/").LeadsTo(t, "https://sho.example/go/-/")
			for _, own := range []string{"/-/healthy", "/-/ready", "/-/docs", "/api/v1/openapi.json", "/api/v1/links/x"} {
				s.Visit(t, base+own, "Authorization: Bearer "+s.Key).Has(t, 200)
			}
		}
		s.Visit(t, "/gox").Has(t, 404)
		s.Call(t, "POST /links", coded("go/y")).Refuses(t, 422, "invalid_code", "base path")
		s.Call(t, "POST /links", `{"url": "https://sho.example/go/self", "code": "self"}`).Refuses(t, 422, "url_loop")
		s.Create(t, `{"url": "https://sho.example/page", "code": "page"}`)
		s.Visit(t, "/go/page").LeadsTo(t, "https://sho.example/page")

		const onTwo = `{"url": %s, "code": %s, "domain": "two.example"}`
		equal(t, "short_url", s.Create(t, onTwo, other, "go/x").ShortURL, "https://two.example/go/x")
		s.Visit(t, "/go/x", "Host: two.example").LeadsTo(t, other)
		s.Call(t, "POST /links", apitest.JSON(onTwo, other, "go/robots.txt")).Refuses(t, 422, "reserved_code")

		s.Restart(withBaseURL("http://new.example:8000"))
		moved := s.Get(t, "x")
		equal(t, "domain and short_url", moved.Domain+" "+moved.ShortURL, "new.example:8000 http://new.example:8000/x")
		s.Visit(t, "/x", "Host: new.example:8000").LeadsTo(t, site)
		s.Visit(t, "/x", "Host: sho.example").LeadsTo(t, site)

		// Listing the former host must not cut it off from the links that were printed with it.
		s.Restart(withDomains("sho.example"))
		s.Visit(t, "/x", "Host: sho.example").LeadsTo(t, site)
		s.Call(t, "POST /links", `{"url": "https://sho.example/again", "code": "again"}`).Refuses(t, 422, "url_loop")
		s.Restart(withBaseURL("https://sho.example"))
		equal(t, "short_url after moving back", s.Get(t, "x?domain=new.example:8000").ShortURL, "https://sho.example/x")
	}, withBaseURL("https://sho.example/go"), withDomains("two.example"))
}
