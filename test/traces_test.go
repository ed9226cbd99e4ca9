package test

import (
	"encoding/hex"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	otlp "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/jaunt/jaunt/client/tcp"
	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/testkit"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/testkit/process"
	"github.com/jaunt/jaunt/internal/testkit/servers"
	pb "github.com/jaunt/jaunt/proto"
)

const (
	givenTrace, givenSpan = "0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"
	sampledParent         = "00-" + givenTrace + "-" + givenSpan + "-01"
)

// traceReceiver takes OTLP over HTTP.
type traceReceiver struct {
	*httptest.Server
	mu     sync.Mutex
	spans  []*otlp.Span
	bodies string
	header http.Header
}

func receiveTraces(t *testing.T) *traceReceiver {
	r := &traceReceiver{}
	r.Server = httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		var batch otlp.TracesData
		body, _ := io.ReadAll(request.Body)
		err := proto.Unmarshal(body, &batch)
		if err != nil || request.URL.Path != "/v1/traces" || request.Header.Get("Content-Type") != "application/x-protobuf" {
			t.Errorf("%s with %v is no batch of spans: %v", request.URL.Path, request.Header, err)
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		r.bodies, r.header = r.bodies+string(body), request.Header
		for _, node := range batch.ResourceSpans {
			for _, scope := range node.ScopeSpans {
				r.spans = append(r.spans, scope.Spans...)
			}
		}
	}))
	t.Cleanup(r.Close)
	return r
}

// take returns the spans of requests, each with the names of its children, and forgets them.
func (r *traceReceiver) take() map[*otlp.Span][]string {
	r.mu.Lock()
	defer r.mu.Unlock()
	requests := map[*otlp.Span][]string{}
	for _, span := range r.spans {
		if span.Kind == otlp.Span_SPAN_KIND_SERVER {
			requests[span] = nil
			for _, child := range r.spans {
				if slices.Equal(child.ParentSpanId, span.SpanId) && slices.Equal(child.TraceId, span.TraceId) {
					requests[span] = append(requests[span], child.Name)
				}
			}
		}
	}
	r.spans = nil
	return requests
}

func TestTraces(t *testing.T) {
	t.Parallel()
	receiver := receiveTraces(t)
	s := apitest.Start(t, "", withMetrics, func(s *config.Settings) {
		s.TraceEndpoint, s.TraceHeaders, s.TraceRatio = receiver.URL+"/v1/traces", http.Header{"X-Team": {"links"}}, 0
	})
	const wish = "traceparent: " + sampledParent
	s.Call(t, "POST /links", `{"url": "https://hush.example/?token=hush", "code": "hush"}`, wish).Has(t, http.StatusCreated)
	s.Call(t, "GET /links/hush", "", strings.TrimSuffix(wish, "1")+"0").Has(t, http.StatusOK)
	s.As(s.NewUser(t, "ada").Secret()).Call(t, "GET /spaces", "", wish).Has(t, http.StatusOK)
	s.As("wrong").Call(t, "GET /links", "", wish).Has(t, http.StatusUnauthorized)
	s.Visit(t, "/hush", wish).Has(t, http.StatusFound)
	s.Restart(func(s *config.Settings) { s.TraceRatio, s.TraceRedirectRatio = 1, 1 })
	requests := receiver.take()
	if len(requests) != 1 {
		t.Errorf("at a ratio of 0 only the administrator's wish is granted, but these came: %v", requests)
	}
	for span, children := range requests {
		if span.Name != "POST /api/v1/links" || hex.EncodeToString(span.TraceId) != givenTrace ||
			hex.EncodeToString(span.ParentSpanId) != givenSpan || !slices.Contains(children, "database write") {
			t.Errorf("got %v with the children %q", span, children)
		}
	}

	s.Visit(t, "/hush?hush", "X-Forwarded-For: 198.51.100.7").Has(t, http.StatusFound)
	s.Visit(t, "/-/healthy").Has(t, http.StatusOK)
	s.Call(t, "GET /links/hush", "", "traceparent: nonsense").Has(t, http.StatusOK)
	s.Call(t, "GET /spaces/1", "").Has(t, http.StatusOK)
	s.Visit(t, "/rest/v3/short-urls/hush?apiKey="+s.Key).Has(t, http.StatusUnauthorized)
	calls, err := tcp.Dial(t.Context(), s.RPCAddress, s.Key, tcp.Options{})
	check(t, err)
	_, err = calls.CreateSequence(t.Context(), &pb.CreateSequence{Name: "hush"})
	check(t, err)
	check(t, calls.Close())
	s.Stop()
	children := map[string][]string{}
	for span, names := range receiver.take() {
		children[span.Name] = names
	}
	for name, child := range map[string]string{
		"redirect": "", "GET /api/v1/links/{code}": "database read", "GET /api/v1/spaces/{id}": "", "shlink": "", "hello": "", "create_sequence": "database write",
	} {
		if names, came := children[name]; !came || child != "" && !slices.Contains(names, child) || len(children) != 6 {
			t.Errorf("want %s with %q among six spans, got %q", name, child, children)
		}
	}
	for _, secret := range []string{"hush", s.Key, "198.51.100.7", "127.0.0.1"} {
		if strings.Contains(receiver.bodies, secret) {
			t.Errorf("the spans hold %s", secret)
		}
	}
	if !strings.Contains(receiver.bodies, "service.name") || receiver.header.Get("X-Team") != "links" {
		t.Errorf("the spans came without the service's name, or with the headers %v", receiver.header)
	}
}

type logLine struct {
	Msg, Route, Code string
	Status           int
	RequestID        string `json:"request_id"`
	TraceID          string `json:"trace_id"`
	AccountID        int64  `json:"account_id"`
	MetricsListen    string `json:"metrics_listen"`
	PprofListen      string `json:"pprof_listen"`
}

func jsonLog(t *testing.T, server *process.Server) (lines []logLine) {
	t.Helper()
	for text := range strings.Lines(server.Output()) {
		var line logLine
		if err := json.Unmarshal([]byte(text), &line); err != nil && strings.HasSuffix(text, "\n") {
			t.Fatalf("the log has %q: %v", text, err)
		}
		lines = append(lines, line)
	}
	return lines
}

func TestAnOutageCanBeFollowedInLogsMetricsAndProfiles(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	database := servers.NewProxy(t, servers.PostgresDatabase(t))
	refusing := httptest.NewServer(http.NotFoundHandler())
	defer refusing.Close()
	server := start(t, process.Options{Args: []string{
		"--database", database.URL, "--log-format", "json", "--log-requests", "--metrics-listen", "127.0.0.1:0", "--pprof-listen", "127.0.0.1:0",
		"--trace-endpoint", refusing.URL + "/hush?key=hush", "--trace-headers", "x-key=hush", "--trace-ratio", "0",
	}})
	var metrics, pprof string
	for _, line := range jsonLog(t, server) {
		metrics, pprof = metrics+line.MetricsListen, pprof+line.PprofListen
	}
	visit := func(client *process.Client, path string, status int, header http.Header) (id string) {
		t.Helper()
		answer, err := client.Visit(http.MethodGet, path, header)
		if check(t, err); answer.Status != status {
			t.Errorf("%s/%s gives %d, want %d", client.URL, path, answer.Status, status)
		}
		return answer.Header.Get("X-Request-ID")
	}
	keyed := func(id string) http.Header {
		return http.Header{"Authorization": {"Bearer " + server.Key}, "X-Request-Id": {id}, "Traceparent": {sampledParent}}
	}
	made := visit(server.Client, "api/v1/links?q=hush", http.StatusOK, keyed(`not "sane"`))
	if len(made) != 36 || visit(server.Client, create(t, server, "https://example.com/").Code, http.StatusFound, keyed("unused")) != "" {
		t.Errorf("the ID that was made is %q, or a redirect that worked has one", made)
	}
	visit(server.Client, "debug/pprof/heap", http.StatusNotFound, keyed(""))
	visit(process.NewClient("http://"+metrics, ""), "debug/pprof/heap", http.StatusNotFound, nil)
	visit(process.NewClient("http://"+pprof, ""), "debug/pprof/heap", http.StatusOK, nil)
	visit(process.NewClient("http://"+pprof, ""), "debug/pprof/cmdline", http.StatusNotFound, nil)

	database.Cut()
	if call, redirect := visit(server.Client, "api/v1/links", http.StatusServiceUnavailable, keyed("call-1")),
		visit(server.Client, "unknown", http.StatusServiceUnavailable, keyed("visit-1")); call != "call-1" || redirect != "visit-1" {
		t.Errorf("the answers have the IDs %q and %q", call, redirect)
	}
	series := awaitSeries(t, metrics, map[string]float64{
		`jaunt_reading_up{reading="database"}`: 0, `jaunt_redirects_total{outcome="failed"}`: 1, `jaunt_refusals_total{code="store_unavailable"}`: 1,
		`jaunt_requests_total{protocol="http",route="GET /api/v1/links",status="5xx"}`: 1,
	})
	if _, invented := series[`jaunt_code_space_used_ratio{alphabet="base62",length="7"}`]; invented {
		t.Error("a figure that could not be read is there")
	}
	database.Restore()
	eventually(t, "the database", func() (bool, error) {
		_, err := server.Create("", process.Draft{URL: "https://example.com/"})
		return err == nil, nil
	})
	check(t, server.Stop())

	lines := jsonLog(t, server)
	for _, want := range []logLine{
		{Msg: "answered", RequestID: made, TraceID: givenTrace, Route: "GET /api/v1/links", Status: 200, AccountID: 10000},
		{Msg: "answered", RequestID: "call-1", TraceID: givenTrace, Route: "GET /api/v1/links", Status: 503, AccountID: 10000, Code: "store_unavailable"},
		{Msg: "requests are being refused", RequestID: "call-1", TraceID: givenTrace, Code: "store_unavailable"},
		{Msg: "cannot look up links that are not cached", RequestID: "visit-1", TraceID: givenTrace},
		{Msg: "spans are lost, since trace-endpoint does not take them"},
	} {
		if !slices.Contains(lines, want) {
			t.Errorf("the log lacks %+v", want)
		}
	}
	if strings.Contains(server.Output(), "hush") || strings.Contains(server.Output(), server.Key) {
		t.Error("the log holds a secret")
	}
}
