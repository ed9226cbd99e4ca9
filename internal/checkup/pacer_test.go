package checkup

import (
	"context"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestPacerSpacesTheVisitsToEachHost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, began := NewPacer(time.Second), time.Now()
		var mu sync.Mutex
		var visits []string
		var running sync.WaitGroup
		visit := func(ctx context.Context, name string, urgent bool) {
			running.Go(func() {
				p.do(ctx, name[:1], urgent, func() bool {
					mu.Lock()
					visits = append(visits, name+" "+time.Since(began).String())
					mu.Unlock()
					time.Sleep(2 * time.Second)
					return true
				})
			})
			synctest.Wait()
		}
		leaving, leave := context.WithCancel(t.Context())
		visit(t.Context(), "a1", false)
		visit(leaving, "a2", false)
		visit(t.Context(), "a3", false)
		visit(t.Context(), "a4", true)
		visit(t.Context(), "b1", false)
		leave()
		running.Wait()
		time.Sleep(2 * time.Second)
		p.mu.Lock()
		defer p.mu.Unlock()
		if want := []string{"a1 0s", "b1 0s", "a4 3s", "a3 6s"}; !slices.Equal(visits, want) || len(p.lines) > 0 {
			t.Errorf("got %v, want %v; %d hosts are remembered", visits, want, len(p.lines))
		}
	})
}
