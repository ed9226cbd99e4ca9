package api_test

import (
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

func TestRotatingAWebhookSecret(t *testing.T) {
	t.Parallel()
	onSQLite(t, func(t *testing.T, s *apitest.Server) {
		r := newReceiver(t, s, 200, `"events": ["link.*"]`)
		route, secrets := "POST "+r.path()+"/secret", []string{r.Secret}
		rotate := func(body string) client.Webhook {
			rotated := apitest.Decode[client.Webhook](t, s.Call(t, route, body), 200)
			r.Secret, secrets = rotated.Secret, append(secrets, rotated.Secret)
			return rotated
		}
		// accepted says of each secret so far whether a receiver that has only it takes the next call.
		accepted := func() (verdicts []bool) {
			s.Call(t, "POST "+r.path()+"/deliveries", "").Has(t, 201)
			p := r.next(t, "webhook.test")
			r.awaitAttempts(t, s, 1)
			for _, secret := range secrets {
				verifier, err := standardwebhooks.NewWebhook(secret)
				verdicts = append(verdicts, err == nil && verifier.Verify(p.body, p.header) == nil)
			}
			return verdicts
		}

		rotated := rotate("{}")
		equal(t, "the default grace", rotated.OldSecretUntil.Sub(rotated.UpdatedAt).Round(time.Hour), 24*time.Hour)
		s.Restart()
		equal(t, "during the grace", accepted(), []bool{true, true})
		rotate("{}")
		equal(t, "after a second rotation", accepted(), []bool{true, true, true})
		rotate(`{"grace_seconds": 0}`)
		equal(t, "without a grace", accepted(), []bool{false, false, false, true})
		rotate(`{"grace_seconds": 1}`)
		later := awaitRead(t, s, r.path(), func(w client.Webhook) bool { return w.OldSecretUntil == nil })
		equal(t, "the secret, later", later.Secret, "")
		equal(t, "after the grace", accepted(), []bool{false, false, false, false, true})

		s.Call(t, route, `{"grace_seconds": -1}`).Refuses(t, 422, "invalid_grace_seconds")
		s.Call(t, route, `{"grace_seconds": 2592001}`).Refuses(t, 422, "invalid_grace_seconds")
		for range 4 {
			rotate(`{"grace_seconds": 2592000}`)
		}
		s.Call(t, route, "{}").Refuses(t, 409, "too_many_secrets")
		equal(t, "after a refusal", accepted()[4:], []bool{true, true, true, true, true})
	}, callingLoopback)
}
