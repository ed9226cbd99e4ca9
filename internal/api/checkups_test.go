package api_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/outbound"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

func TestCheckupsShowOnTheLinkAndAreNoEdits(t *testing.T) {
	t.Parallel()
	var visits atomic.Int64
	page := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if visits.Add(1) > 1 {
			w.WriteHeader(http.StatusGone)
		}
		fmt.Fprint(w, "<title>Spring &amp; Summer</title>")
	}))
	t.Cleanup(page.Close)
	s := apitest.Start(t, "", func(c *config.Settings) {
		c.FetchTitles = true
		c.OutboundAllow, _ = outbound.ParseRanges([]string{"loopback"})
	})
	type checked struct {
		apitest.Link
		Dead *struct{ URL, Cause string }
	}
	made := s.Create(t, `{"url": %s}`, page.URL)
	await := func(done func(checked) bool) checked {
		for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
			if l := apitest.Decode[checked](t, s.Call(t, "GET /links/"+made.Code, ""), 200); done(l) {
				return l
			} else if time.Now().After(deadline) {
				t.Fatalf("after a minute the link is %+v", l)
			}
		}
	}
	await(func(l checked) bool { return l.Title == "Spring & Summer" })
	s.Restart(func(c *config.Settings) { c.CheckLinks = time.Second })
	dead := await(func(l checked) bool { return l.Dead != nil })
	equal(t, "the link", []any{dead.Dead.URL, dead.Dead.Cause, dead.UpdatedAt}, []any{page.URL, "HTTP 410 Gone", made.UpdatedAt})
	reused := s.Call(t, "POST /links", apitest.JSON(`{"url": %s, "reuse": true}`, page.URL))
	equal(t, "the reused link", apitest.Decode[apitest.Link](t, reused, 200).ID, made.ID)

	s.Restart(func(c *config.Settings) { c.CheckLinks, c.FetchTitles = 0, false })
	s.Create(t, anyLink)
	equal(t, "dead links", codesOf(s.List(t, "dead=true")), made.Code)
	s.Edit(t, made.Code, `{"url": %s}`, page.URL+"/mended")
	equal(t, "after an edit", codesOf(s.List(t, "dead=true")), "")
}
