package signin_test

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"

	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

func TestTwoStep(t *testing.T) {
	t.Parallel()
	apitest.Run(t, func(t *testing.T, s *apitest.Server) {
		const authenticator, second = security + "/authenticator", "/-/sign-in/code"
		home, earlier := s.SignedIn(t, 10000), s.Guest()
		signIn(t, earlier, "admin", password).Has(t, 200)
		home.Submit(t, security, "change", "two_step_on", "current", "wrong").Has(t, 403)
		secret := found(t, `id="secret">(\w+)`, home.Submit(t, security, "change", "two_step_on", "current", password).Body)
		earlier.Open(t, authenticator).Shows(t, 409, "no authenticator")
		now := time.Now()
		code := func(ahead time.Duration) string {
			text, err := totp.GenerateCode(secret, now.Add(ahead))
			if err != nil {
				t.Fatal(err)
			}
			return text
		}
		home.Submit(t, authenticator, "code", code(time.Hour)).Shows(t, 422, "is wrong", secret)
		recovery := regexp.MustCompile(`\w{4}(-\w{4}){3}`).FindAllString(home.Submit(t, authenticator, "code", code(0)).Body, -1)
		equal(t, "recovery codes", len(recovery), 10)
		isOut(t, earlier)

		halfway := func() *apitest.Guest {
			g := s.Guest()
			equal(t, "the page after the password", signIn(t, g, "admin", password).URL.Path, second)
			isOut(t, g)
			return g
		}
		g := halfway()
		pending := g.Cookies()
		g.Submit(t, second, "code", code(0)).Shows(t, 422, "has been used")
		next := code(30 * time.Second)
		g.Submit(t, second, "code", next[:3]+" "+next[3:]).Has(t, 200)
		isIn(t, g, "admin")
		s.Send(t, "GET", "/api/v1/spaces", nil, pending).Has(t, 401)

		halfway().Submit(t, second, "code", strings.ToUpper(recovery[0])).Has(t, 200)
		halfway().Submit(t, second, "code", recovery[0]).Has(t, 422)

		g = s.Guest()
		equal(t, "the page after a reset", g.Submit(t, s.ResetLink(t, 10000), "password", password).URL.Path, second)
		for range 4 {
			g.Submit(t, second, "code", "abcdef").Has(t, 422)
		}
		s.Restart()
		halfway().Submit(t, second, "code", recovery[1]).Shows(t, 429, "too many wrong codes")

		g.Submit(t, apitest.Made[invitation](t, s, "/accounts/10000/resets", `{"clear_two_step": true}`).URL, "password", password).Has(t, 200)
		isIn(t, g, "admin")
		s.Call(t, "GET /accounts/10000/sign-in", "").Shows(t, 200, `"two_step":false`)
	})
}
