package store

import (
	"errors"
	"time"

	"github.com/jaunt/jaunt/internal/fault"
)

// A server that answers may still take no writes, as when it waits for a synchronous replica that is gone.
const stuckAfter = statementTimeout

var errStuck = fault.Outage("store_unavailable", "the database does not finish writes, so nothing was stored",
	errors.New("an earlier transaction has been waiting for over "+stuckAfter.String()))

// refuseOthersIfStuck keeps writes from piling up behind a transaction that takes too long. The writer must leave its
// queue alone until it has called finished.
func (w *writer) refuseOthersIfStuck() (finished func()) {
	over := make(chan struct{})
	timer := time.AfterFunc(stuckAfter, func() {
		for queue := w.queue; ; {
			select {
			case <-over:
				return
			case job, open := <-queue:
				if !open {
					queue = nil
					continue
				}
				job.err = errStuck
				close(job.done)
			}
		}
	})
	return func() {
		if !timer.Stop() {
			over <- struct{}{}
		}
	}
}
