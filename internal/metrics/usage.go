package metrics

import (
	"context"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/jaunt/jaunt/internal/code"
	"github.com/jaunt/jaunt/internal/quota"
	"github.com/jaunt/jaunt/internal/sequence"
)

var (
	codeSpace    = describe("jaunt_code_space_used_ratio", "Share of the IDs that codes of this length serve. At 1, new codes are longer.", "alphabet", "length")
	activeLinks  = describe("jaunt_daily_active_links", "Links that people have clicked in the last 24 hours.")
	quotaUsed    = describe("jaunt_quota_used_ratio", "The largest share of its quota that any holder has used.", "holder", "quota")
	quotaHolders = describe("jaunt_quota_holders", "Holders that have used 80% of their quota (near) or all of it (full).", "holder", "quota", "state")
)

// CodeSpace reads one row, and so also tells whether the database answers.
func CodeSpace(db sequence.Store) *Reading {
	return newReading("database", 5*time.Second, minRest, func(ctx context.Context) (figures []prometheus.Metric, err error) {
		links, _, err := db.Sequence(ctx, sequence.Links)
		for _, alphabet := range []code.Alphabet{code.Base62, code.Readable, code.Lowercase} {
			for length := code.MinLength; length <= code.DefaultLength+1; length++ {
				used := float64(links.Next) / code.Format{Alphabet: alphabet, Length: length}.Capacity()
				figures = append(figures, figure(codeSpace, min(used, 1), string(alphabet), strconv.Itoa(length)))
			}
		}
		return figures, err
	})
}

// ActiveLinks asks the warehouse, where its cost follows the day's clicks and not the number of links.
func ActiveLinks(count func(ctx context.Context, since time.Time) (int64, error)) *Reading {
	return newReading("active_links", 2*time.Minute, maxRest, func(ctx context.Context) ([]prometheus.Metric, error) {
		active, err := count(ctx, time.Now().Add(-24*time.Hour))
		return []prometheus.Metric{figure(activeLinks, float64(active))}, err
	})
}

func Quotas(quotas *quota.Service, census quota.Census) *Reading {
	return newReading("quotas", 2*time.Minute, maxRest, func(ctx context.Context) (figures []prometheus.Metric, err error) {
		pressures, err := quotas.Pressures(ctx, census, time.Now())
		for _, kind := range []quota.Kind{quota.OfSpace, quota.OfAccount} {
			for _, measure := range quota.Measures {
				p, holder, name := pressures[quota.Class{Kind: kind, Measure: measure}], string(kind), string(measure)
				figures = append(figures, figure(quotaUsed, p.Fullest, holder, name),
					figure(quotaHolders, float64(p.Near), holder, name, "near"), figure(quotaHolders, float64(p.Full), holder, name, "full"))
			}
		}
		return figures, err
	})
}
