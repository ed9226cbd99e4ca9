package yourls_test

import (
	"bytes"
	"crypto/md5"
	"crypto/sha256"
	"crypto/sha512"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/api"
	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/throttle"
)

const token, otherToken = "1a2b3c4d5e", "00112233445566778899aabbccddeeff"

func register(t *testing.T, s *apitest.Server, format string, values ...any) api.YourlsToken {
	t.Helper()
	return apitest.Made[api.YourlsToken](t, s, "/yourls-tokens", format, values...)
}

func TestTokens(t *testing.T) {
	t.Parallel()
	apitest.Run(t, func(t *testing.T, s *apitest.Server) {
		home, viewer := s.Register(t, `{"handle": "blog"}`), s.MakeKey(t, `{"role": "viewer"}`)
		first := register(t, s, `{"token": %q, "space": "blog"}`, token)
		second := register(t, s, `{"token": %q, "key_id": %d}`, otherToken, viewer.ID)
		s.Restart()
		has(t, ask(t, s.As(token), "shorturl", "url", site, "keyword", "abc"), 200)
		equal(t, "the link's space", s.Get(t, "abc").Space, home.ID)
		has(t, ask(t, s.As(otherToken), "db-stats"), 200, "db-stats.total_links=0")
		has(t, ask(t, s.As(otherToken), "shorturl", "url", site), 403, `code="error:forbidden"`)
		s.As(token).Call(t, "GET /links", "").Refuses(t, 401, "invalid_key")

		s.Call(t, "POST /yourls-tokens", `{"token": "`+token+`"}`).Refuses(t, 409, "token_taken")
		s.Call(t, "POST /yourls-tokens", `{"token": "123456789"}`).Refuses(t, 422, "invalid_token")
		s.Call(t, "POST /yourls-tokens", `{"token": "ffffffffff", "key_id": 1}`).Refuses(t, 422, "invalid_key_id", "one space")
		s.Call(t, "POST /yourls-tokens", `{"token": "ffffffffff", "key_id": 999}`).Refuses(t, 404, "key_not_found")
		equal(t, "the tokens", fmt.Sprint(apitest.All[api.YourlsToken](t, s, "/yourls-tokens?limit=1")), fmt.Sprint([]api.YourlsToken{first, second}))
		files, _ := filepath.Glob(filepath.Join(s.Data, "*"))
		for _, file := range files {
			stored, _ := os.ReadFile(file)
			equal(t, file+" holds the token", bytes.Contains(stored, []byte(token)), false)
		}

		for _, removed := range []api.YourlsToken{first, second} {
			s.Call(t, fmt.Sprint("DELETE /yourls-tokens/", removed.ID-9), "").Refuses(t, 404, "token_not_found")
			s.Call(t, fmt.Sprint("DELETE /yourls-tokens/", removed.ID), "").Has(t, 204)
		}
		has(t, ask(t, s.As(token), "version"), 403)
		s.Call(t, "POST /yourls-tokens", fmt.Sprintf(`{"token": %q, "key_id": %d}`, token, first.KeyID)).Refuses(t, 422, "invalid_key_id", "revoked")
		for _, kind := range []string{"added", "removed"} {
			equal(t, kind, len(apitest.All[struct{}](t, s, "/audit?kind=yourls_token."+kind)), 2)
		}

		register(t, s, `{"token": %q, "key_id": %d}`, otherToken, viewer.ID)
		s.Call(t, fmt.Sprint("DELETE /keys/", viewer.ID), "").Has(t, 204)
		has(t, ask(t, s.As(otherToken), "version"), 403)

		register(t, s, `{"token": %q, "space": "blog"}`, token)
		s.Call(t, "DELETE "+home.Path(), "").Has(t, 204)
		has(t, ask(t, s.As(token), "version"), 403)
		for deadline := time.Now().Add(time.Minute); len(apitest.All[struct{}](t, s, "/yourls-tokens")) != 1; time.Sleep(20 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatal("the token outlives its space")
			}
		}
	})
}

func TestProofs(t *testing.T) {
	t.Parallel()
	const hexKey = "0123456789abcdef0123456789abcdef"
	s := apitest.Start(t, "", func(s *config.Settings) { s.AdminKey = hexKey })
	register(t, s, `{"token": %q}`, otherToken)
	register(t, s, `{"token": %q}`, token)
	stamp := func(hours time.Duration) string { return fmt.Sprint(time.Now().Add(hours * time.Hour).Unix()) }
	now, late, old, early := stamp(0), stamp(-11), stamp(-13), stamp(13)
	signed := func(text string) string { return fmt.Sprintf("%x", md5.Sum([]byte(text))) }
	long := fmt.Sprintf("%x", sha512.Sum512([]byte(now+token)))
	for query, status := range map[string]int{
		form("signature", hexKey):                                                                200,
		form("username", "any", "password", token):                                               200,
		form("timestamp", now, "signature", signed(now+token)):                                   200,
		form("timestamp", late, "signature", signed(token+late)):                                 200,
		form("timestamp", now, "signature", long, "hash", "sha512"):                              200,
		form("timestamp", now, "signature", fmt.Sprintf("%x", sha256.Sum256([]byte(now+token)))): 200,
		form("timestamp", now, "signature", long, "hash", "crc32"):                               403,
		form("timestamp", old, "signature", signed(old+token)):                                   403,
		form("timestamp", early, "signature", signed(early+token)):                               403,
		form("timestamp", late, "signature", signed(now+token)):                                  403,
		form("timestamp", now, "signature", signed(now)):                                         403,
		form("timestamp", now, "signature", token):                                               403,
		form("signature", signed(now+token)):                                                     403,
	} {
		get(t, s, "action=version&"+query).Has(t, status)
	}
	has(t, get(t, s, "format=json&username=admin&password=wrong"), 403, `message="Invalid username or password"`)
	has(t, get(t, s, "format=json&action=version", "Cookie: "+s.SignedIn(t, s.NewUser(t, "ada").ID).Cookies()), 403,
		`message="Please log in"`, `errorCode="403"`, `callback=""`)
}

func TestLimitsApply(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "", func(s *config.Settings) {
		s.KeyRate, s.WrongKeyRate = throttle.Rate{Count: 2, Per: time.Hour}, throttle.Rate{Count: 3, Per: time.Hour}
	})
	key := s.MakeKey(t, `{}`)
	register(t, s, `{"token": %q, "key_id": %d}`, token, key.ID)
	s.As(key.Secret).Call(t, "GET /links", "").Has(t, 200)
	equal(t, "the calls left", ask(t, s.As(token), "version").Header.Get("RateLimit-Remaining"), "0")
	refused := ask(t, s.As(token), "version")
	has(t, refused, 429, `errorCode="429"`)
	equal(t, "Retry-After is set", refused.Header.Get("Retry-After") != "", true)

	home := s.Register(t, `{"handle": "small"}`)
	s.Call(t, "PATCH "+home.Path()+"/quotas", `{"links": 0, "api_calls_per_day": 1}`).Has(t, 200)
	small := s.WithKey(t, `{"space": "small"}`)
	has(t, ask(t, small, "shorturl", "url", site), 403, `code="error:quota_exceeded"`)
	has(t, ask(t, small, "version"), 429)

	register(t, s, `{"token": %q}`, otherToken)
	for i, signature := range []string{otherToken, "ffffffffff", "jaunt_wrong", "eeeeeeeeee", otherToken} {
		get(t, s, "action=version&signature="+signature, "X-Forwarded-For: 192.0.2.1").Has(t, []int{200, 403, 403, 403, 429}[i])
	}
}

func TestGuessingTokensIsLimited(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "", func(s *config.Settings) { s.WrongKeyRate = throttle.Rate{} })
	register(t, s, `{"token": %q}`, token)
	key := s.MakeKey(t, `{}`)
	from := func(host int, signature string) apitest.Answer {
		return get(t, s, "format=json&action=version&signature="+signature, fmt.Sprint("X-Forwarded-For: 10.0.0.", host))
	}
	from(1, token).Has(t, 200)
	from(100, token).Has(t, 200)
	for host := 1; host <= 20; host++ {
		for range 30 {
			from(host, strings.Repeat("f", 10)).Has(t, 403)
		}
		has(t, from(host, token), 429, `message="this address`)
	}
	has(t, from(101, token), 429, `message="the server`)
	from(100, token).Has(t, 200)
	from(1, key.Secret).Has(t, 200)
}
