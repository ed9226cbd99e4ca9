package shlink

import (
	"slices"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/miss"
	"github.com/jaunt/jaunt/internal/page"
)

const baseURL, invalidShortURL, regular404 = "base_url", "invalid_short_url", "regular_404"

// eachMissed visits the space's domains whose misses the caller may see. A domain keeps no more than one page of them.
func (c *call) eachMissed(visit func(host string, misses []miss.Miss) error) error {
	usable, err := c.Domains.Usable(c, c.caller)
	for i := 0; i < len(usable) && err == nil; i++ {
		var found page.Of[miss.Miss]
		if found, err = c.Misses.List(c, c.caller, usable[i].Host, page.Request{Limit: page.MaxItems}); err == nil {
			err = visit(usable[i].Host, found.Items)
		} else if fault.Is(err, fault.Forbidden) {
			err = nil
		}
	}
	return err
}

func visitsIn(misses []miss.Miss) (visits int64) {
	for i := range misses {
		visits += misses[i].Count
	}
	return visits
}

func (c *call) deleteOrphanVisits() error {
	var gone deleted
	err := c.eachMissed(func(host string, misses []miss.Miss) error {
		gone.Visits += visitsIn(misses)
		return c.Misses.Clear(c, c.caller, host)
	})
	return answer(c, gone, err)
}

// orphanRun stands for visits that look alike. Jaunt counts misses by path, and knows when the first and the last
// came, so those in between have the date of the last.
type orphanRun struct {
	*miss.Miss
	home  *domain.Domain
	at    time.Time
	count int64
}

func typeOf(m *miss.Miss) string {
	switch {
	case m.Kind() == miss.Root:
		return baseURL
	case strings.Count(m.Path, "/") == 1:
		return invalidShortURL
	}
	return regular404
}

func (r *orphanRun) visit() visit {
	v := visit{Date: dateOf(r.at), VisitedURL: r.home.ShortURL(strings.TrimPrefix(r.Path, "/")), Type: typeOf(r.Miss)}
	if r.Referrer != "" {
		v.Referer = "https://" + r.Referrer
	}
	return v
}

func (c *call) orphanVisits() error {
	in := c.query
	kind, part, p := in.choice("type", baseURL, invalidShortURL, regular404), in.text("domain"), in.paging(everything, maxStreamed)
	from, to := in.period()
	if err := in.err(); err != nil {
		return err
	}
	if part == defaultDomain {
		part = c.Links.Domains.Default().Host
	}
	var runs []orphanRun
	var total int64
	err := c.eachMissed(func(host string, misses []miss.Miss) error {
		if !strings.Contains(host, strings.ToLower(part)) {
			return nil
		}
		home := c.Links.Domains.ByHost(host)
		for i := range misses {
			m := &misses[i]
			for _, run := range []orphanRun{{m, home, m.LastSeen, m.Count - 1}, {m, home, m.FirstSeen, 1}} {
				if (kind == "" || kind == typeOf(m)) && !run.at.Before(from) && (to.IsZero() || run.at.Before(to)) {
					runs, total = append(runs, run), total+run.count
				}
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	slices.SortStableFunc(runs, func(a, b orphanRun) int { return b.at.Compare(a.at) })
	return sendPage(c, "visits", p, total, func(yield func([]orphanRun, error) bool) {
		var start int64
		for i := range runs {
			for range min(start+runs[i].count, p.Offset+p.Limit) - max(start, p.Offset) {
				if !yield(runs[i:i+1], nil) {
					return
				}
			}
			start += runs[i].count
		}
	}, (*orphanRun).visit)
}
