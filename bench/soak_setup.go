package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/client/tcp"
	"github.com/jaunt/jaunt/internal/testkit/process"
	pb "github.com/jaunt/jaunt/proto"
)

const (
	soakTag, soakSequence = "poster", "soak"
	taggedLinks           = 100
)

// soak is a server under mixed work, and what it has acknowledged.
type soak struct {
	server   *process.Server
	api      *client.Client
	tcp      *tcp.Client
	receiver *httptest.Server
	// codes are those of the links that take the clicks. The first ones have soakTag.
	codes    []string
	visitors []string
	lastID   int64

	clicks, deletions, liveClicks, deliveredClicks atomic.Int64
	// deliveredDeletions holds the IDs of links, since an event may come twice.
	deliveredDeletions sync.Map
}

// longDestination fills the cache with few links.
func longDestination(number int) string {
	return destination(number) + "&state=" + strings.Repeat("x", 2000)
}

func (s *soak) prepare(ctx context.Context, links int) (err error) {
	if s.api, err = client.New(s.server.URL, s.server.Key, client.WithAttempts(1)); err != nil {
		return err
	}
	if s.tcp, err = tcp.Dial(ctx, s.server.RPCAddress(), s.server.Key, tcp.Options{}); err != nil {
		return err
	}
	if _, err := s.tcp.CreateSequence(ctx, &pb.CreateSequence{Name: soakSequence}); err != nil {
		return err
	}
	log.Printf("filling the cache with %d links", links)
	s.visitors = visitorHeaders()
	for links = max(links, taggedLinks); len(s.codes) < links; {
		if err := s.addLinks(ctx, min(links-len(s.codes), 200)); err != nil {
			return err
		}
	}
	s.receiver = httptest.NewServer(http.HandlerFunc(s.receive))
	_, err = s.api.CreateWebhook(ctx, client.NewWebhook{URL: s.receiver.URL, Events: []string{"link.*", "click.batch"}})
	return err
}

func (s *soak) addLinks(ctx context.Context, count int) error {
	drafts := make([]client.NewLink, count)
	for i := range drafts {
		number := len(s.codes) + i
		if drafts[i].URL = longDestination(number); number < taggedLinks {
			drafts[i].Tags = []string{soakTag}
		}
	}
	results, err := s.api.CreateLinks(ctx, drafts)
	for i, result := range results {
		if result.Error != nil {
			return result.Error
		}
		s.codes = append(s.codes, result.Link.Code)
		if err := s.server.CheckRedirect(result.Link.Code, drafts[i].URL); err != nil {
			return err
		}
	}
	return err
}

func (s *soak) close() {
	if s.tcp != nil {
		_ = s.tcp.Close()
	}
	if s.receiver != nil {
		s.receiver.Close()
	}
}

func (s *soak) receive(w http.ResponseWriter, r *http.Request) {
	var event struct {
		Type string
		Data struct {
			ID     int64
			Clicks []struct{}
		}
	}
	if err := json.NewDecoder(r.Body).Decode(&event); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	if event.Type == "link.deleted" {
		s.deliveredDeletions.Store(event.Data.ID, true)
	}
	s.deliveredClicks.Add(int64(len(event.Data.Clicks)))
}

func (s *soak) checkTotals(ctx context.Context) error {
	status, err := s.server.WaitStored(ctx)
	if err != nil {
		return err
	}
	stats, err := s.server.Stats("")
	if err != nil {
		return err
	}
	var counted int64
	for link, err := range s.api.Links(client.LinkQuery{}).All(ctx) {
		if err != nil {
			return err
		}
		counted += link.Clicks
	}
	clicks := s.clicks.Load()
	if stats.Clicks != clicks || counted != clicks || status.Clicks.Dropped != 0 {
		return fmt.Errorf("of %d clicks, the statistics have %d and the links %d, and %d were dropped", clicks, stats.Clicks, counted, status.Clicks.Dropped)
	}
	if s.liveClicks.Load() == 0 {
		return fmt.Errorf("no live stream showed any of the %d clicks", clicks)
	}
	var deletions int64
	err = process.Poll(ctx, 100*time.Millisecond, func() (bool, error) {
		deletions = 0
		for range s.deliveredDeletions.Range {
			deletions++
		}
		return deletions == s.deletions.Load() && s.deliveredClicks.Load() >= clicks, nil
	})
	if err != nil {
		return fmt.Errorf("the webhook got %d of %d deletions and %d of %d clicks: %w", deletions, s.deletions.Load(), s.deliveredClicks.Load(), clicks, err)
	}
	return nil
}
