// Package pause lets background work wait without holding up a stop.
package pause

import (
	"context"
	"time"
)

// For waits for a period, and reports false if ctx ended first.
func For(ctx context.Context, period time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(period):
		return true
	}
}
