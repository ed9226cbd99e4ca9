package webhook

import (
	"strings"
	"testing"
	"time"
)

func failure(at time.Time) outcome { return outcome{Attempt: Attempt{At: at, Status: 500}} }

func TestADeliveryFailsAfterTenAttemptsInThreeDays(t *testing.T) {
	began := time.Now()
	d := Delivery{State: Pending, DueAt: began}
	for d.State == Pending {
		d.note(failure(d.DueAt))
	}
	if took := d.Attempts[len(d.Attempts)-1].At.Sub(began); d.State != Failed || len(d.Attempts) != 10 || took < 75*time.Hour || took > 84*time.Hour {
		t.Errorf("it is %s after %d attempts in %v", d.State, len(d.Attempts), took)
	}
}

func TestOnlyManyFailuresOverDaysDisable(t *testing.T) {
	began := time.Now()
	var steady, rare Queue
	at := began
	for !steady.note(failure(at)) {
		at = steady.RestUntil
	}
	if took := at.Sub(began); took < hopelessAfter || took > hopelessAfter+longestRest || steady.Failures > 1500 {
		t.Errorf("disabled after %d failures in %v", steady.Failures, took)
	}
	if rare.note(failure(began)) || rare.note(failure(began.AddDate(0, 1, 0))) {
		t.Error("two failures in a month disable")
	}
	if steady.note(outcome{Attempt: Attempt{At: at, Status: 204}}) || steady.note(failure(at)) {
		t.Error("a success does not clear the failures")
	}
}

// oneWebhook is as much of a transaction as posting needs.
type oneWebhook struct {
	Tx
	webhook    Webhook
	deliveries int
}

func (tx *oneWebhook) Webhook(int64) (Webhook, bool) { return tx.webhook, true }
func (tx *oneWebhook) PutWebhook(w Webhook)          { tx.webhook = w }
func (tx *oneWebhook) AddDelivery(Delivery)          { tx.deliveries++ }

func TestAFullQueueCountsWhatItDrops(t *testing.T) {
	s, tx := New(Options{Barred: func(int64) bool { return false }}), &oneWebhook{webhook: Webhook{Settings: Settings{Status: Paused}}}
	large := mail{Message: Message{Payload: strings.Repeat("a", 1<<20)}, webhooks: []int64{1}, count: 100}
	for range 35 {
		if err := s.post(tx, []mail{large}); err != nil {
			t.Fatal(err)
		}
	}
	if q := tx.webhook.Queue; tx.deliveries != 32 || q.Pending != 32 || q.Dropped != 300 {
		t.Errorf("%d deliveries, and %+v", tx.deliveries, q)
	}
}

func TestOnlyAReceiverInTroubleGetsARest(t *testing.T) {
	for status, rests := range map[int]bool{0: true, 302: true, 400: false, 408: true, 422: false, 429: true, 503: true} {
		var q Queue
		if q.note(outcome{Attempt: Attempt{At: time.Now(), Status: status}}); q.RestUntil.IsZero() == rests {
			t.Errorf("after %d it rests until %v", status, q.RestUntil)
		}
	}
}
