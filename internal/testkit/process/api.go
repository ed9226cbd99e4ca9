package process

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"time"
)

// These types follow the documented API and share nothing with the server, so a renamed field fails a test.

type Draft struct {
	URL   string `json:"url"`
	Code  string `json:"code,omitempty"`
	Title string `json:"title,omitempty"`
}

type Link struct {
	ID          int64  `json:"id"`
	Code        string `json:"code"`
	URL         string `json:"url"`
	Title       string `json:"title"`
	Clicks      int64  `json:"clicks"`
	Provisional bool   `json:"provisional"`
}

type Stats struct {
	Clicks, Visitors, Addresses, Bots int64
}

type Status struct {
	Clicks struct {
		Recorded, Stored, Dropped int64
		BacklogBytes              int64 `json:"backlog_bytes"`
	}
	Cache struct {
		Hits, Misses, Bytes int64
		BudgetBytes         int64 `json:"budget_bytes"`
		Warm                bool
	}
	NATS struct {
		ChangesWaiting int64 `json:"changes_waiting"`
		BacklogBytes   int64 `json:"backlog_bytes"`
	}
}

// Create makes one link. The idempotency key may be empty.
func (c *Client) Create(idempotencyKey string, draft Draft) (Link, error) {
	return Call[Link](c, Request{Method: http.MethodPost, Path: "/links", IdempotencyKey: idempotencyKey, Body: draft})
}

// CreateAll makes the links in one bulk request, and fails if any is refused.
func (c *Client) CreateAll(idempotencyKey string, drafts []Draft) ([]Link, error) {
	type item struct {
		Link  *Link
		Error json.RawMessage
	}
	answer, err := Call[struct{ Items []item }](c, Request{
		Method: http.MethodPost, Path: "/bulk/links", IdempotencyKey: idempotencyKey, Body: map[string][]Draft{"links": drafts},
	})
	if err != nil {
		return nil, err
	}
	if len(answer.Items) != len(drafts) {
		return nil, fmt.Errorf("a bulk request of %d links got %d answers", len(drafts), len(answer.Items))
	}
	links := make([]Link, len(drafts))
	for i, item := range answer.Items {
		if item.Link == nil {
			return nil, fmt.Errorf("a bulk request refused %s: %s", drafts[i].URL, item.Error)
		}
		links[i] = *item.Link
	}
	return links, nil
}

// Edit changes a link's destination.
func (c *Client) Edit(code, destination string) (Link, error) {
	return Call[Link](c, Request{Method: http.MethodPatch, Path: "/links/" + url.PathEscape(code), Body: Draft{URL: destination}})
}

// Links lists every link.
func (c *Client) Links() (links []Link, err error) {
	type page struct {
		Items      []Link
		NextCursor string `json:"next_cursor"`
	}
	for query := (url.Values{"limit": {"1000"}}); ; {
		p, err := Call[page](c, Request{Method: http.MethodGet, Path: "/links?" + query.Encode()})
		links = append(links, p.Items...)
		if err != nil || p.NextCursor == "" {
			return links, err
		}
		query.Set("cursor", p.NextCursor)
	}
}

// Stats covers one link, or all of them if the code is empty.
func (c *Client) Stats(code string) (Stats, error) {
	path := "/stats"
	if code != "" {
		path += "?code=" + url.QueryEscape(code)
	}
	return Call[Stats](c, Request{Method: http.MethodGet, Path: path})
}

func (c *Client) Status() (Status, error) {
	return Call[Status](c, Request{Method: http.MethodGet, Path: "/status"})
}

// WaitWarm waits until the cache's preload and its filter are finished.
func (c *Client) WaitWarm(ctx context.Context) (Status, error) {
	return c.waitStatus(ctx, "a warm cache", func(s Status) bool { return s.Cache.Warm })
}

// WaitStored waits until every click so far is stored or dropped. Stored includes what an earlier run left in the
// journal, so after a kill call it once before any new click.
func (c *Client) WaitStored(ctx context.Context) (Status, error) {
	return c.waitStatus(ctx, "the clicks to be stored", func(s Status) bool {
		return s.Clicks.BacklogBytes == 0 && s.Clicks.Stored+s.Clicks.Dropped >= s.Clicks.Recorded
	})
}

// WaitPublished waits until nothing is on its way to NATS.
func (c *Client) WaitPublished(ctx context.Context) (Status, error) {
	return c.waitStatus(ctx, "NATS", func(s Status) bool { return s.NATS.ChangesWaiting+s.NATS.BacklogBytes == 0 })
}

func (c *Client) waitStatus(ctx context.Context, what string, done func(Status) bool) (status Status, err error) {
	err = Poll(ctx, 25*time.Millisecond, func() (bool, error) {
		status, err = c.Status()
		return done(status), err
	})
	if err != nil {
		return status, fmt.Errorf("wait for %s (%+v): %w", what, status, err)
	}
	return status, nil
}
