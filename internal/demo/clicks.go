package demo

import (
	"context"
	"math"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/link"
)

const (
	pastDays = 90
	// pausedFor is how long a paused link has had no clicks.
	pausedFor = 8 * day
	// flushEvery keeps the journal's buffers from filling, which would drop clicks.
	flushEvery = 10_000
)

// weekdays, from Sunday, scale a day's clicks.
var weekdays = [7]float64{0.55, 1, 1.12, 1.08, 1, 0.86, 0.5}

func (d *Demo) addPastClicks(ctx context.Context) error {
	d.audience = newAudience(d.Places, d.random)
	var visits []click.Visit
	// Tomorrow has begun in the east.
	for ago := pastDays; ago >= -1; ago-- {
		midnight := d.now.Truncate(day).AddDate(0, 0, -ago)
		growth := 1 - 0.003*float64(ago)
		mood := weekdays[midnight.Weekday()] * growth * (0.92 + 0.16*d.random.Float64())
		for i := range d.links {
			l := &d.links[i]
			novelty := 1 + 1.5*math.Exp(-max(midnight.Sub(l.CreatedAt).Hours(), 0)/72)
			for range int(float64(l.sample.daily)*mood*novelty*(0.7+0.6*d.random.Float64()) + d.random.Float64()) {
				who := d.visitorOf(l)
				at := midnight.Add((hours.draw(d.random)-who.hoursEast)*time.Hour + time.Duration(d.random.Int64N(int64(time.Hour))))
				if d.wasLive(l, at) {
					visits = append(visits, d.visit(&l.Link, who, at))
				}
			}
		}
	}
	slices.SortFunc(visits, func(a, b click.Visit) int { return a.At.Compare(b.At) })
	for some := range slices.Chunk(visits, flushEvery) {
		for i := range some {
			d.Clicks.Record(uint32(i*16/len(some)), &some[i])
		}
		if err := d.Clicks.Flush(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (d *Demo) wasLive(l *madeLink, at time.Time) bool {
	if at.Before(l.CreatedAt) || at.After(d.now) {
		return false
	}
	status := l.Link.Status(at)
	return status.Redirects() || status == link.StatusPaused && d.now.Sub(at) > pausedFor
}

func (d *Demo) visitorOf(l *madeLink) visitor {
	if strings.Contains(l.sample.tags, "中文") {
		return d.audience.draw(d.random, chineseCountries)
	}
	return d.audience.draw(d.random, countries)
}

func (d *Demo) visit(l *link.Link, who visitor, at time.Time) click.Visit {
	from, known := referrers[l.Source]
	if !known {
		from = referrers[""]
	}
	v := click.Visit{
		At: at, LinkID: l.ID, SpaceID: l.SpaceID, DomainID: l.DomainID, Source: l.Source, Address: who.address,
		UserAgent: []byte(who.agent), AcceptLanguage: []byte(who.language), Referrer: []byte(from.draw(d.random)),
	}
	destination := l.URL
	var total int64
	for _, variant := range l.Behaviour().Variants {
		// Each takes the place of those before it with its share of the weights so far.
		if total += variant.Weight; total > 0 && d.random.Int64N(total) < variant.Weight {
			v.Variant, destination = variant.Name, variant.URL
		}
	}
	if parsed, err := url.Parse(destination); err == nil {
		v.Campaign = []byte(parsed.RawQuery)
	}
	return v
}

// Trickle adds a click every few seconds until ctx ends. It follows Fill.
func (d *Demo) Trickle(ctx context.Context) {
	popular := make(choices[*madeLink], len(d.links))
	for i := range d.links {
		popular[i].weight, popular[i].value = d.links[i].sample.daily, &d.links[i]
	}
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Duration(500+d.random.IntN(4000)) * time.Millisecond):
		}
		made, now := popular.draw(d.random), time.Now()
		// The link may have been edited, paused or deleted since.
		l, found, err := d.Links.Store.LinkByCode(ctx, made.DomainID, made.Code)
		if err == nil && found && l.Status(now).Redirects() && !d.Links.IsStopped(&l) {
			d.Clicks.Record(0, new(d.visit(&l, d.visitorOf(made), now)))
		}
	}
}
