package test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/testkit/process"
)

const (
	clickers = 4
	// The pauses bound the load, and leave the machine to other tests.
	clickPause = 2 * time.Millisecond
	writePause = 5 * time.Millisecond
)

// creation is a request that can be sent again under its idempotency key.
type creation struct {
	key    string
	drafts []process.Draft
}

func (c creation) send(client *process.Client) ([]process.Link, error) {
	if len(c.drafts) > 1 {
		return client.CreateAll(c.key, c.drafts)
	}
	link, err := client.Create(c.key, c.drafts[0])
	return []process.Link{link}, err
}

// writer is one caller. It goes on from one process to the next.
type writer struct {
	name string
	// links is how many go in one request, and edits how often each is then changed.
	links, edits int
	custom       bool

	requests   atomic.Int64
	writes     []write
	unanswered *creation
	last       creation
}

func newWriters() []*writer {
	return []*writer{
		{name: "single", links: 1}, {name: "other-single", links: 1}, {name: "custom", links: 1, custom: true},
		{name: "bulk", links: 10}, {name: "custom-bulk", links: 3, custom: true}, {name: "edit", links: 1, edits: 3},
	}
}

func (w *writer) next() creation {
	c := creation{key: fmt.Sprintf("%s-%d", w.name, w.requests.Add(1))}
	for i := range w.links {
		draft := process.Draft{Title: fmt.Sprintf("%s-%d", c.key, i)}
		draft.URL = "https://example.com/" + draft.Title
		if w.custom {
			draft.Code = draft.Title
		}
		c.drafts = append(c.drafts, draft)
	}
	return c
}

func (w *writer) create(client *process.Client, c creation) error {
	w.unanswered = &c
	links, err := c.send(client)
	if err != nil {
		return err
	}
	w.unanswered, w.last = nil, c
	for i, link := range links {
		// What was asked for goes on record, so that a wrong answer cannot vouch for a wrong link.
		link.URL, link.Title = c.drafts[i].URL, c.drafts[i].Title
		if w.custom {
			link.Code = c.drafts[i].Code
		}
		w.writes = append(w.writes, write{link: link})
	}
	return nil
}

func (w *writer) step(client *process.Client) error {
	if err := w.create(client, w.next()); err != nil {
		return err
	}
	newest := &w.writes[len(w.writes)-1]
	for range w.edits {
		newest.unanswered = newest.link.URL + "/edited"
		if _, err := client.Edit(newest.link.Code, newest.unanswered); err != nil {
			return err
		}
		newest.link.URL, newest.unanswered = newest.unanswered, ""
	}
	return nil
}

// resume repeats the last answered create, as if the answer had been lost, and then the one that had no answer.
func (w *writer) resume(t *testing.T, client *process.Client) {
	t.Helper()
	if w.last.key != "" {
		links, err := w.last.send(client)
		check(t, err)
		for i, first := range w.writes[len(w.writes)-len(links):] {
			if links[i].ID != first.link.ID || links[i].Code != first.link.Code {
				t.Errorf("the key %s gave %+v, and after a restart %+v", w.last.key, first.link, links[i])
			}
		}
	}
	if w.unanswered != nil {
		check(t, w.create(client, *w.unanswered))
	}
}

// workload keeps a server under writes and clicks, and records what it acknowledges.
type workload struct {
	writers  []*writer
	visitors atomic.Int64
	// targets are the links that took the clicks.
	targets []write
	runs    []run
	// allowance is that of each run.
	allowance time.Duration
	// midway, unless nil, is called once in each run, while the load goes on.
	midway func()
}

func (l *workload) history() history {
	h := history{writes: slices.Clone(l.targets), runs: l.runs}
	for _, w := range l.writers {
		h.writes = append(h.writes, w.writes...)
	}
	return h
}

func (l *workload) resume(t *testing.T, server *process.Server) {
	t.Helper()
	for _, w := range l.writers {
		w.resume(t, server.Client)
	}
}

// endUnderLoad loads the server, and in the midst of that kills it or stops it cleanly.
func (l *workload) endUnderLoad(t *testing.T, server *process.Server, kill bool) {
	t.Helper()
	title := fmt.Sprintf("target-%d", len(l.runs))
	target, err := server.Create("", process.Draft{URL: "https://example.com/" + title, Title: title})
	check(t, err)
	l.targets = append(l.targets, write{link: target})

	var (
		callers sync.WaitGroup
		ending  atomic.Bool
		mu      sync.Mutex
		r       = run{code: target.Code, killed: kill, allowance: l.allowance}
	)
	defer callers.Wait()
	defer server.Kill()
	keepCalling := func(pause time.Duration, call func() error) {
		callers.Go(func() {
			err := call()
			for ; err == nil; err = call() {
				time.Sleep(pause)
			}
			if refusal, refused := errors.AsType[*process.Refusal](err); !ending.Load() || refused && refusal.Status != http.StatusServiceUnavailable {
				t.Errorf("under load: %v", err)
			}
		})
	}
	began := time.Now()
	for _, w := range l.writers {
		keepCalling(writePause, func() error { return w.step(server.Client) })
	}
	for range clickers {
		keepCalling(clickPause, func() error {
			err := click(server.Client, target, l.visitors.Add(1))
			mu.Lock()
			defer mu.Unlock()
			if r.sent++; err == nil {
				r.answered = append(r.answered, time.Since(began))
			}
			return err
		})
	}

	// The run outlasts the tolerated loss, or losing all of it would pass. The random part moves the kill about among
	// the server's timers.
	length := toleratedLoss + promisedLoss + l.allowance + rand.N(500*time.Millisecond)
	awaitLoad := func(length time.Duration) {
		requestsBefore := make(map[*writer]int64)
		for _, w := range l.writers {
			requestsBefore[w] = w.requests.Load()
		}
		eventually(t, "enough load", func() (bool, error) {
			mu.Lock()
			defer mu.Unlock()
			idle := slices.ContainsFunc(l.writers, func(w *writer) bool { return w.requests.Load() < requestsBefore[w]+2 })
			return t.Failed() || !idle && r.loss(0) > length, nil
		})
	}
	if l.midway != nil {
		awaitLoad(length / 2)
		l.midway()
	}
	awaitLoad(length)
	ending.Store(true)
	if kill {
		server.Kill()
	} else {
		check(t, server.Stop())
	}
	callers.Wait()
	l.runs = append(l.runs, r)
}
