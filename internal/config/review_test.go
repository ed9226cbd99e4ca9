package config

import (
	"strings"
	"testing"

	"github.com/jaunt/jaunt/internal/link"
)

func TestHold(t *testing.T) {
	for text, want := range map[string]link.Hold{"none": {}, "new": {NewAccounts: true}, "anonymous, new": {NewAccounts: true, Anonymous: true}} {
		var s Settings
		if err := setHold(&s, text); s.Hold != want || err != nil {
			t.Errorf("%q gave %+v, %v", text, s.Hold, err)
		}
	}
	if err := setHold(new(Settings), "new,old"); err == nil || !strings.Contains(err.Error(), `"old"`) {
		t.Errorf("an unknown word gave %v", err)
	}
}

func TestABadReviewURLIsNotRepeated(t *testing.T) {
	for _, text := range []string{"scanner.example/secret", "ftp://scanner.example/secret", "http:///secret"} {
		if _, err := parseReviewURL(text); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q gave %v", text, err)
		}
	}
}
