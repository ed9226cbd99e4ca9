package code_test

import (
	"testing"

	"github.com/jaunt/jaunt/internal/code"
)

func TestWords(t *testing.T) {
	words, err := code.NewWords([]string{"Login", "help/me"}, []string{"rat", "*toad*", "bad egg"})
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{"login", "LOGIN", "ｌogin", "login/x", "help/me", "rat", "a-RÄT", "r4t", "r.a.t", "rat99", "x/rat", "myt0ads", "bad-egg", "badegg"} {
		if words.Objection(text) == "" {
			t.Errorf("%q is allowed", text)
		}
	}
	for _, text := range []string{"logins", "my-login", "help", "grateful", "bad", "extra-tip", "2027"} {
		if objection := words.Objection(text); objection != "" {
			t.Errorf("%q %s", text, objection)
		}
	}
	if !words.Spoil("xxR4Txx") || words.Spoil("xxRxTxx") {
		t.Error("a generated code must be spoiled by a word anywhere in it, and only by that")
	}
	for _, bad := range []string{"*a*", "rat*", "*"} {
		if _, err := code.NewWords(nil, []string{bad}); err == nil {
			t.Errorf("the word %q was accepted", bad)
		}
	}
}
