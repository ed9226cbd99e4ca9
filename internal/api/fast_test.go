package api_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

func TestBothReadersAnswerSpaceLookUpsAlike(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "")
	s.Register(t, `{"handle": "Acme", "name": "<b>", "flags": ["bit16"], "attributes": {"n": 1.10}}`)
	statuses := map[int]bool{}
	for _, key := range []string{s.Key, s.WithKey(t, `{"role": "viewer"}`).Secret(), "wrong", ""} {
		for _, address := range []string{"1", "2", "@acme", "99", "@", "@acme?handle_type=url", "@acme?handle_type=fax", "1?a=b", "1?%", `a"b`} {
			target, header := "/api/v1/spaces/"+address, "Authorization: Bearer "+key
			strict := s.Send(t, http.MethodGet, target, nil, header, "X-Request-ID: alike")
			// A body takes a request off the listener's fast path.
			general := s.Send(t, http.MethodGet, target, strings.NewReader("{}"), header, "X-Request-ID: alike")
			strict.Header.Del("Date")
			general.Header.Del("Date")
			equal(t, target, strict, general)
			statuses[strict.Status] = true
		}
	}
	equal(t, "statuses", statuses, map[int]bool{200: true, 400: true, 401: true, 404: true, 422: true})
}
