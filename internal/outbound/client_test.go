package outbound

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// network resolves its names, and connects every address to one local server.
type network struct {
	server *httptest.Server
	names  map[string]string

	mu      sync.Mutex
	dialled []string
}

func (n *network) LookupNetIP(_ context.Context, _, host string) (addresses []netip.Addr, err error) {
	for address := range strings.FieldsSeq(n.names[host]) {
		addresses = append(addresses, netip.MustParseAddr(address))
	}
	if addresses == nil {
		err = &net.DNSError{Name: host, IsNotFound: true}
	}
	return addresses, err
}

func (n *network) dial(ctx context.Context, _, address string) (net.Conn, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.dialled = append(n.dialled, address)
	return new(net.Dialer).DialContext(ctx, "tcp", n.server.Listener.Addr().String())
}

// get returns the addresses that were dialled.
func (n *network) get(t *testing.T, o Options, r Request) (Response, []string, error) {
	o.Resolver, o.Dial, r.Method, n.dialled = n, n.dial, http.MethodGet, nil
	response, err := New(o).Do(t.Context(), r)
	n.mu.Lock()
	defer n.mu.Unlock()
	return response, n.dialled, err
}

func newNetwork(t *testing.T) *network {
	n := &network{names: map[string]string{"public.test": "8.8.8.8"}}
	n.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/to":
			w.Header().Set("Location", r.URL.RawQuery)
			w.WriteHeader(http.StatusFound)
		case "/loop":
			http.Redirect(w, r, "/loop", http.StatusFound)
		case "/bomb":
			w.Header().Set("Content-Encoding", "gzip")
			for zipped := gzip.NewWriter(w); r.Context().Err() == nil; zipped.Flush() {
				_, _ = zipped.Write(make([]byte, 1<<16))
			}
		case "/stall":
			fmt.Fprint(w, "half")
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		case "/headers":
			w.Header().Set("Long", strings.Repeat("a", maxHeaderBytes))
		default:
			fmt.Fprint(w, r.UserAgent()+r.Referer())
		}
	}))
	t.Cleanup(n.server.Close)
	return n
}

func TestSpecialAddressesAreNeverDialled(t *testing.T) {
	n := newNetwork(t)
	for address := range strings.FieldsSeq(`0.0.0.0 10.1.2.3 100.100.100.200 127.0.0.1 127.9.9.9 169.254.169.254 172.31.255.255
		192.0.0.192 192.168.0.1 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 168.63.129.16 :: ::1 fe80::1 fec0::1 fd00::1 ff02::1
		::ffff:127.0.0.1 ::ffff:a00:1 ::7f00:1 64:ff9b::7f00:1 64:ff9b::a9fe:a9fe 64:ff9b:1::808:808 2002:7f00:1:: 2001::1 2001:db8::1`) {
		n.names["named.test"] = address
		literal := "http://" + net.JoinHostPort(address, "80")
		for url, want := range map[string][]string{
			literal: nil, "https://named.test/": nil,
			"http://public.test/to?" + literal: {"8.8.8.8:80"}, "http://public.test/to?//named.test/": {"8.8.8.8:80"},
		} {
			if _, dialled, err := n.get(t, Options{}, Request{URL: url, Follow: true}); !errors.Is(err, ErrForbidden) || !slices.Equal(dialled, want) {
				t.Errorf("%s, with %s: dialled %v, %v", url, address, dialled, err)
			}
		}
	}
}

func TestWhatIsAllowed(t *testing.T) {
	n := newNetwork(t)
	for _, c := range []struct {
		allow, addresses, dialled string
		inside                    bool
	}{
		{"", "172.32.0.1", "172.32.0.1:80", false},
		{"", "2606:4700::1", "[2606:4700::1]:80", false},
		{"", "64:ff9b::808:808", "[64:ff9b::808:808]:80", false},
		{"", "10.0.0.1 ::1 8.8.4.4", "8.8.4.4:80", false},
		{"loopback", "::ffff:127.0.0.1", "127.0.0.1:80", true},
		{"loopback", "10.0.0.1", "", false},
		{"Private", "fd12::1", "[fd12::1]:80", true},
		{"private", "169.254.169.254 fd00:ec2::254 127.0.0.1", "", false},
		{"10.1.2.3/16", "10.2.0.1 10.1.9.9", "10.1.9.9:80", true},
		{"192.168.0.7", "192.168.0.8 192.168.0.7", "192.168.0.7:80", true},
	} {
		allow, err := ParseRanges(strings.Fields(c.allow))
		if err != nil {
			t.Fatal(err)
		}
		n.names["named.test"] = c.addresses
		response, dialled, err := n.get(t, Options{Allow: allow}, Request{URL: "http://named.test/"})
		if strings.Join(dialled, " ") != c.dialled || (err == nil) != (c.dialled != "") || response.Inside != c.inside {
			t.Errorf("%+v: dialled %v, inside %t, %v", c, dialled, response.Inside, err)
		}
	}
	for _, bad := range []string{"lan", "10.0.0.0/33", "example.com", "::ffff:10.0.0.0/104", "fe80::1%eth0"} {
		if _, err := ParseRanges([]string{bad}); err == nil {
			t.Errorf("%q is accepted", bad)
		}
	}
}

func TestProxyVariablesAreIgnored(t *testing.T) {
	t.Setenv("HTTP_PROXY", "http://proxy.test:3128")
	n := newNetwork(t)
	n.names["proxy.test"] = "9.9.9.9"
	_, dialled, err := n.get(t, Options{}, Request{URL: "http://public.test/"})
	// net/http reads the variables only once, so the transport is looked at too.
	if err != nil || !slices.Equal(dialled, []string{"8.8.8.8:80"}) || New(Options{}).transport.Proxy != nil {
		t.Errorf("dialled %v, %v", dialled, err)
	}
}

func TestRedirectsAndLimits(t *testing.T) {
	n := newNetwork(t)
	get := func(path string, timeout time.Duration) (Response, error) {
		response, _, err := n.get(t, Options{UserAgent: "tester", Timeout: timeout}, Request{URL: "http://public.test" + path, Follow: true, MaxBytes: 1000})
		return response, err
	}
	if r, err := get("/to?/page", 0); err != nil || string(r.Body) != "tester" || r.URL.Path != "/page" || r.Cut {
		t.Errorf("a redirect gives %+v, %v", r, err)
	}
	if r, err := get("/to?file:///etc/passwd", 0); err != nil || r.Status != http.StatusFound {
		t.Errorf("a redirect to a file gives %+v, %v", r, err)
	}
	if r, _, err := n.get(t, Options{}, Request{URL: "http://public.test/to?/page"}); err != nil || r.Status != http.StatusFound {
		t.Errorf("a redirect that is not to be followed gives %+v, %v", r, err)
	}
	if _, _, err := n.get(t, Options{}, Request{URL: "ftp://public.test/"}); !errors.Is(err, ErrScheme) {
		t.Errorf("ftp gives %v", err)
	}
	if _, err := get("/loop", 0); !errors.Is(err, ErrRedirects) {
		t.Errorf("a loop gives %v", err)
	}
	if r, err := get("/bomb", 0); err != nil || len(r.Body) != 1000 || !r.Cut {
		t.Errorf("an endless body gives %d bytes, %v", len(r.Body), err)
	}
	if _, err := get("/headers", 0); err == nil {
		t.Error("endless headers are accepted")
	}
	if _, err := get("/stall", 100*time.Millisecond); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a stalled body gives %v", err)
	}
}

func FuzzParseRanges(f *testing.F) {
	for _, seed := range []string{"private", "10.0.0.1/8", "::1", "fe80::1%a"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, entry string) {
		parsed, _ := ParseRanges([]string{entry})
		for _, prefix := range parsed {
			if !prefix.IsValid() || prefix != prefix.Masked() {
				t.Errorf("%q gives %v", entry, prefix)
			}
		}
	})
}
