package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/outbound"
	"github.com/jaunt/jaunt/internal/rarely"
	"github.com/jaunt/jaunt/internal/stamp"
	"github.com/jaunt/jaunt/internal/text"
)

const (
	lookEvery  = time.Second
	askAtOnce  = 8
	longestGap = 10 * time.Minute
	// claimFor outlasts a call, so that two nodes do not ask the same.
	claimFor       = time.Minute
	maxAnswerBytes = 64 << 10

	undecided Kind = "undecided"
)

// Opinion is what came of asking the outside service. It is stored as JSON.
type Opinion struct {
	Verdict Kind   `json:"verdict,omitzero"`
	Note    string `json:"note,omitzero"`
	// Failure is why the last of Tries calls gave no verdict.
	Failure string `json:"failure,omitzero"`
	Tries   int64  `json:"tries,omitzero"`
}

// question leaves out reporters' notes and the names of people.
type question struct {
	Link         int64            `json:"link"`
	ShortURL     string           `json:"short_url"`
	Destinations []string         `json:"destinations"`
	Space        int64            `json:"space"`
	Account      int64            `json:"account,omitzero"`
	Causes       []link.Cause     `json:"causes"`
	Reasons      map[Reason]int64 `json:"reasons"`
}

// Outside asks another service about each link that enters the queue. What is still to be asked lies in the store.
type Outside struct {
	*Service
	URL    string
	Client *outbound.Client
	Log    *slog.Logger

	warning rarely.Gate
}

func (o *Outside) Run(ctx context.Context) {
	for ctx.Err() == nil {
		due, err := o.Store.DueReviewItems(ctx, time.Now(), askAtOnce)
		failures := make([]error, len(due))
		var asking sync.WaitGroup
		for i := range due {
			asking.Go(func() { failures[i] = o.consult(ctx, due[i].LinkID) })
		}
		asking.Wait()
		if err = cmp.Or(err, cmp.Or(failures...)); err != nil && ctx.Err() == nil && o.warning.Open(time.Now(), time.Minute) {
			o.Log.Warn("the review service gave no verdict; the links stay in the queue, and it is asked again", "error", err)
		}
		if err != nil || len(due) < askAtOnce {
			select {
			case <-ctx.Done():
			case <-time.After(lookEvery):
			}
		}
	}
}

func (o *Outside) consult(ctx context.Context, linkID int64) error {
	item, l, claimed, err := o.claim(ctx, linkID)
	if err != nil || !claimed {
		return err
	}
	opinion, failure := o.ask(ctx, &item, &l)
	stopping := ctx.Err() != nil
	err = o.Store.WriteReview(context.WithoutCancel(ctx), func(tx Tx) error {
		current, _ := tx.Link(linkID)
		latest, found := tx.ReviewItem(linkID)
		switch {
		case !found || latest.AskAt.IsZero() || latest.Details.Round != item.Details.Round:
			return nil
		case stopping || current.ReachDigest() != l.ReachDigest():
			latest.AskAt = stamp.Now()
		case failure != nil:
			tries := latest.Details.Opinion.Tries + 1
			latest.Details.Opinion = Opinion{Failure: failure.Error(), Tries: tries}
			latest.AskAt = stamp.Now().Add(min(time.Second<<min(tries-1, 16), longestGap))
		default:
			return follow(tx, latest, &current, opinion)
		}
		tx.PutReviewItem(latest)
		return nil
	})
	return cmp.Or(err, failure)
}

func (o *Outside) claim(ctx context.Context, linkID int64) (item Item, l link.Link, claimed bool, err error) {
	err = o.Store.WriteReview(ctx, func(tx Tx) error {
		var exists bool
		l, exists = tx.Link(linkID)
		item, _ = tx.ReviewItem(linkID)
		now := stamp.Now()
		switch claimed = false; {
		case item.AskAt.IsZero() || item.AskAt.After(now):
			return nil
		case exists && o.waits(&item):
			claimed, item.AskAt = true, now.Add(claimFor)
		default:
			// Should its ban be undone, the link is left to a person.
			item.AskAt = time.Time{}
		}
		tx.PutReviewItem(item)
		return nil
	})
	return item, l, claimed, err
}

func (o *Outside) ask(ctx context.Context, item *Item, l *link.Link) (Opinion, error) {
	q := question{
		Link: l.ID, ShortURL: o.Links.Describe(*l).ShortURL, Space: l.SpaceID, Causes: item.Details.Causes, Reasons: item.Details.Reasons,
	}
	if !l.Flags.Has(link.ByAnonymous) {
		q.Account = l.Creator
	}
	l.EachDestination(func(_, url string) { q.Destinations = append(q.Destinations, url) })
	body, err := json.Marshal(q)
	if err != nil {
		return Opinion{}, err
	}
	response, err := o.Client.Do(ctx, outbound.Request{
		Method: http.MethodPost, URL: o.URL, Header: http.Header{"Content-Type": {"application/json"}}, Body: body, MaxBytes: maxAnswerBytes,
	})
	if withURL, found := errors.AsType[*url.Error](err); found {
		// The URL may hold a key.
		err = withURL.Err
	}
	var answer struct {
		Verdict Kind   `json:"verdict"`
		Note    string `json:"note"`
	}
	switch {
	case err != nil:
		return Opinion{}, err
	case response.Status/100 != 2:
		return Opinion{}, fmt.Errorf("the answer has the status %d", response.Status)
	case json.Unmarshal(response.Body, &answer) != nil:
		return Opinion{}, errors.New("the answer is not a JSON object of at most 64 KiB with a verdict")
	}
	return Opinion{Verdict: answer.Verdict, Note: answer.Note},
		cmp.Or(checkChoice("verdict", answer.Verdict, Allow, Warn, BanLink, undecided), text.Paragraphs("note", answer.Note, maxNote))
}

// follow turns an opinion into a verdict. The service lifts no warning, and dismisses no report.
func follow(tx Tx, item Item, l *link.Link, opinion Opinion) error {
	item.AskAt, item.Details.Opinion = time.Time{}, opinion
	tx.PutReviewItem(item)
	v := Verdict{Kind: opinion.Verdict, Scope: Scope{LinkID: l.ID}, Note: opinion.Note}

	switch {
	case v.Kind == undecided, v.Kind == Allow && item.has(link.CauseReported):
		return nil
	case v.Kind == Allow && l.Flags.Has(link.Warned):
		v.Kind = Warn
	}
	return give(tx, &v, l.ReachDigest())
}
