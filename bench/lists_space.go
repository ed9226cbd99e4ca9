package main

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/jaunt/jaunt/internal/testkit/process"
)

type listDraft struct {
	URL        string     `json:"url"`
	Title      string     `json:"title"`
	Code       string     `json:"code,omitempty"`
	Tags       []string   `json:"tags,omitempty"`
	Source     string     `json:"source,omitempty"`
	ExternalID string     `json:"external_id,omitempty"`
	Paused     bool       `json:"paused,omitempty"`
	Archived   bool       `json:"archived,omitempty"`
	StartsAt   *time.Time `json:"starts_at,omitempty"`
	ExpiresAt  *time.Time `json:"expires_at,omitempty"`
}

// listed is a link as the benchmark expects to find it.
type listed struct {
	listDraft
	ID        int64     `json:"id"`
	Status    string    `json:"status"`
	Clicks    int64     `json:"clicks"`
	CreatedAt time.Time `json:"created_at"`
}

const blockedShop = 999

// listDraftOf puts what is rare among the oldest links, where a list that reads from the newest finds it last.
func listDraftOf(number, links int, now time.Time) listDraft {
	d := listDraft{URL: destination(number), Title: fmt.Sprintf("What is new, part %d", number)}
	old := number < links/10
	if number%4 == 0 {
		d.Tags = []string{"common", fmt.Sprint("tag-", number/4%1000)}
	}
	if number%5 == 0 {
		d.ExternalID = fmt.Sprint("order-", number)
	}
	switch {
	case number == 0:
		d.Code = "first-poster"
	case old && number%500 == 1:
		d.Paused = true
	case old && number%500 == 2:
		d.Archived = true
	case old && number%500 == 3:
		d.StartsAt = new(now.AddDate(0, 1, 0))
	case old && number%500 == 5:
		d.Tags, d.Source = []string{"launch"}, "print"
	case number%10 == 7:
		d.ExpiresAt = new(now.AddDate(0, 0, 10))
	case old:
		d.ExpiresAt = new(now.AddDate(0, 0, -1))
	}
	return d
}

// fillSpace makes the links, and then clicks, deletes and blocks some.
func fillSpace(ctx context.Context, server *process.Server, count int) ([]listed, error) {
	links, now := make([]listed, count), time.Now()
	callers, failed := errgroup.WithContext(ctx)
	callers.SetLimit(bulkCallers)
	for first := 0; first < count && failed.Err() == nil; first += bulkSize {
		callers.Go(func() error { return createListed(server.Client, links, first, now) })
	}
	if err := callers.Wait(); err != nil {
		return nil, err
	}
	for number := range links {
		l := &links[number]
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		var err error
		switch old := number < count/10; {
		case number%1000 == blockedShop:
			l.Status = "blocked"
		case old && number%500 == 6:
			l.Status = "deleted"
			_, err = process.Call[struct{}](server.Client, process.Request{Method: http.MethodDelete, Path: "/links/" + l.Code})
		case old && number%10 == 7:
			err = l.click(server.Client, 1+number%3)
		}
		if err != nil {
			return nil, err
		}
	}
	block := map[string]string{"host": fmt.Sprintf("shop%d.example.com", blockedShop)}
	if _, err := process.Call[struct{}](server.Client, process.Request{Method: http.MethodPost, Path: "/blocklist", Body: block}); err != nil {
		return nil, err
	}
	// A list by clicks saves the counts that are in memory.
	_, err := ask[struct{}](server.Client, "/links?sort=clicks")
	return links, err
}

func createListed(client *process.Client, links []listed, first int, now time.Time) error {
	drafts := make([]listDraft, min(bulkSize, len(links)-first))
	for i := range drafts {
		drafts[i] = listDraftOf(first+i, len(links), now)
	}
	made, err := process.Call[struct{ Items []struct{ Link listed } }](client,
		process.Request{Method: http.MethodPost, Path: "/bulk/links", Body: map[string][]listDraft{"links": drafts}})
	if err != nil {
		return err
	}
	for i := range drafts {
		if i >= len(made.Items) || made.Items[i].Link.URL != drafts[i].URL {
			return fmt.Errorf("the link to %s was not made", drafts[i].URL)
		}
		links[first+i] = made.Items[i].Link
	}
	return nil
}

func (l *listed) click(client *process.Client, times int) error {
	person := http.Header{"User-Agent": {fmt.Sprintf(browsers[0].format, browsers[0].newest)}}
	for range times {
		answer, err := client.Visit(http.MethodGet, l.Code, person)
		if err != nil {
			return err
		}
		if answer.Status != http.StatusFound {
			return fmt.Errorf("/%s gave %d", l.Code, answer.Status)
		}
		l.Clicks++
	}
	return nil
}
