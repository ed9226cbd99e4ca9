package certificate_test

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"path"
	"path/filepath"
	"runtime/pprof"
	"strings"
	"testing"
	"time"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/testkit"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

const site = "https://example.com/"

// visit asks the server's HTTPS port for a URL, and returns the Location and the certificate.
func visit(t *testing.T, s *apitest.Server, roots *x509.CertPool, url string) (string, *x509.Certificate, error) {
	transport := &http.Transport{
		TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true, DisableKeepAlives: true,
		DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, s.HTTPSAddress)
		},
	}
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	check(t, err)
	response, err := transport.RoundTrip(request)
	if err != nil {
		return "", nil, err
	}
	defer response.Body.Close()
	return response.Header.Get("Location"), response.TLS.PeerCertificates[0], nil
}

// follow returns the serial number of the certificate under which a short link leads to site.
func follow(t *testing.T, s *apitest.Server, roots *x509.CertPool, url string) string {
	t.Helper()
	location, leaf, err := visit(t, s, roots, url)
	check(t, err)
	same(t, url, location, site)
	return leaf.SerialNumber.String()
}

func refuses(t *testing.T, s *apitest.Server, host string) bool {
	_, _, err := visit(t, s, x509.NewCertPool(), "https://"+host+"/")
	return strings.Contains(fmt.Sprint(err), "remote error: tls")
}

func stateOf(t *testing.T, s *apitest.Server, host string) client.Certificate {
	return *apitest.Read[client.Domain](t, s, "/domains/"+host).Certificate
}

func awaitState(t *testing.T, s *apitest.Server, host, status string) client.Certificate {
	t.Helper()
	testkit.Until(t, "the certificate of "+host+" to be "+status, func() bool { return stateOf(t, s, host).Status == status })
	return stateOf(t, s, host)
}

func (p *pebble) reach(s *apitest.Server) {
	p.port443.leadTo(s.HTTPSAddress)
	p.port80.leadTo(strings.TrimPrefix(s.URL, "http://"))
}

func prove(t *testing.T, s *apitest.Server, p *pebble, host string) {
	record := apitest.Made[client.Domain](t, s, "/domains", `{"host": %q}`, host).Record
	p.dns.Publish(record.Name, record.Value)
	s.Call(t, "PUT /domains/"+host+"/proof", `{"method": "dns"}`).Has(t, 200)
}

func linkOn(t *testing.T, s *apitest.Server, host string) string {
	return s.Create(t, `{"url": %s, "domain": %s}`, site, host).ShortURL
}

func maintaining(t *testing.T) bool {
	var stacks strings.Builder
	check(t, pprof.Lookup("goroutine").WriteTo(&stacks, 1))
	return strings.Contains(stacks.String(), "certmagic.(*Cache)")
}

// This test runs alone, since it looks at the goroutines. The others each order a name of their own, as certmagic keeps
// running challenges by name for the whole process.
func TestPebbleIssuesCertificates(t *testing.T) {
	p := startPebble(t, 0)
	s := apitest.Start(t, "", func(s *config.Settings) { s.BaseURL = "http://sho.example" })
	same(t, "certmagic runs without HTTPS", maintaining(t), false)
	s.Call(t, "POST /domains", `{"host": "pending.example"}`).Has(t, 201)

	s.Restart(p.settings)
	same(t, "certmagic runs with HTTPS", maintaining(t), true)
	p.port443.leadTo(s.HTTPSAddress)
	p.port80.leadTo("")
	same(t, "by TLS-ALPN-01, it lasts beyond a day", time.Until(*awaitState(t, s, "sho.example", "valid").ExpiresAt) > 24*time.Hour, true)

	p.port443.leadTo("")
	p.port80.leadTo(strings.TrimPrefix(s.URL, "http://"))
	prove(t, s, p, "go.example")
	prove(t, s, p, "empty.example")
	awaitState(t, s, "go.example", "valid")
	printed := linkOn(t, s, "go.example")
	same(t, "the scheme of "+printed, strings.HasPrefix(printed, "https://go.example/"), true)
	serial := follow(t, s, p.roots, printed)
	home := strings.Replace(linkOn(t, s, ""), "http:", "https:", 1)
	follow(t, s, p.roots, home)

	awaitState(t, s, "empty.example", "valid")
	p.port80.leadTo("")
	prove(t, s, p, "elsewhere.example")
	if cause := awaitState(t, s, "elsewhere.example", "failed").Error; !strings.Contains(cause, "127.0.0.1") {
		t.Errorf("the cause %q does not give the authority's words", cause)
	}
	same(t, "a name with a certificate is refused", refuses(t, s, "empty.example"), false)
	for _, host := range []string{"go.example", "elsewhere.example", "empty.example"} {
		s.Call(t, "DELETE /domains/"+host, "").Has(t, 204)
	}
	testkit.Until(t, "a removed domain without links to be refused", func() bool { return refuses(t, s, "empty.example") })

	orders := p.orders.Load()
	s.Restart()
	same(t, "a removed domain's certificate after a restart", follow(t, s, p.roots, printed), serial)
	follow(t, s, p.roots, home)
	for _, host := range []string{"unregistered.example", "pending.example", "sub.go.example", "empty.example"} {
		same(t, host+" is refused", refuses(t, s, host), true)
	}
	s.Visit(t, "/.well-known/acme-challenge/token", "Host: go.example").Has(t, 404)
	s.Stop()
	same(t, "orders since the restart", p.orders.Load()-orders, 0)
	same(t, "orders were counted", orders >= 4, true)
	same(t, "certmagic runs after the stop", maintaining(t), false)
}

func TestNodesShareOneOrder(t *testing.T) {
	t.Parallel()
	servers.EachShared(t, func(t *testing.T, database string) {
		p, host := startPebble(t, 0), path.Base(t.Name())+".example"
		here, there := apitest.Start(t, database, p.settings), apitest.Start(t, database, p.settings)
		p.reach(there)
		prove(t, here, p, host)
		awaitState(t, here, host, "valid")
		awaitState(t, there, host, "valid")
		link := linkOn(t, here, host)
		same(t, "the other node's certificate", follow(t, there, p.roots, link), follow(t, here, p.roots, link))
		same(t, "orders", p.orders.Load(), 1)
	})
}

func TestACertificateNearItsEndIsRenewed(t *testing.T) {
	t.Parallel()
	p := startPebble(t, 600)
	s := apitest.Start(t, "", p.settings, func(s *config.Settings) { s.BaseURL, s.ACMEEmail = "https://sho.example", "ops@example.com" })
	p.reach(s)
	awaitState(t, s, "sho.example", "valid")
	link := linkOn(t, s, "")
	first := follow(t, s, p.roots, link)
	// The same ports, since the renewal begins with the start.
	s.Restart(func(next *config.Settings) {
		next.Listen, next.HTTPSListen = strings.TrimPrefix(s.URL, "http://"), s.HTTPSAddress
	})
	testkit.Until(t, "a new certificate", func() bool { return follow(t, s, p.roots, link) != first })
	same(t, "orders", p.orders.Load(), 2)
}

func selfSigned(t *testing.T, roots *x509.CertPool, name string) (cert, key []byte, serial string) {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(t, err)
	template := &x509.Certificate{DNSNames: []string{name}, NotAfter: time.Now().Add(time.Hour)}
	cert, err = x509.CreateCertificate(rand.Reader, template, template, &private.PublicKey, private)
	check(t, err)
	key, err = x509.MarshalPKCS8PrivateKey(private)
	check(t, err)
	leaf, err := x509.ParseCertificate(cert)
	check(t, err)
	roots.AddCert(leaf)
	return cert, key, leaf.SerialNumber.String()
}

func TestTheOperatorsOwnCertificate(t *testing.T) {
	t.Parallel()
	p := startPebble(t, 0)
	certFile, keyFile := filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")
	cert, key, first := selfSigned(t, p.roots, "*.own.example")
	writePEM(t, certFile, "CERTIFICATE", cert)
	writePEM(t, keyFile, "PRIVATE KEY", key)
	s := apitest.Start(t, "", func(s *config.Settings) {
		s.BaseURL, s.Domains = "https://go.own.example", []string{"other.example"}
		s.HTTPSListen, s.HTTPSCert, s.HTTPSKey = "127.0.0.1:0", certFile, keyFile
	})
	link := linkOn(t, s, "")

	// The first handshake reads the files again, and finds them half replaced.
	cert, key, second := selfSigned(t, p.roots, "*.own.example")
	writePEM(t, certFile, "CERTIFICATE", cert)
	same(t, "the certificate in use", follow(t, s, p.roots, link), first)
	writePEM(t, keyFile, "PRIVATE KEY", key)
	testkit.Until(t, "the new certificate", func() bool { return follow(t, s, p.roots, link) == second })
	state := stateOf(t, s, "go.own.example")
	same(t, "states", fmt.Sprint(state.Status, " ", state.Own, " ", stateOf(t, s, "other.example").Status), "valid true none")

	s.Restart(p.settings)
	p.reach(s)
	awaitState(t, s, "other.example", "valid")
	follow(t, s, p.roots, linkOn(t, s, "other.example"))
	same(t, "the certificate beside an authority", follow(t, s, p.roots, link), second)
	same(t, "orders", p.orders.Load(), 1)
}
