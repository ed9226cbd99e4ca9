package test

import (
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

func (p pair) quotas(t *testing.T) {
	space := post(t, p.a, "/spaces", `{"handle": "metered"}`).ID
	key := post(t, p.a, "/keys", `{"space": %d, "role": "owner"}`, space).Key
	path, link := fmt.Sprint("/spaces/", space, "/quotas"), `{"url": "https://example.com/"}`
	read := func(s *apitest.Server) client.Quotas { return apitest.Read[client.Quotas](t, s, path) }
	set := func(body string, of func(client.Quotas) client.Quota) {
		p.a.Call(t, "PATCH "+path, body).Has(t, http.StatusOK)
		eventually(t, "the other node to hear of "+body, func() (bool, error) { return of(read(p.b)).Limit != nil, nil })
	}
	race := func(callers int, route string, body func(int) string) map[int][]apitest.Answer {
		return apitest.Together(callers, func(i int) apitest.Answer { return p.node(i).As(key).Call(t, route, body(i)) })
	}

	// The other node goes on making links while the counting begins.
	var made int64
	var begun atomic.Bool
	var maker sync.WaitGroup
	maker.Go(func() {
		for ; !begun.Load() && made < 20_000; made++ {
			p.b.As(key).Call(t, "POST /links", link).Has(t, http.StatusCreated)
		}
	})
	p.a.Call(t, "PATCH "+path, `{"links_per_day": 1000000}`).Has(t, http.StatusOK)
	begun.Store(true)
	maker.Wait()
	if used := *read(p.a).Links.Used; used != made {
		t.Errorf("%d of %d links are counted", used, made)
	}

	set(fmt.Sprintf(`{"links": %d, "domains": 3}`, made+7), func(q client.Quotas) client.Quota { return q.Links })
	if got := race(40, "POST /links", func(int) string { return link }); len(got[201]) != 7 || len(got[403]) != 33 {
		t.Errorf("%d links were made and %d refused", len(got[201]), len(got[403]))
	}
	if got := race(20, "POST /domains", func(i int) string { return fmt.Sprintf(`{"host": "q%d.example"}`, i) }); len(got[201]) != 3 || len(got[403]) != 17 {
		t.Errorf("%d domains were claimed and %d refused", len(got[201]), len(got[403]))
	}

	// The first node leases more calls than it is asked for, and must hand them back for the second to use.
	set(`{"api_calls_per_day": 200}`, func(q client.Quotas) client.Quota { return q.APICallsPerDay })
	allowed := len(race(41, "GET /keys/current", func(int) string { return "" })[200])
	eventually(t, "all calls of the quota", func() (bool, error) {
		for allowed <= 200 && p.b.As(key).Call(t, "GET /keys/current", "").Status == http.StatusOK {
			allowed++
		}
		return allowed >= 200, nil
	})
	if more := len(race(10, "GET /keys/current", func(int) string { return "" })[200]); allowed+more != 200 {
		t.Errorf("%d calls were allowed", allowed+more)
	}
}
