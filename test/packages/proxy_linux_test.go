package packages

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/testkit"
	"github.com/jaunt/jaunt/internal/testkit/process"
)

// Linux gives the whole of 127.0.0.0/8 to loopback, so each party has an address of its own.
const (
	proxyAddress      = "127.0.0.1"
	cloudflareAddress = "127.0.0.2"
	oneVisitor        = "127.0.0.11"
	anotherVisitor    = "127.0.0.12"
	brandedDomain     = "brand.example"
)

// site is a Jaunt, and the means to call it through proxies.
type site struct {
	*process.Server
	// secure has the one certificate that clients trust.
	secure *httptest.Server
}

func (s site) transportFrom(t *testing.T, address string) *http.Transport {
	transport := s.secure.Client().Transport.(*http.Transport).Clone()
	transport.DialContext = (&net.Dialer{LocalAddr: &net.TCPAddr{IP: net.ParseIP(address)}}).DialContext
	t.Cleanup(transport.CloseIdleConnections)
	return transport
}

// send follows no redirect. The answer can be read until the test ends.
func (s site) send(t *testing.T, from, method, url string, header http.Header, body []byte) *http.Response {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	check(t, err)
	request.Header = header.Clone()
	request.Header.Set("User-Agent", "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0")
	request.Host = header.Get("Host")
	response, err := s.transportFrom(t, from).RoundTrip(request)
	check(t, err)
	return response
}

func (s site) visit(t *testing.T, from, via string, link process.Link, header http.Header) {
	t.Helper()
	response := s.send(t, from, http.MethodGet, via+"/"+link.Code, header, nil)
	defer response.Body.Close()
	if location := response.Header.Get("Location"); response.StatusCode != http.StatusFound || location != link.URL {
		t.Fatalf("%s gave %d to %.80q, want 302 to %.80q", via, response.StatusCode, location, link.URL)
	}
}

func (s site) create(t *testing.T, destination string) process.Link {
	t.Helper()
	link, err := s.Create("", process.Draft{URL: destination})
	check(t, err)
	return link
}

// startCloudflare stands in for Cloudflare: it appends the visitor to X-Forwarded-For, and sets CF-Connecting-IP.
func (s site) startCloudflare(t *testing.T, origin string) string {
	t.Helper()
	target, err := url.Parse(origin)
	check(t, err)
	edge := httptest.NewServer(&httputil.ReverseProxy{
		Transport: s.transportFrom(t, cloudflareAddress),
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(target)
			r.Out.Host = r.In.Host
			r.Out.Header["X-Forwarded-For"] = r.In.Header["X-Forwarded-For"]
			r.SetXForwarded()
			visitor, _, _ := net.SplitHostPort(r.In.RemoteAddr)
			r.Out.Header.Set("Cf-Connecting-Ip", visitor)
		},
	})
	t.Cleanup(edge.Close)
	return edge.URL
}

func TestProxyRecipes(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	builtBinary(t)
	// These two addresses stand for "loopback,cloudflare", which would cover the visitors too.
	server, err := process.Start(t.Context(), process.Options{
		Args: []string{"--trusted-proxies", proxyAddress + "," + cloudflareAddress, "--domains", brandedDomain},
	})
	check(t, err)
	t.Cleanup(server.Kill)
	s := site{Server: server, secure: httptest.NewTLSServer(http.NotFoundHandler())}
	t.Cleanup(s.secure.Close)
	jaunt := strings.TrimPrefix(server.URL, "http://")

	for name, start := range map[string]func(*testing.T) string{
		"nginx": func(t *testing.T) string { return startNginx(t, jaunt, s.secure) },
		"Caddy": func(t *testing.T) string { return startCaddyRecipe(t, jaunt) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			proxy := start(t)
			cloudflare := s.startCloudflare(t, proxy)
			t.Run("addresses", func(t *testing.T) { s.testAddresses(t, proxy, cloudflare) })
			t.Run("domain", func(t *testing.T) { s.testDomain(t, cloudflare) })
			t.Run("long destination", func(t *testing.T) { s.testLongDestination(t, cloudflare) })
			t.Run("upload", func(t *testing.T) { s.testUpload(t, cloudflare) })
			t.Run("live stream", func(t *testing.T) { s.testLiveStream(t, cloudflare) })
		})
	}
	t.Run("the balancer of Compose", func(t *testing.T) {
		t.Parallel()
		s.testAddresses(t, startComposeBalancer(t, jaunt))
	})
}

// Jaunt shows no address, but counts them. Each visitor also comes past the proxies, so any other address is a third.
func (s site) testAddresses(t *testing.T, proxies ...string) {
	forged := http.Header{
		"X-Forwarded-For": {"203.0.113.1, " + cloudflareAddress}, "Cf-Connecting-Ip": {"203.0.113.2"},
		"X-Real-Ip": {"203.0.113.3"}, "Forwarded": {"for=203.0.113.4"},
	}
	link, clicks := s.create(t, destination), int64(0)
	for _, visitor := range []string{oneVisitor, anotherVisitor} {
		for _, via := range append(proxies, s.URL) {
			s.visit(t, visitor, via, link, http.Header{})
			s.visit(t, visitor, via, link, forged)
			clicks += 2
		}
	}
	var stats process.Stats
	testkit.Until(t, "the clicks are stored", func() bool {
		var err error
		stats, err = s.Stats(link.Code)
		check(t, err)
		return stats.Clicks == clicks
	})
	if stats.Addresses != 2 {
		t.Errorf("Jaunt saw %d addresses, want those of the 2 visitors", stats.Addresses)
	}
}

func (s site) testDomain(t *testing.T, via string) {
	link, err := process.Call[process.Link](s.Client, process.Request{
		Method: http.MethodPost, Path: "/links", Body: map[string]string{"url": destination, "domain": brandedDomain},
	})
	check(t, err)
	s.visit(t, oneVisitor, via, link, http.Header{"Host": {brandedDomain}})
}

func (s site) testLongDestination(t *testing.T, via string) {
	const start = "https://example.com/"
	link := s.create(t, start+strings.Repeat("a", 16384-len(start)))
	s.visit(t, oneVisitor, via, link, http.Header{})
	// An escaped destination in a request's URL, as YOURLS's clients send it, can be this long. A redirect passes it on.
	query := "?url=" + strings.Repeat("%2F", 16384)
	link.Code, link.URL = link.Code+query, link.URL+query
	s.visit(t, oneVisitor, via, link, http.Header{})
}

func (s site) withKey() http.Header { return http.Header{"Authorization": {"Bearer " + s.Key}} }

// The file is larger than any other request may be.
func (s site) testUpload(t *testing.T, via string) {
	file := []byte("code,url,padding\n")
	for range 66 {
		file = fmt.Appendf(file, "%s,https://example.com/,%s\n", rand.Text(), strings.Repeat("x", 512<<10))
	}
	response := s.send(t, oneVisitor, http.MethodPost, via+"/api/v1/imports?dry_run=true", s.withKey(), file)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil || !bytes.Contains(answer, []byte(`"added":66`)) {
		t.Errorf("the import gave %d, %v: %.1000s", response.StatusCode, err, answer)
	}
}

// The stream never ends, so a proxy that gathers it shows nothing.
func (s site) testLiveStream(t *testing.T, via string) {
	link := s.create(t, destination)
	response := s.send(t, oneVisitor, http.MethodGet, via+"/api/v1/clicks/live?code="+link.Code, s.withKey(), nil)
	defer response.Body.Close()
	s.visit(t, anotherVisitor, via, link, http.Header{})
	lines := bufio.NewScanner(response.Body)
	for lines.Scan() {
		if lines.Text() == "event: click" {
			return
		}
	}
	t.Errorf("the stream gave %d, and ended without the click: %v", response.StatusCode, lines.Err())
}
