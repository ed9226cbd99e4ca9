// Package apitest talks to a real server over HTTP, as its users do. It never follows a redirect.
package apitest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/server/servertest"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

// Chrome is the User-Agent of a visitor who names no other.
const Chrome = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/126.0.0.0 Safari/537.36"

type Server struct {
	*servertest.Server
	// Watch, if set, sees every answer to Call, from any goroutine.
	Watch func(t testing.TB, route string, a Answer)

	transport *http.Transport
	key       optional.Value[string]
}

// Run runs the test with a new server on each engine that is asked for.
func Run(t *testing.T, test func(t *testing.T, s *Server), adjust ...func(*config.Settings)) {
	t.Helper()
	servers.EachIfAsked(t, func(t *testing.T, database string) { test(t, Start(t, database, adjust...)) })
}

// Start runs a server on the database at a URL, or without one on SQLite, until the test ends.
func Start(t *testing.T, database string, adjust ...func(*config.Settings)) *Server {
	t.Helper()
	adjust = append([]func(*config.Settings){func(s *config.Settings) { s.Database = database }}, adjust...)
	s := &Server{Server: servertest.Start(t, adjust...), transport: &http.Transport{MaxIdleConnsPerHost: 64, ExpectContinueTimeout: time.Minute}}
	t.Cleanup(s.transport.CloseIdleConnections)
	return s
}

// As returns the same server, called with another key. It follows the server through restarts.
func (s *Server) As(key string) *Server {
	as := *s
	as.key = optional.Of(key)
	return &as
}

// Secret is the key that Call sends. Key is always the administrator's.
func (s *Server) Secret() string { return s.key.Or(s.Key) }

// Answer is a whole response. Its Status is 0 if none came.
type Answer struct {
	Status int
	Header http.Header
	Body   string

	request string
}

func (a Answer) String() string {
	return fmt.Sprintf("%.200s gave %d %.200s %.400s", a.request, a.Status, a.Header.Get("Location"), a.Body)
}

// Send sends the target byte for byte, with header lines such as "Host: example.com". Of lines with the same name
// the last counts. It may be called from any goroutine.
func (s *Server) Send(t testing.TB, method, target string, body io.Reader, header ...string) Answer {
	t.Helper()
	answer := Answer{request: method + " " + target}
	req, err := http.NewRequestWithContext(t.Context(), method, s.URL, body)
	if err != nil {
		t.Error(err)
		return answer
	}
	req.URL.Opaque, req.URL.RawQuery, _ = strings.Cut(target, "?")
	for _, line := range header {
		name, value, _ := strings.Cut(line, ":")
		req.Header.Set(name, strings.TrimSpace(value))
	}
	req.Host = req.Header.Get("Host")
	resp, err := s.transport.RoundTrip(req)
	if err != nil {
		t.Errorf("%.200s: %v", answer.request, err)
		return answer
	}
	defer resp.Body.Close()
	received, err := io.ReadAll(resp.Body)
	if err != nil {
		t.Errorf("%.200s: %v", answer.request, err)
	}
	answer.Status, answer.Header, answer.Body = resp.StatusCode, resp.Header, string(received)
	return answer
}

// Call sends a route such as "GET /links?q=a" to the API, with the administrator's key unless As gave another.
func (s *Server) Call(t testing.TB, route, body string, header ...string) Answer {
	t.Helper()
	method, path, _ := strings.Cut(route, " ")
	header = append([]string{"Authorization: Bearer " + s.Secret(), "Content-Type: application/json"}, header...)
	answer := s.Send(t, method, "/api/v1"+path, strings.NewReader(body), header...)
	if s.Watch != nil {
		s.Watch(t, route, answer)
	}
	return answer
}

// Visit asks for a target as a person's browser does.
func (s *Server) Visit(t testing.TB, target string, header ...string) Answer {
	t.Helper()
	return s.Send(t, http.MethodGet, target, nil, append([]string{"User-Agent: " + Chrome}, header...)...)
}

// Has fails the test unless the answer has the status.
func (a Answer) Has(t testing.TB, status int) {
	t.Helper()
	if a.Status != status {
		t.Errorf("%v; want %d", a, status)
	}
}

// LeadsTo fails the test unless the answer is a redirect to exactly that location.
func (a Answer) LeadsTo(t testing.TB, location string) {
	t.Helper()
	if a.Status != http.StatusFound || a.Header.Get("Location") != location {
		t.Errorf("%v; want 302 %.200s", a, location)
	}
}

// Refuses fails the test unless the answer is a problem document with the status and code, whose detail holds
// all the mentions.
func (a Answer) Refuses(t testing.TB, status int, code string, mentions ...string) {
	t.Helper()
	var p Problem
	ok := json.Unmarshal([]byte(a.Body), &p) == nil && a.Header.Get("Content-Type") == "application/problem+json" &&
		a.Status == status && p.Status == status && p.Code == code && p.Detail != ""
	for _, mention := range mentions {
		ok = ok && strings.Contains(p.Detail, mention)
	}
	if !ok {
		t.Errorf("%v; want the problem %d %s, mentioning %q", a, status, code, mentions)
	}
}

// Decode returns the body, and ends the test unless the answer has the status.
func Decode[T any](t testing.TB, a Answer, status int) (body T) {
	t.Helper()
	if err := json.Unmarshal([]byte(a.Body), &body); err != nil || a.Status != status {
		t.Fatalf("%v; want %d and JSON (%v)", a, status, err)
	}
	return body
}

// JSON puts the values, as JSON strings, in place of each %s.
func JSON(format string, values ...string) string {
	quoted := make([]any, len(values))
	for i, value := range values {
		quoted[i], _ = json.Marshal(value) // A string always has an encoding.
	}
	return fmt.Sprintf(format, quoted...)
}

// Together releases the callers at once, and groups their answers by status.
func Together(callers int, call func(caller int) Answer) map[int][]Answer {
	answers, start := make([]Answer, callers), make(chan struct{})
	var running sync.WaitGroup
	for i := range callers {
		running.Go(func() {
			<-start
			answers[i] = call(i)
		})
	}
	close(start)
	running.Wait()
	byStatus := map[int][]Answer{}
	for _, a := range answers {
		byStatus[a.Status] = append(byStatus[a.Status], a)
	}
	return byStatus
}
