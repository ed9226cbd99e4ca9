package exchange_test

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/testkit"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/testkit/servers"
	"github.com/jaunt/jaunt/internal/throttle"
)

func TestAnUnknownCodeIsAskedFor(t *testing.T) {
	t.Parallel()
	regions, network := apitest.StartRegions(t, 2, func(s *config.Settings) { s.MissRate = throttle.Rate{} })
	maker, deaf := regions[0], regions[1]
	// Without a worker, the region follows no log, so it can only learn of a link by asking.
	deaf.Restart(withoutWorker)
	custom := maker.Create(t, `{"url": "https://example.com/custom", "code": "just-made_"}`)
	testkit.Until(t, "the custom code is fetched", func() bool { return deaf.Visit(t, "/"+custom.Code).Status == http.StatusFound })

	deaf.Create(t, `{"url": "https://example.com/similar", "code": "Sale"}`)
	exact := maker.Create(t, `{"url": "https://example.com/exact", "code": "sale"}`)
	deaf.Visit(t, "/sale", "X-Forwarded-For: 198.19.0.1").LeadsTo(t, exact.URL)

	var calls atomic.Int64
	for _, server := range network.NATS {
		conn, err := nats.Connect(server.URL)
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		if _, err := conn.Subscribe("jaunt.*.regions.1.calls.code", func(*nats.Msg) { calls.Add(1) }); err != nil || conn.Flush() != nil {
			t.Fatal(err)
		}
	}
	began := time.Now()
	for i := range 2000 {
		address := fmt.Sprintf("X-Forwarded-For: 198.18.%d.%d", i>>8, i&255)
		deaf.Visit(t, "/"+rand.Text()[:7], address).Has(t, http.StatusNotFound)
		if i%500 == 499 {
			// The scanner has used up its allowance, and not that of generated codes.
			made := maker.Create(t, `{"url": "https://example.com/generated"}`)
			deaf.Visit(t, "/"+made.Code+").", address).LeadsTo(t, made.URL)
		}
	}
	if allowed := 20*int64(time.Since(began)/time.Second+2) + 10; calls.Load() == 0 || calls.Load() > allowed {
		t.Errorf("2,000 guesses caused %d calls, want 1 to %d", calls.Load(), allowed)
	}

	space := maker.Register(t, `{"handle": "spam"}`)
	banned := maker.Create(t, `{"url": "https://example.com/spam", "space": "spam"}`)
	maker.Call(t, "PATCH "+space.Path(), `{"flags": ["banned"]}`).Has(t, http.StatusOK)
	deaf.Visit(t, "/"+banned.Code).Has(t, maker.Visit(t, "/"+banned.Code).Status)

	network.Isolate(1, (*servers.Proxy).Hang)
	deaf.Visit(t, "/"+maker.Create(t, `{"url": "https://example.com/unheard"}`).Code).Has(t, http.StatusNotFound)
	deaf.Visit(t, "/"+custom.Code).LeadsTo(t, custom.URL)
}
