package checkup

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/stamp"
)

const (
	// deadAfter is how many rounds in a row a destination must fail.
	deadAfter     = 3
	maxRemembered = 16384
)

// Failures are the destinations of a link that failed their last check.
type Failures struct {
	LinkID  int64
	Streaks []Streak
}

type Streak struct {
	URLDigest int64     `json:"url"`
	Rounds    int       `json:"rounds"`
	Since     time.Time `json:"since"`
	Cause     string    `json:"cause"`
}

// findings are by the digest of a destination.
type findings map[int64]finding

func (h *Health) checkFrom(ctx context.Context, afterID int64) error {
	// Many links often share a destination, such as one for each recipient of a mailing.
	found := findings{}
	for {
		links, err := h.Store.LinksToCheck(ctx, afterID, linksPerPage)
		if err != nil || len(links) == 0 {
			return err
		}
		if len(found) > maxRemembered {
			clear(found)
		}
		h.visitAll(ctx, links, found)
		h.weighSilences(ctx, found)
		if err := ctx.Err(); err != nil {
			return err
		}
		afterID = links[len(links)-1].ID
		if err := h.record(ctx, links, found, afterID); err != nil {
			return err
		}
	}
}

// checked lists the destinations of a link that the health checks look at.
func (h *Health) checked(l *link.Link) []string {
	if !h.mayVisit(l) || !l.Status(time.Now()).Redirects() {
		return nil
	}
	return l.Destinations()
}

func (h *Health) visitAll(ctx context.Context, links []link.Link, found findings) {
	linksByURL := map[string][]int64{}
	for i := range links {
		for _, url := range h.checked(&links[i]) {
			if _, known := found[digestOf(url)]; !known {
				linksByURL[url] = append(linksByURL[url], links[i].ID)
			}
		}
	}
	urlsByHost := map[string][]string{}
	for url := range linksByURL {
		if at, isWeb := targetOf(url); isWeb {
			urlsByHost[at.host] = append(urlsByHost[at.host], url)
		}
	}
	var mu sync.Mutex
	var visiting sync.WaitGroup
	for host, urls := range urlsByHost {
		visiting.Go(func() {
			ofSites := map[string]finding{}
			for _, url := range urls {
				at, _ := targetOf(url)
				f, known := ofSites[siteOf(at.url)]
				if !known {
					h.Pacer.do(ctx, host, false, func() bool {
						if known = h.stillChecked(ctx, linksByURL[url], url); known {
							f = h.probe(ctx, at.url)
						}
						return known
					})
				}
				if f.wholeSite {
					ofSites[siteOf(at.url)] = f
				}
				if known {
					mu.Lock()
					found[digestOf(url)] = f
					mu.Unlock()
				}
			}
		})
	}
	visiting.Wait()
}

// stillChecked reads the links again, since one may have become guarded during the wait for its host.
func (h *Health) stillChecked(ctx context.Context, linkIDs []int64, url string) bool {
	links, _ := h.Store.LinksToCheckAgain(ctx, linkIDs)
	return slices.ContainsFunc(links, func(l link.Link) bool { return slices.Contains(h.checked(&l), url) })
}

// weighSilences turns each silence into a failure if our network works, and otherwise into nothing.
func (h *Health) weighSilences(ctx context.Context, found findings) {
	online := map[bool]bool{}
	for digest, f := range found {
		if f.verdict != silent {
			continue
		}
		if _, asked := online[f.inside]; !asked {
			online[f.inside] = h.online(ctx, f.inside)
		}
		if f.verdict = unknown; online[f.inside] {
			f.verdict = failed
		}
		found[digest] = f
	}
}

// record saves the findings together with the round's progress, so that no failure counts twice.
func (h *Health) record(ctx context.Context, links []link.Link, found findings, lastID int64) error {
	before, err := h.Store.Failures(ctx, idsOf(links))
	if err != nil {
		return err
	}
	now := stamp.Now()
	affected := idsOf(slices.DeleteFunc(links, func(l link.Link) bool {
		streaks, _ := h.extend(&l, nil, found, now)
		return len(streaks) == 0 && len(before[l.ID].Streaks) == 0 && (l.Details.Dead == nil || !l.DeletedAt.IsZero())
	}))
	return h.Store.WriteCheckups(ctx, affected, func(tx Tx) error {
		for _, id := range affected {
			l, exists := tx.Link(id)
			streaks, dead := h.extend(&l, tx.Failures(id).Streaks, found, now)
			if tx.PutFailures(Failures{LinkID: id, Streaks: streaks}); exists && l.DeletedAt.IsZero() {
				link.PutDead(tx, l, dead)
			}
		}
		return h.amend(tx, func(r *Round) { r.AfterID = lastID })
	})
}

// extend adds this round to the link's streaks, and returns its first dead destination, if it has one.
func (h *Health) extend(l *link.Link, before []Streak, found findings, now time.Time) (after []Streak, dead *link.Dead) {
	for _, url := range h.checked(l) {
		streak := Streak{URLDigest: digestOf(url), Since: now}
		same := func(other Streak) bool { return other.URLDigest == streak.URLDigest }
		if at := slices.IndexFunc(before, same); at >= 0 {
			streak = before[at]
		}
		f := found[streak.URLDigest]
		if f.verdict == failed {
			streak.Rounds, streak.Cause = min(streak.Rounds+1, deadAfter), f.cause
		}
		if f.verdict == alive || streak.Rounds == 0 || slices.ContainsFunc(after, same) {
			continue
		}
		if after = append(after, streak); dead == nil && streak.Rounds == deadAfter {
			dead = &link.Dead{URL: url, Cause: streak.Cause, Since: streak.Since}
		}
	}
	return after, dead
}
