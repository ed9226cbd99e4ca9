package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/jaunt/jaunt/internal/testkit/process"
)

// edits times how long the other nodes go on with a link's old destination. It leaves NATS stopped.
func (b *clusterBench) edits(ctx context.Context, count int) (t table, err error) {
	t = table{
		caption: fmt.Sprintf("From the answer to an edit until all %d nodes, which are idle and have the link cached, give the new destination; %d edits.", len(b.loads), count),
		columns: []string{"NATS", "Median ms", "Slowest ms"},
	}
	nodes := make([]*process.Server, len(b.loads))
	for i := range nodes {
		if nodes[i], err = process.Start(ctx, process.Options{Key: b.options.Key, Args: append(b.engines.args(true), "--memory", "128MiB")}); err != nil {
			return t, err
		}
		defer nodes[i].Kill()
	}
	code := b.codes[0]
	await := func(url string) error {
		return onEach(nodes, func(_ int, node *process.Server) error {
			return process.Poll(ctx, time.Millisecond, func() (bool, error) { return node.CheckRedirect(code, url) == nil, nil })
		})
	}
	if err := onEach(nodes, func(_ int, node *process.Server) error { _, err := node.WaitWarm(ctx); return err }); err != nil {
		return t, err
	}
	if err := await(destination(0)); err != nil {
		return t, err
	}
	for _, state := range []string{"up", "down"} {
		times := make([]time.Duration, count)
		for i := range times {
			// Otherwise each edit would come just after a poll.
			time.Sleep(rand.N(200 * time.Millisecond))
			url := fmt.Sprintf("https://example.com/%s/%d", state, i)
			if _, err := nodes[0].Edit(code, url); err != nil {
				return t, err
			}
			began := time.Now()
			if err := await(url); err != nil {
				return t, err
			}
			times[i] = time.Since(began)
		}
		t.add(state, tenths(median(times, milliseconds)), tenths(milliseconds(slices.Max(times))))
		b.engines.nats.Crash()
	}
	return t, nil
}
