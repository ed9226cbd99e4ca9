package exchange_test

import (
	"net/http"
	"testing"

	"github.com/jaunt/jaunt/internal/testkit"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

func TestClickLimitsAreExactAcrossRegions(t *testing.T) {
	t.Parallel()
	regions, network := apitest.StartRegions(t, 3)
	home, away := regions[1], regions[2]
	home.Create(t, `{"url": "https://example.com/", "code": "ten", "max_clicks": 10}`)
	for _, s := range regions {
		await(t, s, "/links/ten", http.StatusOK, "")
	}
	race := func(want int) {
		t.Helper()
		answers := apitest.Together(30, func(caller int) apitest.Answer { return regions[caller%3].Visit(t, "/ten") })
		if len(answers[http.StatusFound]) != want || len(answers[http.StatusGone]) != 30-want {
			t.Errorf("%d visitors were redirected and %d refused, want %d and the rest", len(answers[http.StatusFound]), len(answers[http.StatusGone]), want)
		}
	}
	race(10)
	await(t, away, "/links/ten", http.StatusOK, `"status":"used_up"`)

	away.Edit(t, "ten", `{"max_clicks": 14}`)
	for _, s := range regions {
		await(t, s, "/links/ten", http.StatusOK, `"clicks_left":4`)
	}
	network.Isolate(2, (*servers.Proxy).Cut)
	away.Visit(t, "/ten").Has(t, http.StatusServiceUnavailable)
	home.Visit(t, "/ten").LeadsTo(t, "https://example.com/")
	network.Heal()
	for _, s := range []*apitest.Server{regions[0], away} {
		testkit.Until(t, "the home is reached again", func() bool { return s.Visit(t, "/ten").Status == http.StatusFound })
	}
	race(1)
}

func TestALimitCountsBeforeItsHomeHasHeardOfIt(t *testing.T) {
	t.Parallel()
	regions, _ := apitest.StartRegions(t, 2)
	home, away := regions[0], regions[1]
	home.Create(t, `{"url": "https://example.com/", "code": "twice"}`)
	await(t, away, "/links/twice", http.StatusOK, "")
	home.Restart(withoutWorker)
	away.Edit(t, "twice", `{"max_clicks": 2}`)
	away.Visit(t, "/twice").LeadsTo(t, "https://example.com/")
	home.Visit(t, "/twice").LeadsTo(t, "https://example.com/")
	away.Visit(t, "/twice").Has(t, http.StatusGone)
	home.Visit(t, "/twice").Has(t, http.StatusGone)
}

func TestAHomeMovesOnlyWithItsConsent(t *testing.T) {
	t.Parallel()
	regions, network := apitest.StartRegions(t, 3)
	const home = "/namespaces/jaunt.codes/home"
	regions[0].Call(t, "PUT "+home, `{"region": 1}`).Has(t, http.StatusOK)
	regions[1].Create(t, `{"url": "https://example.com/", "code": "first"}`)
	await(t, regions[1], home, http.StatusOK, `"region":1`)
	await(t, regions[2], home, http.StatusOK, `"region":1`)
	network.Isolate(1, (*servers.Proxy).Cut)
	regions[1].Call(t, "PUT "+home, `{"region": 2}`).Shows(t, http.StatusServiceUnavailable, "home_unreachable")
	network.Heal()
	testkit.Until(t, "the home has moved", func() bool { return regions[1].Call(t, "PUT "+home, `{"region": 3}`).Status == http.StatusOK })
	await(t, regions[0], home, http.StatusOK, `"region":3`)
	regions[0].Create(t, `{"url": "https://example.com/", "code": "second"}`)
}
