package api_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

func runJob(t *testing.T, s *apitest.Server, body string) client.Job {
	t.Helper()
	return awaitJob(t, s, apitest.Decode[client.Job](t, s.Call(t, "POST /jobs", body), 201).ID)
}

func awaitJob(t *testing.T, s *apitest.Server, id int64) client.Job {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(5 * time.Millisecond) {
		job := apitest.Decode[client.Job](t, s.Call(t, fmt.Sprint("GET /jobs/", id), ""), 200)
		if job.State != client.JobRunning || time.Now().After(deadline) {
			return job
		}
	}
}

func summary(job client.Job) string {
	return fmt.Sprintf("%s: %d matched, %d changed, %d refused", job.State, job.Matched, job.Changed, job.Refused)
}

func TestJobs(t *testing.T) {
	t.Parallel()
	apitest.Run(t, func(t *testing.T, s *apitest.Server) {
		s.Bulk(t, slices.Repeat([]string{`{"url": "example.com", "tags": ["summer"]}`}, 300)...)
		smart(t, s, "cached", `"tags": ["summer", "keep"], "cdn_seconds": 60`)
		smart(t, s, "winter", `"tags": ["winter"]`)
		s.Register(t, `{"handle": "other"}`)
		smart(t, s, "theirs", `"tags": ["summer"], "space": "other"`)

		t.Run("a dry run counts", func(t *testing.T) {
			job := runJob(t, s, `{"filter": {"status": "all"}, "delete": true, "dry_run": true}`)
			equal(t, "the job", summary(job), "done: 302 matched, 0 changed, 0 refused")
		})
		t.Run("a short URL selects that link alone", func(t *testing.T) {
			smart(t, s, "win", `"archived": true`)
			job := runJob(t, s, apitest.JSON(`{"filter": {"status": "all", "q": %s}, "delete": true, "dry_run": true}`, s.URL+"/win"))
			equal(t, "matched", job.Matched, 1)
		})
		t.Run("an edit skips and names the links that it does not fit", func(t *testing.T) {
			job := runJob(t, s, `{"filter": {"tag": "summer"}, "edit": {"max_clicks": 5, "utm_campaign": "over"},
				"add_tags": ["over"], "remove_tags": ["summer"]}`)
			equal(t, "the job", summary(job), "done: 301 matched, 300 changed, 1 refused")
			equal(t, "refused", job.Refusals[0].Code, "cached")
			equal(t, "still tagged", codesOf(s.List(t, "tag=summer")), "cached")
			edited := s.List(t, "tag=over&limit=1000")
			equal(t, "edited", len(edited), 300)
			s.Visit(t, "/"+edited[0].Code).LeadsTo(t, "https://example.com?utm_campaign=over")
			s.Call(t, "POST /links/"+edited[0].Code+"/restore", `{"revision": 1}`).Has(t, 200)
			s.Visit(t, "/"+edited[0].Code).LeadsTo(t, "https://example.com")
		})
		t.Run("a deletion stays within its filter and space", func(t *testing.T) {
			s.Visit(t, "/cached").LeadsTo(t, hidden)
			job := runJob(t, s, `{"filter": {"tag": "summer", "q": "hidden"}, "delete": true}`)
			equal(t, "the job", summary(job), "done: 1 matched, 1 changed, 0 refused")
			s.Visit(t, "/cached").Has(t, 410)
			s.Visit(t, "/theirs").LeadsTo(t, hidden)
			s.Visit(t, "/winter").LeadsTo(t, hidden)
			equal(t, "jobs", column(apitest.All[client.Job](t, s, "/jobs?limit=2"), func(j client.Job) int64 { return j.ID }), []int64{4, 3, 2, 1})
		})
		t.Run("what could hit the wrong links is refused", func(t *testing.T) {
			for body, code := range map[string]string{
				`{"delete": true}`: "invalid_filter", `{"filter": {"tag": "a", "q": " "}, "delete": true}`: "invalid_filter",
				`{"filter": {"tag": null, "status": "active"}, "delete": true}`: "invalid_filter",
				`{"filter": {"tags": "a"}, "delete": true}`:                     "unknown_field",
				`{"filter": {"status": "old"}, "delete": true}`:                 "invalid_status",
				`{"filter": {"tag": "a"}}`:                                      "invalid_edit",
				`{"filter": {"tag": "a"}, "edit": {"code": "b"}}`:               "invalid_edit",
				`{"filter": {"tag": "a"}, "edit": {"url": "data:,"}}`:           "url_scheme",
				`{"filter": {"tag": "a"}, "add_tags": ["b"], "delete": true}`:   "invalid_delete",
			} {
				s.Call(t, "POST /jobs", body).Refuses(t, 422, code)
			}
		})
	})
}

func TestAJobGoesOnWhereItStopped(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "")
	const links = 3000
	for range links / 1000 {
		s.Bulk(t, slices.Repeat([]string{anyLink}, 1000)...)
	}
	steer := func(id int64, state string) client.Job {
		return apitest.Decode[client.Job](t, s.Call(t, fmt.Sprint("PATCH /jobs/", id), apitest.JSON(`{"state": %s}`, state)), 200)
	}
	// A job may end before the pause reaches it, and then another is tried.
	var paused client.Job
	var tag string
	for try := 0; paused.State != client.JobPaused && try < 20; try++ {
		tag = fmt.Sprint("round", try)
		body := apitest.JSON(`{"filter": {"status": "all"}, "edit": {"tags": [%s]}}`, tag)
		paused = steer(apitest.Decode[client.Job](t, s.Call(t, "POST /jobs", body), 201).ID, "paused")
	}
	s.Restart()
	equal(t, "while paused", awaitJob(t, s, paused.ID), paused)
	equal(t, "tagged so far", int64(len(s.List(t, "limit=1000&tag="+tag))), paused.Changed)

	later := s.Create(t, anyLink)
	steer(paused.ID, "running")
	s.Restart()
	equal(t, "in the end", summary(awaitJob(t, s, paused.ID)), "done: 3000 matched, 3000 changed, 0 refused")
	equal(t, "the tags of a later link", s.Get(t, later.Code).Tags, []string{})
	equal(t, "a finished job", steer(paused.ID, "running").State, client.JobDone)
}
