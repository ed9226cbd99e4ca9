package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/testkit/process"
)

// feedSetup is a server with a feed of so many hosts, or with none.
type feedSetup struct {
	hosts   int
	options process.Options
	rounds  []redirectRound
}

func defineBlocklist(flags *flag.FlagSet) runner {
	rounds := countFlag(flags, "rounds", 5, "interleaved rounds")
	links := countFlag(flags, "links", 100_000, "links to ask for")
	hosts := countFlag(flags, "hosts", 1_000_000, "hosts in the feed")
	duration := flags.Duration("duration", 10*time.Second, "length of a round")
	warmUp := flags.Duration("warm-up", 2*time.Second, "unmeasured load before each round")
	return func(ctx context.Context) ([]table, error) {
		load, err := newWrk(*duration, *warmUp)
		if err != nil {
			return nil, err
		}
		return benchBlocklist(ctx, load, int(*links), int(*hosts), int(*rounds))
	}
}

func listedHost(number int) string { return handleOf(number) + ".example" }

func writeFeed(hosts int) (string, error) {
	dir, err := process.TempDir()
	if err != nil {
		return "", err
	}
	var content []byte
	for number := range hosts {
		content = fmt.Appendln(content, "0.0.0.0", listedHost(number))
	}
	path := filepath.Join(dir, "hosts")
	return path, os.WriteFile(path, content, 0o600)
}

func benchBlocklist(ctx context.Context, load *wrk, links, hosts, rounds int) ([]table, error) {
	log.Printf("creating %d links and a feed of %d hosts", links, hosts)
	options, codes, err := prepareLinks(ctx, process.Options{}, nil, links)
	if err != nil {
		return nil, err
	}
	feed, err := writeFeed(hosts)
	if err != nil {
		return nil, err
	}
	bare, listed := &feedSetup{options: options}, &feedSetup{hosts: hosts, options: options}
	listed.options.Args = slices.Concat(options.Args, []string{"--blocklist-feeds", feed})
	setups := []*feedSetup{bare, listed}
	for _, s := range setups {
		if err := s.check(ctx); err != nil {
			return nil, err
		}
	}
	for round := range rounds {
		for _, s := range setups {
			r, err := jauntRound(ctx, s.options, load, zipfMix, codes)
			if err != nil {
				return nil, fmt.Errorf("%d hosts: %w", s.hosts, err)
			}
			log.Printf("round %d, %d hosts: %v", round+1, s.hosts, r)
			s.rounds = append(s.rounds, r)
		}
	}

	t := table{
		caption: fmt.Sprintf("Zipf redirects over %s links, %d connections, the server on one core and wrk on another; medians of %d "+
			"interleaved rounds of %v.", whole(float64(links)), connections, rounds, load.duration),
		columns: []string{"Feed hosts", "Redirects/s", "CPU µs each", "P99 ms", "Rate against none", "Ready ms", "Resident MiB", "Peak MiB"},
	}
	for _, s := range setups {
		t.add(whole(float64(s.hosts)), whole(median(s.rounds, redirectRound.rate)), tenths(median(s.rounds, redirectRound.cpuEach)),
			tenths(median(s.rounds, redirectRound.p99Millis)), hundredths(medianRatio(s.rounds, bare.rounds, redirectRound.rate)),
			whole(median(s.rounds, func(r redirectRound) float64 { return milliseconds(r.ready) })),
			mebibytes(median(s.rounds, func(r redirectRound) float64 { return r.resident })),
			mebibytes(median(s.rounds, func(r redirectRound) float64 { return r.peakResident })))
	}
	return []table{t}, nil
}

// check makes sure that the whole feed is in force, or none.
func (s *feedSetup) check(ctx context.Context) error {
	server, err := process.Start(ctx, s.options)
	if err != nil {
		return err
	}
	defer server.Kill()
	status, err := process.Call[client.BlocklistStatus](server.Client, process.Request{Method: http.MethodGet, Path: "/blocklist/status"})
	if err != nil {
		return err
	}
	loaded := 0
	for _, feed := range status.Feeds {
		loaded += feed.Entries
	}
	verdict, err := process.Call[client.BlocklistVerdict](server.Client, process.Request{
		Method: http.MethodGet, Path: "/blocklist/check?url=" + url.QueryEscape("https://"+listedHost(s.hosts/2)),
	})
	if err != nil {
		return err
	}
	if loaded != s.hosts || verdict.Blocked != (s.hosts > 0) {
		return fmt.Errorf("of %d hosts, %d are loaded, and the verdict on one is %+v", s.hosts, loaded, verdict)
	}
	return server.Stop()
}
