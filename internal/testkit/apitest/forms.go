package apitest

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"
)

// Password is the one that SignedIn chooses.
const Password = "correct horse battery"

// Guest fills in forms, keeps cookies, and follows redirects as long as they stay on loopback.
type Guest struct {
	// Header is sent with every request.
	Header http.Header

	server *Server
	client *http.Client
}

// Landing is the page on which a request ended.
type Landing struct {
	Answer
	URL *url.URL
}

func (s *Server) Guest() *Guest {
	jar, _ := cookiejar.New(nil)
	return &Guest{Header: http.Header{"User-Agent": {Chrome}}, server: s, client: &http.Client{
		Jar: jar, Transport: s.transport,
		CheckRedirect: func(r *http.Request, earlier []*http.Request) error {
			if !net.ParseIP(r.URL.Hostname()).IsLoopback() || len(earlier) > 10 {
				return http.ErrUseLastResponse
			}
			return nil
		},
	}}
}

// ResetLink has the administrator hand over a link for the account.
func (s *Server) ResetLink(t testing.TB, accountID int64) string {
	t.Helper()
	return Made[struct{ URL string }](t, s.As(s.Key), fmt.Sprintf("/accounts/%d/resets", accountID), `{"hand_over": true}`).URL
}

// SignedIn gives the account the Password, and a guest who is signed in with it.
func (s *Server) SignedIn(t testing.TB, accountID int64) *Guest {
	t.Helper()
	g := s.Guest()
	g.Submit(t, s.ResetLink(t, accountID), "password", Password).Has(t, http.StatusOK)
	return g
}

func (g *Guest) send(t testing.TB, method, address, contentType, body string) Landing {
	t.Helper()
	if strings.HasPrefix(address, "/") {
		address = g.server.URL + address
	}
	req, err := http.NewRequestWithContext(t.Context(), method, address, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	req.Header = g.Header.Clone()
	req.Header.Set("Content-Type", contentType)
	resp, err := g.client.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	received, err := io.ReadAll(resp.Body)
	if err != nil {
		t.Fatal(err)
	}
	return Landing{Answer{Status: resp.StatusCode, Header: resp.Header, Body: string(received), request: method + " " + address}, resp.Request.URL}
}

// Open takes a path or a whole address.
func (g *Guest) Open(t testing.TB, address string) Landing {
	t.Helper()
	return g.send(t, http.MethodGet, address, "", "")
}

// Submit posts a form, given as names and values in turn.
func (g *Guest) Submit(t testing.TB, address string, fields ...string) Landing {
	t.Helper()
	form := url.Values{}
	for i := 0; i < len(fields); i += 2 {
		form.Add(fields[i], fields[i+1])
	}
	return g.send(t, http.MethodPost, address, "application/x-www-form-urlencoded", form.Encode())
}

// Call is like the Server's, with cookies in place of a key.
func (g *Guest) Call(t testing.TB, route, body string) Answer {
	t.Helper()
	method, path, _ := strings.Cut(route, " ")
	return g.send(t, method, "/api/v1"+path, "application/json", body).Answer
}

// Cookies is the header that the guest would send.
func (g *Guest) Cookies() string {
	home, _ := url.Parse(g.server.URL)
	var pairs []string
	for _, c := range g.client.Jar.Cookies(home) {
		pairs = append(pairs, c.String())
	}
	return "Cookie: " + strings.Join(pairs, "; ")
}

// Shows fails the test unless the answer has the status and the texts.
func (a Answer) Shows(t testing.TB, status int, texts ...string) {
	t.Helper()
	a.Has(t, status)
	for _, text := range texts {
		if !strings.Contains(a.Body, text) {
			t.Errorf("%s lacks %q:\n%s", a.request, text, a.Body)
		}
	}
}
