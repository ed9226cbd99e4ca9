package test

import (
	"bytes"
	"encoding/csv"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/testkit/process"
)

// finish ends the load, and compares what its callers were told with what the cluster holds.
func (c *cluster) finish(t *testing.T) {
	l := c.load
	l.awaitClicks(t, leastVisits-l.visited.Load())
	l.stop()
	// A stop adds a node's clicks to the link's count.
	var stopping sync.WaitGroup
	for _, node := range c.nodes {
		waitStored(t, node)
		_, err := node.WaitPublished(t.Context())
		check(t, err)
	}
	for _, node := range c.nodes[1:] {
		stopping.Go(func() {
			if err := node.Stop(); err != nil {
				t.Error(err)
			}
		})
	}
	stopping.Wait()

	last, writes := c.nodes[0], []write{{link: l.target}}
	for _, w := range slices.Concat(l.writers, l.probes) {
		writes = append(writes, w.writes...)
	}
	wantSound(t, last, history{writes: writes})
	slices.Sort(l.ids)
	if distinct := len(slices.Compact(slices.Clone(l.ids))); distinct != len(l.ids) || distinct == 0 {
		t.Errorf("of %d IDs, %d are distinct", len(l.ids), distinct)
	}

	visits := l.visits[:l.visited.Load()]
	times, total := storedVisits(t, last, len(visits))
	counted, err := process.Call[process.Link](last.Client, process.Request{Method: http.MethodGet, Path: "/links/" + l.target.Code})
	if check(t, err); counted.Clicks != total {
		t.Errorf("the link counts %d clicks, and the warehouse has %d", counted.Clicks, total)
	}
	found, failed, lostFor := l.judgeVisits(visits, times)
	if len(found) > 0 {
		t.Errorf("%d violations, first:\n%s", len(found), strings.Join(found[:min(len(found), 20)], "\n"))
	}
	t.Logf("%d links, %d IDs, %d redirects of which %d failed, %d clicks stored; the kill lost the last %v",
		len(writes), len(l.ids), len(visits), failed, total, lostFor)
}

// storedVisits says how often the warehouse has each visit.
func storedVisits(t *testing.T, node *process.Server, visits int) (times []int, total int64) {
	answer, err := node.Visit(http.MethodGet, "api/v1/clicks/export", http.Header{"Authorization": {"Bearer " + node.Key}})
	check(t, err)
	rows, err := csv.NewReader(bytes.NewReader(answer.Body)).ReadAll()
	if err != nil || answer.Status != http.StatusOK {
		t.Fatalf("the export gave %d, %v", answer.Status, err)
	}
	times = make([]int, visits)
	for _, row := range rows[1:] {
		number, err := strconv.Atoi(strings.TrimPrefix(row[slices.Index(rows[0], "referrer_url")], visitReferrer))
		check(t, err)
		times[number]++
	}
	return times, int64(len(rows) - 1)
}

func (l *clusterLoad) judgeVisits(visits []visit, times []int) (found violations, failed int, lostFor time.Duration) {
	var firstFailure error
	for number, v := range visits {
		// nginx sends a visit that the killed node had not answered to another, so two may have recorded it.
		metKill := v.sent.Before(l.killed) && v.answered.After(l.killing)
		switch {
		case times[number] > 2 || times[number] == 2 && !metKill:
			found.add("click counted twice: visit %d", number)
		case v.err != nil:
			if failed++; failed == 1 {
				firstFailure = v.err
			}
		case times[number] > 0:
		case v.sent.After(l.killed) || l.killing.Sub(v.answered) > toleratedLoss:
			found.add("lost click: visit %d, %v after the start", number, v.sent.Sub(l.began))
		default:
			lostFor = max(lostFor, l.killing.Sub(v.answered))
		}
	}
	if failed*10_000 >= len(visits) {
		found.add("%d of %d cached redirects failed, first: %v", failed, len(visits), firstFailure)
	}
	return found, failed, lostFor
}

func TestTheJudgeOfAClustersVisitsFindsPlantedFaults(t *testing.T) {
	at := func(seconds float64) time.Time { return time.Unix(0, int64(seconds*1e9)) }
	l := &clusterLoad{began: at(0), killing: at(10), killed: at(10.1)}
	for _, c := range []struct {
		visit visit
		times int
		want  string
	}{
		{visit{at(5), at(5), nil}, 1, ""}, {visit{at(9.95), at(9.95), nil}, 0, ""}, {visit{at(9.9), at(10.2), nil}, 2, ""},
		{visit{at(5), at(5), nil}, 0, "lost"}, {visit{at(11), at(11), nil}, 0, "lost"}, {visit{at(9.9), at(9.95), nil}, 2, "twice"},
		{visit{at(5), at(5), http.ErrAbortHandler}, 0, "failed"},
	} {
		found, _, _ := l.judgeVisits([]visit{c.visit}, []int{c.times})
		if got := strings.Join(found, ""); !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%+v gave %q", c, got)
		}
	}
}
