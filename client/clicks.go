package client

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// Click is one visit. A text is empty when it is unknown.
type Click struct {
	ClickedAt  time.Time `json:"clicked_at"`
	LinkID     int64     `json:"link_id"`
	Code       string    `json:"code"`
	Domain     string    `json:"domain"`
	ExternalID string    `json:"external_id"`
	// Visitor is a keyed hash of address and User-Agent.
	Visitor     string `json:"visitor"`
	Bot         bool   `json:"bot"`
	Country     string `json:"country"`
	Region      string `json:"region"`
	City        string `json:"city"`
	Device      string `json:"device"`
	OS          string `json:"os"`
	Browser     string `json:"browser"`
	Language    string `json:"language"`
	Referrer    string `json:"referrer"`
	Source      string `json:"source"`
	UTMSource   string `json:"utm_source"`
	UTMMedium   string `json:"utm_medium"`
	UTMCampaign string `json:"utm_campaign"`
	Variant     string `json:"variant"`
	UserAgent   string `json:"user_agent"`
	ReferrerURL string `json:"referrer_url"`
}

// Bots says what becomes of the visits of bots. The zero value excludes them.
type Bots string

// The choices about bots.
const (
	ExcludeBots Bots = "exclude"
	IncludeBots Bots = "include"
	OnlyBots    Bots = "only"
)

// ClickQuery selects single clicks.
type ClickQuery struct {
	StatsQuery
	Bots Bots
}

// Clicks lists clicks, newest first. Archived ones are left out, as [Client.ArchivedClicks] tells.
func (c *Client) Clicks(q ClickQuery) List[Click] {
	return listInSpace[Click](c, "/clicks", q.Space, q.filters(map[string]string{"bots": string(q.Bots)}))
}

// ArchivedClicks is zero unless a list or an export of the query lacks clicks that have been archived.
func (c *Client) ArchivedClicks(ctx context.Context, q ClickQuery) (Archived, error) {
	r, err := c.aboutClicks(ctx, "/clicks", q.StatsQuery, map[string]string{"limit": "1"})
	if err != nil {
		return Archived{}, err
	}
	page, err := fetch[struct{ Archived Archived }](ctx, c, r)
	return page.Archived, err
}

// ExportFormat is a kind of file.
type ExportFormat string

// The formats of [Client.ExportClicks].
const (
	CSV     ExportFormat = "csv"
	Parquet ExportFormat = "parquet"
)

// ExportClicks writes a file as it arrives. Only ctx limits its time, and it is not retried. After an error, what was
// written is incomplete.
func (c *Client) ExportClicks(ctx context.Context, w io.Writer, q ClickQuery, format ExportFormat) error {
	body, err := c.openClicks(ctx, "/clicks/export", q, map[string]string{"format": string(format)},
		"text/csv", "application/vnd.apache.parquet")
	if err != nil {
		return err
	}
	defer body.Close()
	if _, err = io.Copy(w, body); err != nil {
		return fmt.Errorf("the export is incomplete: %w", err)
	}
	return nil
}

// LiveEvent is a click, unless Missed is above 0.
type LiveEvent struct {
	Click
	// Missed is how many clicks were dropped because they were read too slowly.
	Missed int64
}

// FollowClicks yields the clicks that are made from now on, and ignores the query's range. The sequence ends after the
// duration, unless that is 0, when the server stops, or with an error.
func (c *Client) FollowClicks(ctx context.Context, q ClickQuery, duration time.Duration) iter.Seq2[LiveEvent, error] {
	q.From, q.To, q.Zone = "", "", ""
	return func(yield func(LiveEvent, error) bool) {
		more := map[string]string{}
		if duration != 0 {
			more["seconds"] = strconv.FormatFloat(duration.Seconds(), 'f', -1, 64)
		}
		body, err := c.openClicks(ctx, "/clicks/live", q, more, "text/event-stream")
		if err == nil {
			defer body.Close()
			err = readEvents(body, func(event LiveEvent) bool { return yield(event, nil) })
		}
		if err != nil {
			yield(LiveEvent{}, err)
		}
	}
}

// readEvents reads the server's events, whose data is always one line, while visit returns true.
func readEvents(body io.Reader, visit func(LiveEvent) bool) error {
	lines, name := bufio.NewReader(body), ""
	for {
		line, err := lines.ReadString('\n')
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("following clicks: %w", err)
		}
		field, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
		if field == "event" {
			name = value
		}
		if field != "data" {
			continue
		}
		var event LiveEvent
		switch name {
		case "click":
			err = json.Unmarshal([]byte(value), &event.Click)
		case "missed":
			var missed struct{ Clicks int64 }
			err = json.Unmarshal([]byte(value), &missed)
			event.Missed = missed.Clicks
		case "error":
			problem := new(Problem)
			if err = json.Unmarshal([]byte(value), problem); err == nil {
				return problem
			}
		default:
			continue
		}
		if err != nil {
			return fmt.Errorf("the answer is not from Jaunt's API: %w", err)
		}
		if !visit(event) {
			return nil
		}
	}
}

func (c *Client) openClicks(ctx context.Context, path string, q ClickQuery, more map[string]string, types ...string) (io.ReadCloser, error) {
	more["bots"] = string(q.Bots)
	r, err := c.aboutClicks(ctx, path, q.StatsQuery, more)
	if err != nil {
		return nil, err
	}
	return c.openStream(ctx, r, types...)
}

// EraseClicks removes a link's clicks for good, from the archives too. The link may be a deleted one.
func (c *Client) EraseClicks(ctx context.Context, ref LinkRef) error {
	r := ref.request(http.MethodDelete, nil)
	r.path += "/clicks"
	return c.perform(ctx, r)
}
