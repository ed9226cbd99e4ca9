package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/jaunt/jaunt/internal/testkit/process"
)

const soakMemory = "128MiB"

// A chore is one kind of work. Its turns come one after another, and are numbered from 0.
type chore struct {
	name  string
	every time.Duration
	do    func(ctx context.Context, turn int) error
	turns int
}

func defineSoak(flags *flag.FlagSet) runner {
	duration := flags.Duration("duration", 15*time.Minute, "length of the work")
	links := countFlag(flags, "links", 30_000, "links of 2 KB that are visited; the default is more than the cache holds")
	clicks := countFlag(flags, "clicks", 3_000_000, "clicks before the work; the default is more than DuckDB's memory holds")
	leeway := countFlag(flags, "leeway", 1, "multiplies the margins, for a run too short to settle")
	return func(ctx context.Context) ([]table, error) {
		if *duration < time.Second {
			return nil, errors.New("-duration must be at least 1s")
		}
		server, err := process.Start(ctx, process.Options{RPC: true, Args: []string{"--memory", soakMemory, "--outbound-allow", "loopback"}})
		if err != nil {
			return nil, err
		}
		defer server.Kill()
		s := &soak{server: server}
		defer s.close()
		if err := s.prepare(ctx, int(*links)); err != nil {
			return nil, err
		}
		if err := s.fillWarehouse(ctx, int(*clicks)); err != nil {
			return nil, err
		}
		tables, err := s.run(ctx, *duration, float64(*leeway))
		if err != nil {
			return nil, fmt.Errorf("%w\nthe server wrote:\n%.4000s", err, server.Output())
		}
		return tables, server.Stop()
	}
}

func (s *soak) run(ctx context.Context, duration time.Duration, leeway float64) ([]table, error) {
	watch := &vitals{server: s.server, began: time.Now(), duration: duration}
	cpuBefore, err := cpuTime(s.server.PID())
	if err != nil {
		return nil, err
	}
	log.Printf("working for %v", duration)
	chores := s.chores()
	workers, failed := errgroup.WithContext(ctx)
	for _, c := range append(chores, &chore{name: "sampling", every: min(time.Second, duration/50), do: watch.sample}) {
		workers.Go(func() error { return c.repeat(failed, watch.began.Add(duration)) })
	}
	if err := workers.Wait(); err != nil {
		return nil, err
	}
	cpuAfter, err := cpuTime(s.server.PID())
	if err != nil {
		return nil, err
	}
	if err := s.checkTotals(ctx); err != nil {
		return nil, err
	}
	figures, err := watch.judge(leeway)
	var done []string
	for _, c := range chores {
		done = append(done, whole(float64(c.turns))+" "+c.name)
	}
	figures.caption = fmt.Sprintf("%v of mixed work with `--memory %s`, which took %s of a core: %s. All %s clicks were counted. %s",
		duration, soakMemory, percent((cpuAfter-cpuBefore).Seconds()/duration.Seconds()), strings.Join(done, ", "),
		whole(float64(s.clicks.Load())), figures.caption)
	if err != nil {
		return nil, fmt.Errorf("%w\n\n%s", err, figures)
	}
	return []table{figures}, nil
}

// repeat skips the turns that a slow one has overrun. It cuts none short at the end, so that all outcomes are known.
func (c *chore) repeat(ctx context.Context, end time.Time) error {
	ticker := time.NewTicker(c.every)
	defer ticker.Stop()
	for ; time.Now().Before(end); c.turns++ {
		if err := c.do(ctx, c.turns); err != nil {
			return fmt.Errorf("%s, turn %d: %w", c.name, c.turns, err)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-ticker.C:
		}
	}
	return nil
}
