// Package demo fills a new installation with sample data, through the same services as any caller.
package demo

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/apikey"
	"github.com/jaunt/jaunt/internal/blocklist"
	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/geo"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/profile"
	"github.com/jaunt/jaunt/internal/review"
	"github.com/jaunt/jaunt/internal/space"
	"github.com/jaunt/jaunt/internal/stamp"
	"github.com/jaunt/jaunt/internal/webhook"
)

// Domain is the second domain of the sample links. It must be registered before Fill.
const Domain = "go.example.com"

const day = 24 * time.Hour

type Demo struct {
	Accounts  *account.Service
	Spaces    *space.Service
	Keys      *apikey.Service
	Links     *link.Service
	Blocklist *blocklist.Service
	Review    *review.Service
	Webhooks  *webhook.Service
	Profiles  *profile.Service
	Clicks    *click.Pipeline
	Places    *geo.Database

	admin    access.Caller
	now      time.Time
	random   *rand.Rand
	links    []madeLink
	audience audience
}

type madeLink struct {
	link.View
	sample *sampleLink
}

// Fill needs an installation that has just been founded.
func (d *Demo) Fill(ctx context.Context) (err error) {
	// With a fixed seed, every demo looks much the same.
	d.now, d.random = stamp.Now(), rand.New(rand.NewPCG(1, 1))
	if d.admin, err = d.Keys.CallerFor(ctx, account.FirstID); err != nil {
		return err
	}
	for _, step := range []func(context.Context) error{d.addSpaces, d.addPastClicks, d.addModeration, d.addIntegrations, d.addPage} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (d *Demo) addSpaces(ctx context.Context) error {
	accounts := map[string]int64{}
	for _, sample := range sampleSpaces(d.now) {
		id, err := d.addSpace(ctx, &sample)
		if err != nil {
			return fmt.Errorf("the space %s: %w", sample.handle, err)
		}
		for _, m := range sample.members {
			if accounts[m.username] == 0 {
				made, err := d.Accounts.Create(ctx, d.admin, account.Fields{Username: optional.Of(m.username), Role: optional.Of(account.Member)})
				if err != nil {
					return err
				}
				accounts[m.username] = made.ID
			}
			if _, err := d.Spaces.SetMember(ctx, d.admin, access.SpaceRef{ID: id}, accounts[m.username], m.role); err != nil {
				return err
			}
		}
		if err := d.addLinks(ctx, id, sample.links); err != nil {
			return err
		}
	}
	return nil
}

func (d *Demo) addSpace(ctx context.Context, sample *sampleSpace) (int64, error) {
	fields := space.Fields{Name: optional.Of(sample.name), Description: optional.Of(sample.description)}
	if sample.handle == space.FirstHandle {
		_, err := d.Spaces.Edit(ctx, d.admin, access.SpaceRef{ID: space.FirstID}, fields)
		return space.FirstID, err
	}
	fields.Handle = optional.Of(sample.handle)
	made, err := d.Spaces.Register(ctx, d.admin, space.Draft{Fields: fields})
	return made.ID, err
}

func (d *Demo) addLinks(ctx context.Context, spaceID int64, samples []sampleLink) error {
	drafts := make([]link.Draft, len(samples))
	for i := range samples {
		drafts[i] = samples[i].draft(spaceID)
	}
	results, err := d.Links.CreateMany(ctx, d.admin, drafts)
	if err != nil {
		return err
	}
	made := make([]madeLink, len(results))
	for i, r := range results {
		if r.Err != nil {
			return fmt.Errorf("the link to %s: %w", samples[i].url, r.Err)
		}
		made[i] = madeLink{r.View, &samples[i]}
		made[i].CreatedAt = d.now.Add(-time.Duration(samples[i].age)*day - time.Duration(d.random.Int64N(12*3600))*time.Second)
		made[i].UpdatedAt = made[i].CreatedAt
	}
	d.links = append(d.links, made...)
	// No caller can choose a link's age or have it found dead, so these go straight to the store.
	return d.Links.Store.WriteLinks(ctx, func(link.Prefetch) {}, func(tx link.Tx) error {
		for _, l := range made {
			if tx.ReplaceLink(l.Link); l.sample.dead {
				link.PutDead(tx, l.Link, &link.Dead{URL: l.URL, Cause: "HTTP 404 Not Found", Since: d.now.Add(-3 * day)})
			}
		}
		return nil
	})
}

func (d *Demo) addModeration(ctx context.Context) error {
	for _, entry := range []blocklist.Draft{
		{Host: "phishing.example", Reason: "Sample: imitates a sign-in page"},
		{Host: "malware.example", Reason: "Sample: serves harmful downloads"},
		{Prefix: "https://files.example.net/uploads/", Reason: "Sample: anyone can put files here"},
		{Pattern: `^https://[^/]+\.example/.*\.exe$`, Reason: "Sample: programs for Windows"},
	} {
		if _, _, err := d.Blocklist.Add(ctx, d.admin, entry); err != nil {
			return err
		}
	}
	for _, l := range d.links {
		if l.sample.report == "" {
			continue
		}
		if err := d.Review.Report(ctx, netip.MustParseAddr("192.0.2.1"), l.ShortURL, "phishing", l.sample.report); err != nil {
			return err
		}
	}
	return nil
}

func (d *Demo) addIntegrations(ctx context.Context) error {
	first := access.SpaceRef{ID: space.FirstID}
	key := apikey.Draft{Name: "Sample: newsletter tool", Kind: access.SpaceKey, Space: first, Role: access.Editor}
	if _, err := d.Keys.Create(ctx, d.admin, key); err != nil {
		return err
	}
	_, err := d.Webhooks.Create(ctx, d.admin, first, false, webhook.Fields{
		URL: optional.Of("https://hooks.example.com/jaunt"), Description: optional.Of("Sample: tell the team's chat of new links"),
		Events: optional.Of(webhook.Patterns{"link.created"}), Paused: optional.Of(true),
	})
	return err
}
