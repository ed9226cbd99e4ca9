package bus

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/nats-io/nats.go"

	"github.com/jaunt/jaunt/internal/click"
)

const clicksOpening, clicksClosing = `{"clicks":[`, `]}`

// clickItem is public: fields may be added, but these must never change.
type clickItem struct {
	ID          string    `json:"id"`
	ClickedAt   time.Time `json:"clicked_at"`
	Space       int64     `json:"space"`
	DomainID    int64     `json:"domain_id"`
	LinkID      int64     `json:"link_id"`
	Visitor     string    `json:"visitor"`
	Bot         bool      `json:"bot"`
	Country     string    `json:"country,omitempty"`
	Region      string    `json:"region,omitempty"`
	City        string    `json:"city,omitempty"`
	Device      string    `json:"device,omitempty"`
	OS          string    `json:"os,omitempty"`
	Browser     string    `json:"browser,omitempty"`
	Language    string    `json:"language,omitempty"`
	Referrer    string    `json:"referrer,omitempty"`
	Source      string    `json:"source,omitempty"`
	UTMSource   string    `json:"utm_source,omitempty"`
	UTMMedium   string    `json:"utm_medium,omitempty"`
	UTMCampaign string    `json:"utm_campaign,omitempty"`
	Variant     string    `json:"variant,omitempty"`
	UserAgent   string    `json:"user_agent,omitempty"`
	ReferrerURL string    `json:"referrer_url,omitempty"`
}

// texts follows click.TextColumns.
func (c *clickItem) texts() [len(click.TextColumns)]*string {
	return [...]*string{
		&c.Country, &c.Region, &c.City, &c.Device, &c.OS, &c.Browser, &c.Language, &c.Referrer, &c.Source,
		&c.UTMSource, &c.UTMMedium, &c.UTMCampaign, &c.Variant, &c.UserAgent, &c.ReferrerURL,
	}
}

// PublishClicks sends each space's clicks in as few messages as NATS allows.
func (b *Bus) PublishClicks(ctx context.Context, batch *click.Batch) error {
	bodyBytes, err := b.clicks.ready(ctx)
	if err != nil {
		return err
	}
	var messages []*nats.Msg
	for _, p := range packClicks(batch, bodyBytes) {
		// The ID names both ends, so that a longer message from the same start is not taken for a repeat.
		id := fmt.Sprintf("%s:%d-%d", batch.Journal, p.first, p.last)
		messages = append(messages, b.clicks.message(strconv.FormatInt(p.spaceID, 10), id, p.body))
	}
	return b.clicks.publish(ctx, messages)
}

// pack holds all of a space's clicks from one offset to another.
type pack struct {
	spaceID     int64
	first, last uint64
	body        []byte
}

func packClicks(batch *click.Batch, bodyBytes int) (packs []*pack) {
	open := map[int64]*pack{}
	for i := range batch.Rows {
		row := &batch.Rows[i]
		item := encodeClick(batch, row)
		p := open[row.SpaceID]
		if p == nil || len(p.body)+1+len(item)+len(clicksClosing) > bodyBytes {
			p = &pack{spaceID: row.SpaceID, first: row.Offset, body: []byte(clicksOpening)}
			open[row.SpaceID], packs = p, append(packs, p)
		} else {
			p.body = append(p.body, ',')
		}
		p.last, p.body = row.Offset, append(p.body, item...)
	}
	for _, p := range packs {
		p.body = append(p.body, clicksClosing...)
	}
	return packs
}

func encodeClick(batch *click.Batch, row *click.Row) []byte {
	c := row.Click(batch.Texts)
	item := clickItem{
		ID: batch.Journal + ":" + strconv.FormatUint(row.Offset, 10), ClickedAt: time.UnixMicro(row.At).UTC(),
		Space: row.SpaceID, DomainID: row.DomainID, LinkID: row.LinkID, Visitor: c.Visitor(), Bot: row.Bot,
	}
	for i, text := range item.texts() {
		*text = c.Texts[i]
	}
	return encode(&item)
}

// unpackClicks returns a batch without its end and its address hashes, which no message holds.
func unpackClicks(body []byte) (*click.Batch, error) {
	var message struct {
		Clicks []clickItem `json:"clicks"`
	}
	if err := json.Unmarshal(body, &message); err != nil {
		return nil, err
	}
	batch := &click.Batch{Texts: []string{""}}
	for i := range message.Clicks {
		item := &message.Clicks[i]
		row := click.Row{At: item.ClickedAt.UnixMicro(), LinkID: item.LinkID, SpaceID: item.Space, DomainID: item.DomainID, Bot: item.Bot}
		journal, offset, _ := strings.Cut(item.ID, ":")
		var err error
		if row.Offset, err = strconv.ParseUint(offset, 10, 64); err != nil || i > 0 && journal != batch.Journal {
			return nil, fmt.Errorf("click %d has no ID in the message's journal", i+1)
		}
		if row.VisitorHash, err = strconv.ParseUint(item.Visitor, 16, 64); err != nil {
			return nil, fmt.Errorf("click %d has no visitor", i+1)
		}
		for column, text := range item.texts() {
			if *text != "" {
				row.Texts[column], batch.Texts = uint32(len(batch.Texts)), append(batch.Texts, *text)
			}
		}
		batch.Journal, batch.Rows = journal, append(batch.Rows, row)
	}
	return batch, nil
}
