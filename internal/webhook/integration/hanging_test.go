package integration_test

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"sync"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/outbound"
	"github.com/jaunt/jaunt/internal/stamp"
	"github.com/jaunt/jaunt/internal/store/storetest"
	"github.com/jaunt/jaunt/internal/webhook"
)

// No call times out here, so a delivery that waited for a hanging receiver would never come.
func TestHangingReceiversHoldUpNoOther(t *testing.T) {
	const hanging, sound = 800, 801
	for name, ownerOf := range map[string]func(id int64) int64{
		"of one owner": func(int64) int64 { return 1 }, "of many owners": func(id int64) int64 { return id },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			storetest.Run(t, func(t *testing.T, db *storetest.Database) {
				called := make(chan string, 4*hanging)
				receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
					_, _ = io.Copy(io.Discard, r.Body) // Only then does the server notice that the caller has left.
					if called <- r.URL.Path; r.URL.Path != fmt.Sprint("/", sound) {
						<-r.Context().Done()
					}
				}))
				defer receiver.Close()
				store := db.Open(t)
				s := webhook.New(webhook.Options{
					Store: store, Barred: func(int64) bool { return false }, Log: slog.New(slog.DiscardHandler),
					Client: outbound.New(outbound.Options{Allow: outbound.Ranges{netip.MustParsePrefix("127.0.0.1/32")}, Timeout: time.Hour}),
				})
				check(t, store.WriteWebhooks(t.Context(), func(tx webhook.Tx) error {
					for id := int64(1); id <= sound; id++ {
						w := webhook.Webhook{ID: id, SpaceID: id, Settings: webhook.Settings{
							URL: fmt.Sprint(receiver.URL, "/", id), Status: webhook.Active, Version: 1, Creator: ownerOf(id),
						}}
						if id != sound {
							w.Queue = webhook.Queue{Last: 1, Pending: 1, NextAt: stamp.Now()}
							tx.AddDelivery(webhook.Delivery{WebhookID: id, Number: 1, State: webhook.Pending, DueAt: w.Queue.NextAt})
						}
						tx.PutWebhook(w)
					}
					return nil
				}))
				check(t, s.Load(t.Context()))
				ctx, stop := context.WithTimeout(t.Context(), 2*time.Minute)
				var running sync.WaitGroup
				defer running.Wait()
				defer stop()
				running.Go(func() { s.Run(ctx) })

				seen := map[string]bool{}
				awaitCalls := func(webhooks int) {
					for len(seen) < webhooks {
						select {
						case path := <-called:
							seen[path] = true
						case <-ctx.Done():
							t.Fatalf("only %d of %d webhooks were called", len(seen), webhooks)
						}
					}
				}
				awaitCalls(hanging)
				_, err := s.Test(ctx, access.Caller{Admin: true}, sound)
				check(t, err)
				awaitCalls(sound)

				all, err := store.WebhooksAfter(ctx, 0, 0, hanging)
				check(t, err)
				for _, w := range all {
					if w.Queue.Pending != 1 || w.Queue.Failures != 0 {
						t.Fatalf("a call that was cut off cost the webhook %d something: %+v", w.ID, w.Queue)
					}
				}
			})
		})
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
