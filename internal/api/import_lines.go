package api

import (
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/jaunt/jaunt/internal/observe"
	"github.com/jaunt/jaunt/internal/spool"
)

const progressEvery = 200 * time.Millisecond

// importLine is a line of the answer to an upload. It has one field, and the last line has a summary or an error.
type importLine[S any] struct {
	Progress *float64   `json:"progress,omitzero"`
	Row      *spool.Row `json:"row,omitzero"`
	Part     []byte     `json:"part,omitzero"`
	Summary  *S         `json:"summary,omitzero"`
	Error    *Problem   `json:"error,omitzero"`
}

// narrate runs work, and sends its rows, its progress and its end as lines. The progress also keeps proxies from
// giving up on a long silence.
func narrate[S any](a *API, w http.ResponseWriter, progress func() float64, work func(report func(spool.Row) error) (S, error)) error {
	return narrateFile(a, w, progress, func(_ io.Writer, report func(spool.Row) error) (S, error) { return work(report) })
}

// partWriter sends each write as a line.
type partWriter func(part []byte) error

func (send partWriter) Write(p []byte) (int, error) {
	if len(p) == 0 {
		return 0, nil
	}
	return len(p), send(p)
}

// narrateFile is narrate for work that also writes a file, whose parts come between the other lines.
func narrateFile[S any](a *API, w http.ResponseWriter, progress func() float64, work func(io.Writer, func(spool.Row) error) (S, error)) error {
	var sending sync.Mutex
	send := func(line importLine[S]) error {
		sending.Lock()
		defer sending.Unlock()
		return sendLine(w, line)
	}
	ended := make(chan struct{})
	var ticking sync.WaitGroup
	ticking.Go(func() {
		for ticks := time.Tick(progressEvery); ; {
			select {
			case <-ticks:
				_ = send(importLine[S]{Progress: new(progress())}) // A caller who has gone ends the work's context.
			case <-ended:
				return
			}
		}
	})
	summary, err := func() (S, error) {
		defer ticking.Wait()
		defer close(ended)
		file := partWriter(func(part []byte) error { return send(importLine[S]{Part: part}) })
		return work(file, func(row spool.Row) error { return send(importLine[S]{Row: &row}) })
	}()
	if err != nil {
		return send(importLine[S]{Error: a.problem(observe.ContextOf(w), err)})
	}
	return send(importLine[S]{Summary: &summary})
}
