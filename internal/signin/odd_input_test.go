package signin_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/signin"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

func TestOddTextIsRefusedPlainly(t *testing.T) {
	t.Parallel()
	apitest.Run(t, func(t *testing.T, s *apitest.Server) {
		s.Restart(func(s *config.Settings) { s.Registration = signin.Open })
		for _, odd := range []string{"a\x00@example.com", "\xff", "😀@example.com", strings.Repeat("é", 200) + "@example.com"} {
			signIn(t, s.Guest(), odd, odd).Has(t, 401)
			signUp(t, s.Guest(), "/-/sign-up", odd).Has(t, 422)
			s.Guest().Open(t, "/-/reset?token="+url.QueryEscape(odd)).Has(t, 404)
		}
	})
}
