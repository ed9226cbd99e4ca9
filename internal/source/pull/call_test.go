package pull

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/fault"
)

func TestReach(t *testing.T) {
	for address, want := range map[string][2]bool{
		"93.184.215.14": {true, true}, "2606:4700::1": {true, true},
		"127.0.0.1": {false, true}, "::1": {false, true}, "10.1.2.3": {false, true}, "fd12::1": {false, true},
		"169.254.169.254": {}, "::ffff:169.254.0.1": {}, "fe80::1%eth0": {}, "64:ff9b::a9fe:a9fe": {}, "fd00:ec2::254": {}, "0.0.0.0": {},
	} {
		parsed := netip.MustParseAddr(address)
		if got := [2]bool{reach(false).Allows(parsed), reach(true).Allows(parsed)}; got != want {
			t.Errorf("%s: a user and an administrator get %v", address, got)
		}
	}
}

func TestOpenNamesTheCauseAndNeverTheKey(t *testing.T) {
	var strayCalls atomic.Int64
	stray := serve(t, func(http.ResponseWriter, *http.Request) { strayCalls.Add(1) })
	answering := func(status int, body string) string {
		return serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", stray+"/"+testKey+"?key="+testKey)
			w.WriteHeader(status)
			fmt.Fprint(w, body)
		})
	}
	garbled := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		conn, _, _ := http.NewResponseController(w).Hijack()
		fmt.Fprint(conn, testKey+"\r\n\r\n")
		conn.Close()
	})
	right, huge := new(standIn).start(t), answering(200, strings.Repeat(" ", maxAnswerBytes+1))
	for _, product := range Products {
		for _, c := range []struct{ address, key, field, words string }{
			{right, testKey + "-wrong", "key", "refused the key"},
			{right, "", "key", "JAUNT_SOURCE_KEY"},
			{right, testKey + "\nx", "key", "without spaces"},
			{right + "/elsewhere", testKey, "url", "status 404, is not one of"},
			{right + "?signature=" + testKey, testKey, "url", "no user, query or fragment"},
			{testKey, testKey, "url", "http or https URL"},
			{answering(200, "<html>"+testKey), testKey, "url", "status 200, is not one of"},
			{answering(200, "{}"), testKey, "url", "status 200, is not one of"},
			{answering(400, testKey), testKey, "url", "status 400"},
			{answering(307, ""), testKey, "url", "redirects to " + stray + "/[key],"},
			{answering(500, testKey), testKey, "", "status 500 after 3 tries"},
			{huge, testKey, "", "larger than 16 MiB"},
			{garbled, testKey, "url", "cannot be reached"},
		} {
			_, err := open(t.Context(), NewClient(true), Request{product, c.address, c.key}, noWait)
			if err == nil || fault.From(err).Field != c.field || !strings.Contains(err.Error(), c.words) || strings.Contains(err.Error(), testKey) {
				t.Errorf("%s: wanted %q, got %v", product, c.words, err)
			}
		}
	}
	if _, err := Open(t.Context(), NewClient(false), Request{"kutt", stray, testKey}); !fault.Is(err, fault.Forbidden) {
		t.Errorf("a user's pull from loopback gave %v", err)
	}
	if _, err := Open(t.Context(), NewClient(true), Request{"bitly", stray, testKey}); err == nil || fault.From(err).Field != "from" {
		t.Errorf("an unknown product gave %v", err)
	}
	same(t, strayCalls.Load(), 0)
}

func TestRequestPrintsWithoutItsKey(t *testing.T) {
	var printed strings.Builder
	r := Request{"kutt", "https://s.example", testKey}
	fmt.Fprintf(&printed, "%v %+v", r, &r)
	slog.New(slog.NewJSONHandler(&printed, nil)).Info("pull", "request", r)
	if strings.Contains(printed.String(), testKey) {
		t.Error(printed.String())
	}
}

func TestBackingOff(t *testing.T) {
	type refusal struct {
		status int
		after  string
	}
	busy := refusal{status: 503}
	for _, c := range []struct {
		refusals   []refusal
		waits, err string
	}{
		{[]refusal{{429, "7"}, busy, {429, secondOf(30).Format(http.TimeFormat)}, {}}, "[7s 2s 30s 8s]", "<nil>"},
		{[]refusal{busy, busy, busy, busy, busy, busy, busy, busy}, "[1s 2s 4s 8s 16s 32s 1m4s]", "status 503 after 8 tries"},
		{[]refusal{{429, "3600"}}, "[]", "a wait of 1h0m0s"},
	} {
		var calls atomic.Int64
		address := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			// On a connection that was used before, net/http would itself try again.
			w.Header().Set("Connection", "close")
			i := int(calls.Add(1)) - 2
			switch {
			case i < 0 || i >= len(c.refusals):
				fmt.Fprint(w, `{"total":0,"data":[]}`)
			case c.refusals[i].status == 0:
				panic(http.ErrAbortHandler)
			default:
				w.Header().Set("Date", epoch.Format(http.TimeFormat))
				w.Header().Set("Retry-After", c.refusals[i].after)
				w.WriteHeader(c.refusals[i].status)
			}
		})
		var waits []time.Duration
		s, err := open(t.Context(), NewClient(true), Request{"kutt", address, testKey}, func(_ context.Context, length time.Duration) error {
			waits = append(waits, length)
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
		if _, err = collect(t.Context(), s); fmt.Sprint(waits) != c.waits || !strings.Contains(fmt.Sprint(err), c.err) {
			t.Errorf("waited %v, and got %v", waits, err)
		}
	}
}

func TestWaitEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := sleep(ctx, time.Hour); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}
