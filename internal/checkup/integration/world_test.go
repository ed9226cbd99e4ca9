package integration_test

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/checkup"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/outbound"
	"github.com/jaunt/jaunt/internal/store"
)

const barredSpace = 13

var epoch = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// world is a store, and a network in which every connection that succeeds leads to a local server.
type world struct {
	t     *testing.T
	store *store.Store
	site  *httptest.Server
	// secure has a certificate for example.com from an unknown authority.
	secure  *httptest.Server
	offline atomic.Bool

	mu       sync.Mutex
	handlers map[string]http.HandlerFunc
	requests map[string]int
}

func newWorld(t *testing.T, s *store.Store) *world {
	w := &world{t: t, store: s, handlers: map[string]http.HandlerFunc{}, requests: map[string]int{}}
	w.site = httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		w.mu.Lock()
		w.requests[r.URL.Path]++
		handler := w.handlers[r.URL.Path]
		w.mu.Unlock()
		if handler == nil {
			fmt.Fprintf(out, "<title>Page %s</title>", r.URL.Path[1:])
		} else {
			handler(out, r)
		}
	}))
	t.Cleanup(w.site.Close)
	w.secure = httptest.NewUnstartedServer(w.site.Config.Handler)
	w.secure.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	w.secure.StartTLS()
	t.Cleanup(w.secure.Close)
	return w
}

func (w *world) serve(path string, handler http.HandlerFunc) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.handlers[path] = handler
}

func status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}

func (w *world) asked(path string) int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.requests[path]
}

var addresses = map[string]string{
	"intranet.test": "10.0.0.1", "forbidden.test": "192.168.0.1", "refusing.test": "8.8.4.4", "ipv6.test": "2606:4700::1",
}

func (w *world) LookupNetIP(_ context.Context, _, host string) ([]netip.Addr, error) {
	if host == "gone.test" || w.offline.Load() && host != "intranet.test" {
		return nil, &net.DNSError{Name: host, IsNotFound: true}
	}
	if address, found := addresses[host]; found {
		return []netip.Addr{netip.MustParseAddr(address)}, nil
	}
	return []netip.Addr{netip.MustParseAddr("8.8.8.8")}, nil
}

func (w *world) dial(ctx context.Context, _, address string) (net.Conn, error) {
	switch {
	case strings.HasPrefix(address, "8.8.4.4:"):
		return nil, &net.OpError{Op: "dial", Err: os.NewSyscallError("connect", syscall.ECONNREFUSED)}
	case strings.HasSuffix(address, ":443"):
		return new(net.Dialer).DialContext(ctx, "tcp", w.secure.Listener.Addr().String())
	case strings.HasPrefix(address, "["):
		return nil, &net.OpError{Op: "dial", Err: os.NewSyscallError("connect", syscall.ENETUNREACH)}
	}
	return new(net.Dialer).DialContext(ctx, "tcp", w.site.Listener.Addr().String())
}

func (w *world) options(s *store.Store) checkup.Options {
	allow := outbound.Ranges{netip.MustParsePrefix("10.0.0.0/8")}
	return checkup.Options{
		Store: s, Pacer: checkup.NewPacer(0), Log: slog.New(slog.NewTextHandler(w.t.Output(), nil)),
		Client: outbound.New(outbound.Options{Resolver: w, Dial: w.dial, Allow: allow}),
		Barred: func(spaceID int64) bool { return spaceID == barredSpace },
	}
}

func (w *world) write(apply func(link.Tx)) {
	w.t.Helper()
	if err := w.store.WriteLinks(w.t.Context(), func(link.Prefetch) {}, func(tx link.Tx) error {
		apply(tx)
		return nil
	}); err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) add(links ...link.Link) {
	w.t.Helper()
	w.write(func(tx link.Tx) {
		for _, l := range links {
			l.Code, l.CreatedAt, l.UpdatedAt = fmt.Sprint("c", l.ID), epoch, epoch
			tx.AddLink(l, l.Digest())
			tx.Record(change.Change{Kind: change.LinkCreated, ID: l.ID})
		}
	})
}

func (w *world) edit(id int64, field string, apply func(*link.Link)) {
	w.t.Helper()
	w.write(func(tx link.Tx) {
		l, _ := tx.Link(id)
		apply(&l)
		tx.ReplaceLink(l)
		tx.Record(change.Change{Kind: change.LinkEdited, ID: id, Fields: []string{field}})
	})
}

func (w *world) link(id int64) link.Link {
	w.t.Helper()
	links, err := w.store.LinksToCheckAgain(w.t.Context(), []int64{id})
	if err != nil {
		w.t.Fatal(err)
	}
	return links[0]
}

// run works in the background until stop is called or the test ends.
func (w *world) run(work func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(w.t.Context())
	var running sync.WaitGroup
	running.Go(func() { work(ctx) })
	stop = func() {
		cancel()
		running.Wait()
	}
	w.t.Cleanup(stop)
	return stop
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited a minute for %s", what)
		}
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}
