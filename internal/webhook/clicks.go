package webhook

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/stamp"
	"github.com/jaunt/jaunt/internal/wake"
)

const (
	clicksPerBatch = 100
	// Clicks gather in memory for gatherFor, unless a webhook has manyClicks before that.
	gatherFor  = 2 * time.Second
	manyClicks = 1000
	// Beyond these, clicks are only counted.
	maxGathered, maxGatheredForWebhook = 1 << 16, 1 << 15
	batchesAtOnce                      = 16
)

type clickData struct {
	Clicks []clickItem `json:"clicks"`
}

type clickItem struct {
	ClickedAt   time.Time `json:"clicked_at"`
	Space       int64     `json:"space"`
	LinkID      int64     `json:"link_id"`
	Code        string    `json:"code"`
	Domain      string    `json:"domain"`
	ExternalID  string    `json:"external_id,omitempty"`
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
}

type gatheredClick struct {
	click.Click
	spaceID int64
}

func (c *gatheredClick) item(l *linkData) clickItem {
	item := clickItem{
		ClickedAt: time.UnixMicro(c.At).UTC(), Space: c.spaceID, LinkID: c.LinkID, Visitor: c.Visitor(), Bot: c.Bot,
		Country: c.Text(click.Country), Region: c.Text(click.Region), City: c.Text(click.City), Device: c.Text(click.Device),
		OS: c.Text(click.OS), Browser: c.Text(click.Browser), Language: c.Text(click.Language), Referrer: c.Text(click.Referrer),
		Source: c.Text(click.Source), UTMSource: c.Text(click.UTMSource), UTMMedium: c.Text(click.UTMMedium),
		UTMCampaign: c.Text(click.UTMCampaign), Variant: c.Text(click.Variant),
	}
	if l != nil {
		item.Code, item.Domain, item.ExternalID = l.Code, l.Domain, l.ExternalID
	}
	return item
}

// gathering holds one webhook's clicks.
type gathering struct {
	clicks  []*gatheredClick
	dropped int64
}

type clickBuffer struct {
	begun, filling chan struct{}

	mu        sync.Mutex
	byWebhook map[int64]*gathering
	count     int

	// These belong to QueueClicks, and keep what the store has not taken yet.
	taken  map[int64]*gathering
	unsent []mail
}

// Clicked keeps the clicks that a webhook wants. It waits for nothing, since the click pipeline waits for it.
func (s *Service) Clicked(batch *click.Batch) {
	if s.roster.isEmpty() {
		return
	}
	b := &s.clicks
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.byWebhook == nil {
		b.byWebhook = map[int64]*gathering{}
	}
	var ids []int64
	for i := range batch.Rows {
		row := &batch.Rows[i]
		if i == 0 || row.SpaceID != batch.Rows[i-1].SpaceID {
			ids = s.roster.wanting(ids[:0], clickBatch, row.SpaceID)
		}
		var kept *gatheredClick
		for _, id := range ids {
			g := b.byWebhook[id]
			if g == nil {
				g = &gathering{}
				b.byWebhook[id] = g
				wake.Up(b.begun)
			}
			// A busy space must not cost a quiet one its clicks.
			if kept == nil && b.count >= maxGathered && len(g.clicks) >= clicksPerBatch || len(g.clicks) == maxGatheredForWebhook {
				g.dropped++
				continue
			}
			if kept == nil {
				kept, b.count = &gatheredClick{Click: row.Click(batch.Texts), spaceID: row.SpaceID}, b.count+1
			}
			if g.clicks = append(g.clicks, kept); len(g.clicks) == manyClicks {
				wake.Up(b.filling)
			}
		}
	}
}

// KeepQueueingClicks stores this node's clicks for whichever node delivers them, until ctx ends.
func (s *Service) KeepQueueingClicks(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.clicks.begun:
		}
		select {
		case <-ctx.Done():
			return
		case <-s.clicks.filling:
		case <-time.After(gatherFor):
		}
		if err := s.QueueClicks(ctx); err != nil {
			s.warn(ctx, "cannot queue clicks for webhooks", err)
			wake.Up(s.clicks.begun)
		}
	}
}

// QueueClicks stores the clicks that have gathered. It must not be called while KeepQueueingClicks is running.
func (s *Service) QueueClicks(ctx context.Context) error {
	if err := s.queueTaken(ctx); err != nil {
		return err
	}
	b := &s.clicks
	b.mu.Lock()
	b.taken, b.byWebhook, b.count = b.byWebhook, nil, 0
	b.mu.Unlock()
	return s.queueTaken(ctx)
}

func (s *Service) queueTaken(ctx context.Context) error {
	b := &s.clicks
	for id, g := range b.taken {
		mails, err := s.batches(ctx, id, g)
		if err != nil {
			return err
		}
		b.unsent = append(b.unsent, mails...)
		delete(b.taken, id)
	}
	for len(b.unsent) > 0 {
		some := b.unsent[:min(len(b.unsent), batchesAtOnce)]
		if err := s.Store.WriteWebhooks(ctx, func(tx Tx) error { return s.post(tx, some) }); err != nil {
			return err
		}
		b.unsent = b.unsent[len(some):]
		wake.Up(s.work)
	}
	b.unsent = nil
	return nil
}

func (s *Service) batches(ctx context.Context, webhookID int64, g *gathering) (mails []mail, err error) {
	linkIDs, to := make([]int64, len(g.clicks)), []int64{webhookID}
	for i, c := range g.clicks {
		linkIDs[i] = c.LinkID
	}
	links, err := s.links(ctx, linkIDs)
	if err != nil {
		return nil, err
	}
	for clicks := range slices.Chunk(g.clicks, clicksPerBatch) {
		var data clickData
		for _, c := range clicks {
			data.Clicks = append(data.Clicks, c.item(links[c.LinkID]))
		}
		m, err := newMessage(clickBatch, stamp.Now(), data)
		if err != nil {
			return nil, err
		}
		mails = append(mails, mail{Message: m, webhooks: to, count: int64(len(clicks))})
	}
	if g.dropped > 0 {
		mails = append(mails, mail{webhooks: to, count: g.dropped})
	}
	return mails, nil
}
