package checkup

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/outbound"
	"github.com/jaunt/jaunt/internal/stamp"
)

const (
	maxPageBytes = 1 << 20
	maxTries     = 4
	// Each pause between tries is this many times the one before.
	backoff = 12
)

// Lookup is the state of the search for a link's title.
type Lookup struct {
	LinkID int64
	// URLDigest is of the destination that the tries were for.
	URLDigest, Tries int64
	// DueAt is when to try again, or zero if the search is over. It is set before a try, which keeps other nodes away.
	DueAt time.Time
	// ByOwner says that an owner has edited the title, so even an empty one is theirs.
	ByOwner bool
}

func (k Lookup) dueFor(l *link.Link) (due time.Time, open bool) {
	if k.URLDigest != digestOf(l.URL) {
		return time.Time{}, !k.ByOwner
	}
	return k.DueAt, !k.ByOwner && !k.DueAt.IsZero()
}

func (t *Titles) lacksTitle(l *link.Link) bool {
	return !l.HasOwnTitle() && t.mayVisit(l) && l.Status(time.Now()) != link.Expired
}

func (t *Titles) leaveToOwners(ctx context.Context, linkIDs []int64) error {
	return t.Store.WriteCheckups(ctx, linkIDs, func(tx Tx) error {
		for _, id := range linkIDs {
			if !tx.Lookup(id).ByOwner {
				tx.PutLookup(Lookup{LinkID: id, ByOwner: true})
			}
		}
		return nil
	})
}

// dropTitle removes the title of an earlier destination from a link that no longer leads to a page.
func (t *Titles) dropTitle(ctx context.Context, linkID int64, url string) error {
	return t.Store.WriteCheckups(ctx, []int64{linkID}, func(tx Tx) error {
		if l, _ := tx.Link(linkID); l.URL == url && t.lacksTitle(&l) && !tx.Lookup(linkID).ByOwner {
			link.PutFoundTitle(tx, l, "")
			tx.PutLookup(Lookup{LinkID: linkID})
		}
		return nil
	})
}

// try is a look-up that this node has claimed.
type try struct {
	url           string
	before, claim Lookup
}

func (t *Titles) lookUp(ctx context.Context, linkID int64, host string) (sent bool, err error) {
	claimed, err := t.claim(ctx, linkID, host)
	if err != nil || claimed == nil {
		return false, err
	}
	at, _ := targetOf(claimed.url)
	title, again := t.fetchTitle(ctx, at.url)
	interrupted := again && ctx.Err() != nil
	if again && !claimed.claim.DueAt.IsZero() {
		t.sweepIn(time.Until(claimed.claim.DueAt))
	}
	return true, t.Store.WriteCheckups(context.WithoutCancel(ctx), []int64{linkID}, func(tx Tx) error {
		l, _ := tx.Link(linkID)
		switch current := tx.Lookup(linkID); {
		case current.ByOwner, current.URLDigest != claimed.claim.URLDigest:
		case interrupted, l.URL != claimed.url, !t.lacksTitle(&l):
			tx.PutLookup(claimed.before)
		default:
			if !again {
				tx.PutLookup(Lookup{LinkID: linkID, URLDigest: current.URLDigest})
			}
			// Even a failure removes the title of an earlier destination.
			link.PutFoundTitle(tx, l, title)
		}
		return nil
	})
}

// claim returns nil if the link needs no look-up at the host now.
func (t *Titles) claim(ctx context.Context, linkID int64, host string) (claimed *try, err error) {
	var later time.Time
	err = t.Store.WriteCheckups(ctx, []int64{linkID}, func(tx Tx) error {
		claimed, later = nil, time.Time{}
		l, found := tx.Link(linkID)
		before, now := tx.Lookup(linkID), stamp.Now()
		due, open := before.dueFor(&l)
		switch at, isWeb := targetOf(l.URL); {
		case !found || !open || !isWeb || !t.lacksTitle(&l):
			return nil
		case due.After(now):
			// Another node has it, and may die.
			later = due
			return nil
		case at.host != host:
			later = now
			return nil
		}
		before.LinkID = linkID
		next := Lookup{LinkID: linkID, URLDigest: digestOf(l.URL), Tries: 1}
		if before.URLDigest == next.URLDigest {
			next.Tries += before.Tries
		}
		if next.Tries < maxTries {
			next.DueAt = now.Add(t.pauseAfter(next.Tries))
		}
		tx.PutLookup(next)
		claimed = &try{url: l.URL, before: before, claim: next}
		return nil
	})
	if !later.IsZero() {
		t.sweepIn(time.Until(later))
	}
	return claimed, err
}

func (t *Titles) pauseAfter(tries int64) time.Duration {
	pause := t.firstRetry
	for range tries - 1 {
		pause *= backoff
	}
	return pause
}

// fetchTitle also says whether a later try might do better.
func (t *Titles) fetchTitle(ctx context.Context, url string) (title string, again bool) {
	response, err := t.Client.Do(ctx, outbound.Request{
		Method: http.MethodGet, URL: url, Header: acceptPages, MaxBytes: maxPageBytes, Follow: true,
	})
	if response.Status/100 == 2 {
		title = pageTitle(response.Body, response.Header.Get("Content-Type"))
		// A body that broke off may have taken the end of the title with it.
		if err != nil && !hasTitleEnd(response.Body) {
			return "", true
		}
		return title, false
	}
	if errors.Is(err, outbound.ErrForbidden) {
		t.Log.Debug("a title is not looked up", "host", response.URL.Host, "cause", outbound.ErrForbidden)
		return "", false
	}
	// A link is often made before its page.
	return "", err != nil || response.Status >= 500 || response.Status == http.StatusNotFound || asksForPatience(response.Status)
}
