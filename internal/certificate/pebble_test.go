package certificate_test

import (
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/letsencrypt/pebble/v2/ca"
	"github.com/letsencrypt/pebble/v2/db"
	"github.com/letsencrypt/pebble/v2/va"
	"github.com/letsencrypt/pebble/v2/wfe"

	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/testkit/dnstest"
)

// pebble is an ACME authority on loopback, which really validates.
type pebble struct {
	directory, caFile string
	dns               *dnstest.Server
	// roots are those of the certificates that it issues.
	roots  *x509.CertPool
	orders atomic.Int32
	// port80 and port443 are where it sends its challenges.
	port80, port443 *port
}

// startPebble issues certificates that last for the seconds, or for 0 as long as usual.
func startPebble(t *testing.T, seconds uint64) *pebble {
	p := &pebble{dns: dnstest.Start(t), roots: x509.NewCertPool(), port80: openPort(t), port443: openPort(t)}
	quiet, memory := log.New(io.Discard, "", 0), db.NewMemoryStore()
	authority := ca.New(quiet, memory, "", "ecdsa", 0, 1, map[string]ca.Profile{"default": {ValidityPeriod: seconds}})
	p.roots.AddCert(authority.GetRootCert(0).Cert)
	validator := va.New(quiet, p.port80.number, p.port443.number, false, p.dns.TCP, memory)
	front := wfe.New(quiet, memory, validator, authority, []string{"pebble.example"}, false, false, 0, 0)
	handler := front.Handler()
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/order-plz" {
			p.orders.Add(1)
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	p.directory, p.caFile = server.URL+wfe.DirectoryPath, filepath.Join(t.TempDir(), "ca.pem")
	writePEM(t, p.caFile, "CERTIFICATE", server.Certificate().Raw)
	return p
}

func (p *pebble) settings(s *config.Settings) {
	s.HTTPSListen, s.ACMEDirectory, s.ACMECA, s.DNSResolver = "127.0.0.1:0", p.directory, p.caFile, p.dns.UDP
}

func writePEM(t *testing.T, path, kind string, der []byte) {
	check(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
}

// port is a public port, which stays while the server behind it restarts. It holds connections until it leads somewhere.
type port struct {
	number int
	target atomic.Pointer[string]
	ready  chan struct{}
}

func openPort(t *testing.T) *port {
	socket, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	check(t, err)
	t.Cleanup(func() { socket.Close() })
	p := &port{number: socket.Addr().(*net.TCPAddr).Port, ready: make(chan struct{})}
	go func() {
		for {
			outside, err := socket.Accept()
			if err != nil {
				return
			}
			go p.pass(outside)
		}
	}()
	return p
}

// leadTo closes the port if the address is empty.
func (p *port) leadTo(address string) {
	if p.target.Swap(&address) == nil {
		close(p.ready)
	}
}

func (p *port) pass(outside net.Conn) {
	defer outside.Close()
	if <-p.ready; *p.target.Load() == "" {
		return
	}
	inside, err := net.Dial("tcp", *p.target.Load())
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(inside, outside)
		inside.Close()
	}()
	_, _ = io.Copy(outside, inside)
}
