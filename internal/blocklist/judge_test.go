package blocklist

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/internal/change"
)

func listsOf(o Options, rules ...Rule) *Lists {
	l := NewLists(nil, o)
	for i, r := range rules {
		state := fmt.Sprintf(`{"action": %q, "kind": %q, "value": %q}`, r.Action, r.Kind, r.Value)
		l.Changed([]change.Change{{Kind: Added, ID: int64(i + 1), Turn: int64(i + 1), State: state}})
	}
	return l
}

func judges(t *testing.T, l *Lists, blocked bool, urls string) {
	t.Helper()
	for url := range strings.FieldsSeq(urls) {
		if l.Judge(url).Blocked != blocked {
			t.Errorf("%s is blocked: %v", url, !blocked)
		}
	}
}

func TestAppsCarryNoBlockedHost(t *testing.T) {
	l := listsOf(Options{}, Rule{Block, Host, "bad.example"})
	judges(t, l, true, `microsoft-edge:https:bad.example microsoft-edge:https:///bad.example microsoft-edge:https:\\bad.example
		x-safari-https:bad.example googlechrome://navigate?url=https://u@BAD.example/
		intent://x/#Intent;scheme=zz;S.browser_fallback_url=https%3A%2F%2Fbad.example%2F;end`)
	judges(t, l, false, `microsoft-edge:https:notbad.example app://open?url=https://example.com/bad.example&x=%zz app:?https: app:?https://@`)
}

func TestAnAllowedPrefixCannotBeLeft(t *testing.T) {
	l := listsOf(Options{AllowOnly: true}, Rule{Allow, Prefix, "sites.example/ours/"})
	judges(t, l, true, "https://sites.example/ours/../a https://sites.example/ours/..%2Fa https://sites.example/ours/..;/a")
	judges(t, l, false, "https://sites.example/ours/a..b")
}

func TestPatternsAreSkippedOnlyWhereTheyCannotMatch(t *testing.T) {
	l := listsOf(Options{}, Rule{Block, Pattern, `(PayPal|bank)-(optional)?\w+\.(com|net)/(?-i:Login)+`})
	judges(t, l, true, "https://paypal-x.net/Login https://bank-optionalx.com/Login")
	judges(t, l, false, "https://paypal-x.net/login")
	for _, pattern := range []string{"bücher", "a|free money"} {
		if _, err := compile(pattern); err == nil {
			t.Errorf("%q, which no URL spells so, is accepted", pattern)
		}
	}
}
