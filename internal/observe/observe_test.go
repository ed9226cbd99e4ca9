package observe_test

import (
	"bytes"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/observe"
)

var route = observe.Route{Protocol: observe.HTTP, Name: "page"}

func TestVisitsAddUpAcrossStripes(t *testing.T) {
	var o observe.Observer
	for stripe := range uint32(40) {
		o.CountVisit(stripe, observe.Redirected, time.Now().Add(-time.Hour), true)
		// A start in the future is within every bound, however slow the machine.
		o.CountVisit(stripe, observe.Failed, time.Now().Add(time.Minute), true)
	}
	sums := o.Visits()
	if sums.Count != 80 || sums.ByOutcome[observe.Redirected] != 40 || sums.ByOutcome[observe.Failed] != 40 ||
		sums.Within[0] != 40 || sums.Within[len(observe.Bounds)-1] != 40 || int(sums.Seconds/40/60+0.5) != 59 {
		t.Errorf("got %+v", sums)
	}
}

func TestBlockedLinksAreBoundedAndForgotten(t *testing.T) {
	var o observe.Observer
	now := time.Now()
	for id := range int64(11_000) {
		o.NoteBlocked(id, now)
	}
	o.NoteBlocked(7, now.Add(2*time.Hour))
	if first, later := o.BlockedLinks(now), o.BlockedLinks(now.Add(25*time.Hour)); first != 10_000 || later != 1 {
		t.Errorf("there are %d blocked links, and %d a day later", first, later)
	}
}

func TestAPanicIsLoggedWithItsRequestAndCountedAsAFailure(t *testing.T) {
	var o observe.Observer
	var log bytes.Buffer
	server := httptest.NewServer(o.Handler(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic("a bug") }),
		func(*http.Request) observe.Route { return route }, observe.WithIDs(slog.New(slog.NewTextHandler(&log, nil)))))
	request, _ := http.NewRequest(http.MethodGet, server.URL, nil)
	request.Header.Set("X-Request-ID", "mine")
	if answer, err := server.Client().Do(request); err == nil {
		answer.Body.Close()
		t.Errorf("the answer is %s", answer.Status)
	}
	server.Close()
	var failures uint64
	for _, sums := range o.Routes {
		failures += sums.ByOutcome[len(observe.StatusClasses)-1]
	}
	if failures != 1 || !strings.Contains(log.String(), `panic="a bug"`) || !strings.Contains(log.String(), "request_id=mine") {
		t.Errorf("%d failures, and the log has %s", failures, &log)
	}
}

func FuzzOrigin(f *testing.F) {
	f.Add("Root=1-abc;x", "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01")
	f.Add("a\nb", "00-")
	f.Add(strings.Repeat("a", 201), "")
	f.Fuzz(func(t *testing.T, given, parent string) {
		id := new(observe.Observer).Describe(observe.Origin{ID: given, TraceParent: parent}, time.Now(), http.StatusOK, false).ID()
		if id == "" || len(id) > 200 || strconv.QuoteToASCII(id) != `"`+id+`"` {
			t.Errorf("%q gives the ID %q", given, id)
		}
	})
}

// BenchmarkVisit is what observing adds to a redirect.
func BenchmarkVisit(b *testing.B) {
	o, began := new(observe.Observer), time.Now()
	b.ReportAllocs()
	b.RunParallel(func(pb *testing.PB) {
		for stripe := rand.Uint32(); pb.Next(); {
			o.CountVisit(stripe, observe.OutcomeOf(http.StatusFound), began, true)
		}
	})
}

// BenchmarkCall is what it adds to a TCP call that is not traced.
func BenchmarkCall(b *testing.B) {
	o, r := new(observe.Observer), new(observe.Request)
	b.ReportAllocs()
	for ctx := b.Context(); b.Loop(); {
		o.Begin(ctx, r, route, observe.Origin{}, time.Now())
		r.End(http.StatusOK)
	}
}
