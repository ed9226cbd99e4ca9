package test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/testkit"
	"github.com/jaunt/jaunt/internal/testkit/process"
)

const (
	// With fewer redirects than the least, a failure in ten thousand could not show.
	leastVisits, mostVisits = 10_001, 400_000
	visitReferrer           = "https://example.com/visit/"
)

// A visit is told from the others by its referrer, which ends in its number.
type visit struct {
	sent, answered time.Time
	err            error
}

// clusterLoad keeps a cluster under visits to one cached link, writes, and requests for IDs.
type clusterLoad struct {
	front  *process.Client
	target process.Link
	// probes are writers of the test's own goroutine.
	writers, probes        []*writer
	began, killing, killed time.Time

	over     atomic.Bool
	running  sync.WaitGroup
	visited  atomic.Int64
	visits   []visit
	ids      []int64
	idsTaken atomic.Int64
}

func startClusterLoad(t *testing.T, front *process.Client) *clusterLoad {
	l := &clusterLoad{front: front, writers: newWriters(), visits: make([]visit, mostVisits), began: time.Now()}
	var err error
	l.target, err = front.Create("", process.Draft{URL: "https://example.com/target", Title: "target"})
	check(t, err)
	_, err = process.Call[struct{}](front, process.Request{Method: http.MethodPost, Path: "/sequences", Body: map[string]any{"name": "steady", "step": 2}})
	check(t, err)
	t.Cleanup(l.stop)
	repeat := func(rest time.Duration, step func() error) {
		l.running.Go(func() {
			for ; !l.over.Load() && l.visited.Load() < mostVisits-clickers; time.Sleep(rest) {
				if err := step(); err != nil && !isPassing(err) {
					t.Errorf("under load: %v", err)
					return
				}
			}
		})
	}
	for range clickers {
		repeat(2*clickPause, l.visit)
	}
	for _, w := range l.writers {
		repeat(20*writePause, func() error {
			if err := w.step(front); w.unanswered == nil || !isPassing(err) {
				return err
			}
			return l.retry(func() error { return w.create(front, *w.unanswered) })
		})
	}
	repeat(4*writePause, func() error {
		taken, err := process.Call[struct{ IDs []int64 }](front, process.Request{Method: http.MethodPost, Path: "/sequences/steady/next?count=3"})
		l.ids = append(l.ids, taken.IDs...)
		l.idsTaken.Store(int64(len(l.ids)))
		return err
	})
	return l
}

// isPassing reports whether a call met an engine that was away, or the node that was killed.
func isPassing(err error) bool {
	refusal, refused := errors.AsType[*process.Refusal](err)
	return refused && (refusal.Status == http.StatusServiceUnavailable || refusal.Status == http.StatusBadGateway)
}

func (l *clusterLoad) retry(call func() error) (err error) {
	for range 1200 {
		if err = call(); !isPassing(err) {
			return err
		}
		time.Sleep(50 * time.Millisecond)
	}
	return errors.New("still, after a minute: " + err.Error())
}

func (l *clusterLoad) create(w *writer) error {
	next := w.next()
	return l.retry(func() error { return w.create(l.front, next) })
}

func (l *clusterLoad) visit() error {
	number := l.visited.Add(1) - 1
	v := &l.visits[number]
	v.sent = time.Now()
	answer, err := l.front.Visit(http.MethodGet, l.target.Code, http.Header{"User-Agent": {browser}, "Referer": {fmt.Sprint(visitReferrer, number)}})
	if v.answered, v.err = time.Now(), err; err == nil && answer.Header.Get("Location") != l.target.URL {
		v.err = &process.Refusal{Request: "a visit", Answer: answer}
	}
	return nil
}

func (l *clusterLoad) awaitClicks(t *testing.T, more int64) {
	t.Helper()
	goal := l.visited.Load() + more
	eventually(t, "more visits", func() (bool, error) { return l.visited.Load() >= goal, nil })
}

// awaitWrites returns once every writer has begun a request and finished it, and more IDs are given out.
func (l *clusterLoad) awaitWrites(t *testing.T) {
	t.Helper()
	var goals []int64
	idsGoal := l.idsTaken.Load() + 12
	for _, w := range l.writers {
		goals = append(goals, w.requests.Load()+2)
	}
	testkit.Until(t, "every writer has an answer", func() bool {
		return t.Failed() || l.idsTaken.Load() >= idsGoal &&
			slices.EqualFunc(l.writers, goals, func(w *writer, goal int64) bool { return w.requests.Load() >= goal })
	})
}

func (l *clusterLoad) stop() {
	l.over.Store(true)
	l.running.Wait()
}
