package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/jaunt/jaunt/internal/testkit/process"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

const (
	regionWriters = 16
	probeEvery    = 50 * time.Millisecond
)

func defineRegions(flags *flag.FlagSet) runner {
	duration := flags.Duration("duration", 10*time.Second, "how long each load lasts")
	links := countFlag(flags, "links", 100_000, "links that region 2 copies when it joins")
	return func(ctx context.Context) (tables []table, err error) {
		var b regionsBench
		defer b.stop()
		joining, err := b.start(ctx, int(*links))
		if err != nil {
			return nil, err
		}
		lag := table{
			caption: fmt.Sprintf("Two regions on SQLite, each with its NATS server, and both making links for %s. "+
				"Times run from the answer to a custom code in region 1, of which one is made every %s.", *duration, probeEvery),
			columns: []string{"Asked of each region, per second", "Made, both together", "In region 2, median ms", "P99 ms", "No longer provisional, median ms", "P99 ms"},
		}
		for _, rate := range []int{0, 200, 1000, 1_000_000} {
			log.Printf("%d links a second", rate)
			if err := b.measure(ctx, rate, *duration, &lag); err != nil {
				return nil, err
			}
		}
		return []table{joining, lag}, nil
	}
}

type regionsBench struct {
	nats    []*servers.NATS
	regions []*process.Server
	probes  int
}

func (b *regionsBench) stop() {
	for _, region := range b.regions {
		region.Kill()
	}
	for _, server := range b.nats {
		server.Stop()
	}
}

// start fills an installation without regions, makes it region 1, and times the joining of another.
func (b *regionsBench) start(ctx context.Context, links int) (t table, err error) {
	for range 2 {
		server, err := servers.StartNATS()
		if err != nil {
			return t, err
		}
		b.nats = append(b.nats, server)
	}
	alone, err := process.Start(ctx, process.Options{})
	if err != nil {
		return t, err
	}
	defer alone.Kill()
	for made := 0; made < links && err == nil; made += 1000 {
		drafts := make([]process.Draft, min(1000, links-made))
		for i := range drafts {
			drafts[i].URL = destination(made + i)
		}
		_, err = alone.CreateAll("", drafts)
	}
	if err = errors.Join(err, alone.Stop()); err != nil {
		return t, err
	}
	for i, data := range []string{alone.Data, ""} {
		region, err := process.Start(ctx, process.Options{Data: data, Key: alone.Key, Args: []string{
			"--region", fmt.Sprint(i + 1), "--nats", b.nats[i].URL, "--region-nats", b.nats[1-i].URL,
		}})
		if err != nil {
			return t, err
		}
		b.regions = append(b.regions, region)
	}
	t = table{caption: "From the start of region 2 until it is ready.", columns: []string{"Links", "Seconds"}}
	t.add(whole(float64(links)), tenths(b.regions[1].ReadyAfter.Seconds()))
	return t, nil
}

func (b *regionsBench) measure(ctx context.Context, rate int, duration time.Duration, t *table) error {
	var made atomic.Int64
	work, ctx := errgroup.WithContext(ctx)
	began := time.Now()
	for _, region := range b.regions {
		for writer := 0; writer < regionWriters && rate > 0; writer++ {
			work.Go(func() error { return write(region, began, duration, rate, writer, &made) })
		}
	}
	arrived, settled := make([]time.Duration, duration/probeEvery), make([]time.Duration, duration/probeEvery)
	for i := range arrived {
		b.probes++
		code := fmt.Sprint("probe-", b.probes)
		time.Sleep(time.Until(began.Add(time.Duration(i) * probeEvery)))
		work.Go(func() error { return b.probe(ctx, code, &arrived[i], &settled[i]) })
	}
	if err := work.Wait(); err != nil {
		return err
	}
	asked := whole(float64(rate))
	if rate > 100_000 {
		asked = fmt.Sprintf("All that %d callers can", regionWriters)
	}
	p99 := func(times []time.Duration) string {
		return whole(milliseconds(slices.Sorted(slices.Values(times))[len(times)*99/100]))
	}
	t.add(asked, whole(float64(made.Load())/duration.Seconds()),
		whole(median(arrived, milliseconds)), p99(arrived), whole(median(settled, milliseconds)), p99(settled))
	return nil
}

// write makes one writer's share of links at a rate.
func write(region *process.Server, began time.Time, duration time.Duration, rate, writer int, made *atomic.Int64) error {
	c, err := dialCaller(region, began.Add(duration+time.Minute))
	if err != nil {
		return err
	}
	defer c.conn.Close()
	for number := writer; ; number += regionWriters {
		if time.Sleep(time.Until(began.Add(time.Duration(number) * time.Second / time.Duration(rate)))); time.Since(began) > duration {
			return nil
		}
		if _, err := c.create("/links", fmt.Sprintf(`{"url": %q}`, destination(number))); err != nil {
			return err
		}
		made.Add(1)
	}
}

// probe reads through the API, since a visit would fetch the link before it has arrived.
func (b *regionsBench) probe(ctx context.Context, code string, arrived, settled *time.Duration) error {
	if _, err := b.regions[0].Create("", process.Draft{URL: destination(0), Code: code}); err != nil {
		return err
	}
	began := time.Now()
	await := func(region *process.Server, done func(process.Link) bool) error {
		return process.Poll(ctx, 2*time.Millisecond, func() (bool, error) {
			// Probes that wait long must not become the load.
			time.Sleep(time.Since(began) / 10)
			l, err := process.Call[process.Link](region.Client, process.Request{Method: http.MethodGet, Path: "/links/" + code})
			if refusal, is := errors.AsType[*process.Refusal](err); is && refusal.Status == http.StatusNotFound {
				return false, nil
			}
			return err == nil && done(l), err
		})
	}
	err := await(b.regions[1], func(process.Link) bool { return true })
	if *arrived = time.Since(began); err == nil {
		err = await(b.regions[0], func(l process.Link) bool { return !l.Provisional })
	}
	*settled = time.Since(began)
	return err
}
