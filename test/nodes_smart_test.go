package test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

func (p pair) clickLimit(t *testing.T) {
	post(t, p.a, "/links", `{"url": "https://example.com/", "code": "seven", "max_clicks": 7}`)
	answers := apitest.Together(60, func(caller int) apitest.Answer { return p.node(caller).Visit(t, "/seven") })
	if granted, refused := len(answers[http.StatusFound]), len(answers[http.StatusGone]); granted != 7 || refused != 53 {
		t.Errorf("%d were redirected and %d refused", granted, refused)
	}
}

func (p pair) sharedJob(t *testing.T) {
	const links = 800
	p.a.Bulk(t, slices.Repeat([]string{`{"url": "https://example.com/", "tags": ["shared"]}`}, links)...)
	path := fmt.Sprint("/jobs/", post(t, p.a, "/jobs", `{"filter": {"tag": "shared"}, "edit": {"title": "done"}}`).ID)
	// This wakes the other node.
	job := apitest.Decode[client.Job](t, p.b.Call(t, "PATCH "+path, `{"state": "running"}`), http.StatusOK)
	eventually(t, "the end of the job", func() (bool, error) {
		job = apitest.Decode[client.Job](t, p.b.Call(t, "GET "+path, ""), http.StatusOK)
		return job.State != client.JobRunning, nil
	})
	if job.State != client.JobDone || job.Matched != links || job.Changed != links {
		t.Errorf("got %+v", job)
	}
}
