package signin_test

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

func TestAStrangersConfirmationsStopNoReset(t *testing.T) {
	t.Parallel()
	box := newMailbox(t)
	s := apitest.Start(t, "", box.use)
	invite(t, s, `{"email": "ada@example.com"}`)
	signUp(t, s.Guest(), box.link(t, "ada@example.com"), "ada").Has(t, 200)
	stranger := s.SignedIn(t, s.NewUser(t, "stranger").ID)
	for range 5 {
		stranger.Submit(t, security, "change", "email", "email", "ada@example.com", "current", password).Has(t, 200)
		box.link(t, "ada@example.com")
	}
	for range 6 {
		s.Guest().Submit(t, "/-/forgot", "username", "ada").Has(t, 200)
	}
	s.Stop()
	equal(t, "resets mailed", len(box.letters), 5)
}

func TestARetryLearnsThatTheMailFailed(t *testing.T) {
	t.Parallel()
	const body = `{"email": "ada@example.com"}`
	silent := listen(t)
	defer silent.Close()
	s := apitest.Start(t, "", (&mailbox{address: silent.Addr().String()}).use)

	ctx, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	req, _ := http.NewRequestWithContext(ctx, http.MethodPost, s.URL+"/api/v1/invitations", strings.NewReader(body))
	req.Header = http.Header{"Authorization": {"Bearer " + s.Key}, "Content-Type": {"application/json"}, "Idempotency-Key": {"a"}}
	go func() {
		if resp, err := http.DefaultClient.Do(req); err == nil {
			_ = resp.Body.Close()
		}
	}()
	mailing, err := silent.Accept()
	if err != nil {
		t.Fatal(err)
	}
	giveUp()
	// The server should see the caller leave before the mail fails.
	time.Sleep(100 * time.Millisecond)
	_ = mailing.Close()

	made := invitation{Mailed: true}
	for deadline := time.Now().Add(20 * time.Second); made.Mailed && time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		made = apitest.Decode[invitation](t, s.Call(t, "POST /invitations", body, "Idempotency-Key: a"), 201)
	}
	found(t, "did not take", made.MailError)
	s.Guest().Open(t, made.URL).Has(t, 200)
}
