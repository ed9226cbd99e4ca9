package hostlist_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/internal/hostlist"
)

func TestSplit(t *testing.T) {
	for text, want := range map[string]string{
		"mysql://u:p,w@one/db?a=b,c":         "mysql://u:p,w@one/db?a=b,c",
		"mysql://u:p@w@one:1,two/db":         "mysql://u:p%40w@one:1/db mysql://u:p%40w@two/db",
		"postgres://[::1]:1,[::2],three?a=b": "postgres://[::1]:1?a=b postgres://[::2]?a=b postgres://three?a=b",
		"postgres:///db?host=one,two":        "postgres:///db?host=one,two",
		"postgres://one:port,two:1/db":       "",
	} {
		addresses, err := hostlist.Split(text)
		var got []string
		for _, address := range addresses {
			got = append(got, address.String())
		}
		if strings.Join(got, " ") != want || (err != nil) != (want == "") {
			t.Errorf("%s gave %q, %v", text, got, err)
		}
	}
}

func FuzzSplitChangesNothingButTheHost(f *testing.F) {
	f.Add("postgres://user:pass,word@one:1,two:2/db?x=y")
	f.Add("a:b://c,d")
	f.Fuzz(func(t *testing.T, text string) {
		whole, wholeErr := url.Parse(text)
		addresses, err := hostlist.Split(text)
		if err != nil || wholeErr != nil || whole.Scheme == "" {
			return
		}
		for _, a := range addresses {
			if a.Scheme != whole.Scheme || a.User.String() != whole.User.String() || a.Path != whole.Path || a.RawQuery != whole.RawQuery {
				t.Errorf("%q gave %q", text, a)
			}
		}
	})
}
