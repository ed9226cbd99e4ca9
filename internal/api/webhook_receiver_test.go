package api_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/outbound"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

const deliveredWithin = time.Minute

type webhookAnswer struct{ client.Webhook }

func (w webhookAnswer) path() string { return fmt.Sprint("/webhooks/", w.ID) }

func callingLoopback(s *config.Settings) {
	s.OutboundAllow = outbound.Ranges{netip.MustParsePrefix("127.0.0.1/32")}
}

type posted struct {
	header http.Header
	body   []byte

	Type string
	Data struct {
		ID, Space, Actor int64
		Fields           []string
		Link             struct{ Code, URL string }
		Clicks           []struct{ Code, Browser string }
	}
}

func (p posted) messageID() string { return p.header.Get("webhook-id") }

// receiver is a webhook and the server that it calls. That answers with status, or never if status is 0.
type receiver struct {
	webhookAnswer
	status atomic.Int64
	calls  chan posted
}

func newReceiver(t *testing.T, s *apitest.Server, status int64, fields string) *receiver {
	t.Helper()
	r := &receiver{calls: make(chan posted, 2000)}
	r.status.Store(status)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body) // A part of it fails the signature.
		status := int(r.status.Load())
		r.calls <- posted{header: request.Header, body: body}
		if status == 0 {
			<-t.Context().Done()
			return
		}
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(status)
	}))
	t.Cleanup(server.Close)
	r.webhookAnswer = apitest.Made[webhookAnswer](t, s, "/webhooks", `{"url": %q, %s}`, server.URL, fields)
	return r
}

// next waits for a call, which the standard's own library must accept.
func (r *receiver) next(t *testing.T, wantType string) (p posted) {
	t.Helper()
	select {
	case p = <-r.calls:
	case <-time.After(deliveredWithin):
		t.Fatalf("no %s came", wantType)
	}
	verifier, err := standardwebhooks.NewWebhook(r.Secret)
	if err == nil {
		err = verifier.Verify(p.body, p.header)
	}
	if err != nil || json.Unmarshal(p.body, &p) != nil || p.Type != wantType {
		t.Fatalf("got %s (%v), want a signed %s", p.body, err, wantType)
	}
	return p
}

// awaitRead reads a path until the answer is as wanted.
func awaitRead[T any](t *testing.T, s *apitest.Server, path string, wanted func(T) bool) T {
	t.Helper()
	for began := time.Now(); ; time.Sleep(20 * time.Millisecond) {
		got := apitest.Read[T](t, s, path)
		if wanted(got) {
			return got
		}
		if time.Since(began) > deliveredWithin {
			t.Fatalf("%s stays at %.600s", path, fmt.Sprintf("%+v", got))
		}
	}
}

// awaitAttempts returns the latest delivery once it has had so many attempts.
func (w webhookAnswer) awaitAttempts(t *testing.T, s *apitest.Server, count int) client.Delivery {
	t.Helper()
	return awaitRead(t, s, w.path()+"/deliveries?limit=1", func(p client.Page[client.Delivery]) bool {
		return len(p.Items) == 1 && len(p.Items[0].Attempts) == count
	}).Items[0]
}
