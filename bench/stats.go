package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/http"
	"time"

	"github.com/jaunt/jaunt/internal/testkit/process"
)

// question is a query of GET /stats, and a condition in SQL for the same clicks.
type question struct{ name, query, condition string }

func (h *history) questions() (all []question) {
	has := func(column, value string) string {
		return fmt.Sprintf(" AND %[1]s_id IN (SELECT id FROM texts WHERE text = '%[1]s-%[2]s')", column, value)
	}
	monthAgo := h.End.AddDate(0, 0, -30)
	for _, rank := range []int{1, min(100, len(h.Ranked))} {
		l := h.Ranked[rank-1]
		name, query, condition := fmt.Sprint("Link ranked ", rank), "code="+l.Code, fmt.Sprint("link_id = ", l.ID)
		all = append(all, question{name, query, condition},
			question{name + ", one country and device", query + "&country=country-0&device=device-0", condition + has("country", "0") + has("device", "0")},
			question{name + ", by day in Kathmandu", query + "&group_by=day&tz=Asia/Kathmandu", condition},
			question{name + ", by referrer", query + "&group_by=referrer", condition},
			question{name + ", 30 days by hour", query + "&group_by=hour&from=" + monthAgo.UTC().Format(time.RFC3339),
				fmt.Sprintf("%s AND epoch(clicked_at) >= %d", condition, monthAgo.Unix())})
	}
	return append(all, question{"Everything by day in Berlin", "group_by=day&tz=Europe/Berlin", "true"},
		question{"Everything by link", "group_by=link", "true"}, everything)
}

var everything = question{"Everything", "", "true"}

func defineStats(flags *flag.FlagSet) runner {
	rounds := countFlag(flags, "rounds", 3, "interleaved rounds")
	clicks := countFlag(flags, "clicks", 100_000_000, "clicks of one year")
	links := countFlag(flags, "links", 100_000, "links that share them")
	duration := flags.Duration("duration", 10*time.Second, "length of a round of redirects")
	data := flags.String("data", "", "a folder to keep the loaded clicks in, and to use again (default a temporary one)")
	return func(ctx context.Context) ([]table, error) {
		load, err := newWrk(*duration, 0)
		if err == nil && *data == "" {
			*data, err = process.TempDir()
		}
		if err != nil {
			return nil, err
		}
		h, err := openHistory(ctx, *data, int(*links), int(*clicks))
		if err != nil {
			return nil, err
		}
		server, err := process.Start(ctx, process.Options{Data: *data, Key: h.Key})
		if err != nil {
			return nil, err
		}
		defer server.Kill()
		if _, err := server.WaitWarm(ctx); err != nil {
			return nil, err
		}
		alone, err := h.timeQuestions(server.Client, int(*rounds))
		if err != nil {
			return nil, err
		}
		meanwhile, err := h.redirectMeanwhile(ctx, server, load, int(*rounds))
		return []table{alone, meanwhile}, errors.Join(err, server.Stop())
	}
}

func ask[T any](client *process.Client, path string) (T, error) {
	return process.Call[T](client, process.Request{Method: http.MethodGet, Path: path})
}

// answer times a question about the loaded clicks, and checks the answer.
func (h *history) answer(client *process.Client, q question) (time.Duration, error) {
	start := time.Now()
	got, err := ask[struct {
		process.Stats
		Rows []struct{ Clicks int64 }
		Next string `json:"next_cursor"`
	}](client, "/stats?to="+h.End.UTC().Format(time.RFC3339)+"&"+q.query)
	elapsed := time.Since(start)
	if err != nil {
		return 0, err
	}
	var inRows int64
	for _, row := range got.Rows {
		inRows += row.Clicks
	}
	if want := h.Totals[q.condition]; got.Stats != want || len(got.Rows) > 0 && got.Next == "" && inRows != want.Clicks {
		return 0, fmt.Errorf("%s: got %+v with %d clicks in rows, want %+v", q.name, got.Stats, inRows, want)
	}
	return elapsed, nil
}

func (h *history) timeQuestions(client *process.Client, rounds int) (table, error) {
	questions := h.questions()
	times := make([][]time.Duration, len(questions))
	t := table{
		caption: fmt.Sprintf("`GET /stats` over %s clicks of %s links, with default settings; medians of %d interleaved rounds. "+
			"Every answer has exact visitors and addresses, and is checked against plain SQL.",
			whole(float64(h.Clicks)), whole(float64(len(h.Codes))), rounds),
		columns: []string{"Query", "Clicks", "Visitors", "Median ms", "First ms"},
	}
	for round := range rounds {
		log.Printf("round %d of the queries", round+1)
		for i, q := range questions {
			elapsed, err := h.answer(client, q)
			if err != nil {
				return t, err
			}
			times[i] = append(times[i], elapsed)
		}
	}
	for i, q := range questions {
		totals := h.Totals[q.condition]
		t.add(q.name, whole(float64(totals.Clicks)), whole(float64(totals.Visitors)),
			whole(median(times[i], milliseconds)), whole(milliseconds(times[i][0])))
	}
	return t, nil
}

func (h *history) redirectMeanwhile(ctx context.Context, server *process.Server, load *wrk, rounds int) (t table, err error) {
	var calm, busy []wrkResult
	var times []time.Duration
	for round := range rounds {
		log.Printf("round %d of the redirects", round+1)
		without, err := h.redirects(ctx, server, load, func(context.Context) error { return nil })
		if err != nil {
			return t, err
		}
		with, err := h.redirects(ctx, server, load, func(running context.Context) error {
			for more := true; more; more = running.Err() == nil {
				elapsed, err := h.answer(server.Client, everything)
				if err != nil {
					return err
				}
				times = append(times, elapsed)
			}
			return nil
		})
		if err != nil {
			return t, err
		}
		calm, busy = append(calm, without), append(busy, with)
	}
	_, peak, err := residentBytes(server.PID())
	t = table{
		caption: fmt.Sprintf("Zipf redirects from wrk, as fast as %d connections go, on the same cores; medians of %d interleaved rounds of %v. "+
			"Every click was stored. The server's resident memory peaked at %s MiB.", connections, rounds, load.duration, mebibytes(peak)),
		columns: []string{"Meanwhile", "Redirects/s", "P99 ms", "Query ms"},
	}
	p99 := func(r wrkResult) float64 { return milliseconds(r.p99) }
	t.add("Nothing", whole(median(calm, wrkResult.rate)), tenths(median(calm, p99)), "")
	t.add("Everything is counted, without a pause", whole(median(busy, wrkResult.rate)), tenths(median(busy, p99)), whole(median(times, milliseconds)))
	return t, err
}

// redirects runs wrk beside other work, whose context ends when wrk does.
func (h *history) redirects(ctx context.Context, server *process.Server, load *wrk, beside func(context.Context) error) (r wrkResult, err error) {
	before, _, err := settle(ctx, server)
	if err != nil {
		return r, err
	}
	running, stop := context.WithCancel(ctx)
	besideErr := make(chan error)
	go func() { besideErr <- beside(running) }()
	r, err = load.measure(ctx, server.URL, zipfMix, h.Codes)
	stop()
	if err := errors.Join(err, <-besideErr); err != nil {
		return r, err
	}
	after, _, err := settle(ctx, server)
	if err != nil {
		return r, err
	}
	return r, checkRecorded("clicks stored", after.Clicks.Stored-before.Clicks.Stored, r.answers)
}
