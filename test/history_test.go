package test

import (
	"fmt"
	"slices"
	"time"

	"github.com/jaunt/jaunt/internal/testkit/process"
)

const (
	promisedLoss = 100 * time.Millisecond
	// A starved thread or a stalled disk can delay one write of the journal while redirects go on. So most kills must
	// keep within promisedLoss, and every kill within toleratedLoss.
	toleratedLoss = time.Second
	// powerCutAllowance is what a power cut may lose beyond each of those, since the journal is synced less often.
	powerCutAllowance = time.Second - promisedLoss
	// longestStep is the most that the wait between two answers counts for. The rest of it is the machine standing still.
	longestStep = 5 * time.Millisecond
)

// history is what the callers were told.
type history struct {
	writes []write
	runs   []run
}

// write is one acknowledged link. Its title is unique, and so tells a retry that was applied twice.
type write struct {
	// link has the destination of the last acknowledged edit.
	link process.Link
	// unanswered is the destination of an edit that may or may not have been applied.
	unanswered string
}

// run is the life of one process, in which every click goes to one link and comes from another visitor.
type run struct {
	code string
	// sent includes the clicks that got no answer.
	sent int64
	// answered holds each answer's time, in order.
	answered []time.Duration
	killed   bool
	// allowance is the loss that is not held against the kill.
	allowance time.Duration
}

// state is what the server shows afterwards.
type state struct {
	links []process.Link
	// These two are by code.
	locations map[string]string
	stats     map[string]process.Stats
}

type violations []string

func (v *violations) add(format string, args ...any) { *v = append(*v, fmt.Sprintf(format, args...)) }

func judge(h history, s state) violations {
	return slices.Concat(judgeWrites(h.writes, s), judgeUniqueness(h.writes, s.links), judgeClicks(h.runs, s))
}

// judgeWrites checks that every acknowledged write is there, and redirects.
func judgeWrites(writes []write, s state) (found violations) {
	byTitle := make(map[string]process.Link, len(s.links))
	for _, link := range s.links {
		if _, again := byTitle[link.Title]; again {
			found.add("applied twice: %s", link.Title)
		}
		byTitle[link.Title] = link
	}
	for _, w := range writes {
		got, present := byTitle[w.link.Title]
		delete(byTitle, w.link.Title)
		switch {
		case !present:
			found.add("lost link: %+v", w.link)
		case got.ID != w.link.ID || got.Code != w.link.Code:
			found.add("altered link: %+v became %+v", w.link, got)
		case got.URL != w.link.URL && (w.unanswered == "" || got.URL != w.unanswered):
			found.add("lost edit: %+v became %+v", w.link, got)
		case s.locations[got.Code] != got.URL:
			found.add("wrong redirect: %+v leads to %q", got, s.locations[got.Code])
		}
	}
	// Every create is retried until it is answered, so nothing else may be there.
	for _, link := range byTitle {
		found.add("unacknowledged link: %+v", link)
	}
	return found
}

// judgeUniqueness looks both at what was acknowledged and at what is stored, since a lost link is only in the first.
func judgeUniqueness(writes []write, stored []process.Link) (found violations) {
	links := slices.Clone(stored)
	for _, w := range writes {
		links = append(links, w.link)
	}
	titleOfID, titleOfCode := map[int64]string{}, map[string]string{}
	for _, link := range links {
		if title, seen := titleOfID[link.ID]; seen && title != link.Title {
			found.add("repeated ID: %d went to %s and %s", link.ID, title, link.Title)
		}
		if title, seen := titleOfCode[link.Code]; seen && title != link.Title {
			found.add("repeated code: %s went to %s and %s", link.Code, title, link.Title)
		}
		titleOfID[link.ID], titleOfCode[link.Code] = link.Title, link.Title
	}
	return found
}

func judgeClicks(runs []run, s state) (found violations) {
	counters := make(map[string]int64, len(s.links))
	for _, link := range s.links {
		counters[link.Code] = link.Clicks
	}
	var losses []time.Duration
	for i, r := range runs {
		stats := s.stats[r.code]
		if stats.Clicks != stats.Visitors || stats.Clicks > r.sent {
			found.add("click counted twice: run %d sent %d and has %+v", i, r.sent, stats)
		}
		if counters[r.code] != stats.Clicks {
			found.add("counter disagrees: run %d counts %d and stored %d", i, counters[r.code], stats.Clicks)
		}
		if !r.killed {
			if stats.Clicks < int64(len(r.answered)) {
				found.add("clean stop lost clicks: run %d answered %d and stored %d", i, len(r.answered), stats.Clicks)
			}
			continue
		}
		loss := r.loss(stats.Clicks) - r.allowance
		losses = append(losses, loss)
		if loss > toleratedLoss {
			found.add("kill lost old clicks: the last %v of run %d", loss, i)
		}
	}
	slices.Sort(losses)
	if len(losses) > 0 && losses[len(losses)/2] > promisedLoss {
		found.add("most kills lost over %v: %v", promisedLoss, losses)
	}
	return found
}

// loss is how long the server took to answer the last clicks, as many as are missing.
func (r run) loss(stored int64) (total time.Duration) {
	for i := stored + 1; i < int64(len(r.answered)); i++ {
		total += min(r.answered[i]-r.answered[i-1], longestStep)
	}
	return total
}
