// Package rarely keeps a warning that every request could raise from flooding the log.
package rarely

import (
	"sync/atomic"
	"time"
)

// Times count from epoch on the monotonic clock, so setting the wall clock back keeps no gate shut.
var epoch = time.Now()

// Gate is ready to use, and safe for concurrent use.
type Gate struct{ next atomic.Int64 }

// Open reports true at most once in each period.
func (g *Gate) Open(now time.Time, period time.Duration) bool {
	at, next := now.Sub(epoch), g.next.Load()
	return (next == 0 || int64(at) >= next) && g.next.CompareAndSwap(next, int64(at+period))
}
