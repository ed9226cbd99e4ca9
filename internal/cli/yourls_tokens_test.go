package cli

import (
	"strings"
	"testing"

	"github.com/jaunt/jaunt/client"
)

func TestYourlsTokens(t *testing.T) {
	t.Parallel()
	sh, _ := start(t)
	first := decoded[client.YourlsToken](t, sh.run("yourls-tokens", "add", "0123456789", "--name", "blog", "--json").succeeds().stdout)
	second := decoded[client.YourlsToken](t, sh.reading("abcdefabcd\r\n").run("yourls-tokens", "add", "-", "--key-id", "2", "--json").succeeds().stdout)
	if first.Name != "blog" || first.KeyID != 2 || second.KeyID != 2 {
		t.Errorf("got %+v and %+v", first, second)
	}
	if mistaken := sh.run("yourls-tokens", "remove", "0123456789"); !strings.Contains(mistaken.stderr, "token's ID") {
		t.Errorf("a token in place of its ID gave %q", mistaken.stderr)
	}
	sh.run("yourls-tokens", "remove", "2").succeeds()
	if list := sh.run("yourls-tokens").succeeds().stdout; strings.Count(list, "main") != 1 || !strings.Contains(list, "blog") {
		t.Errorf("the list is %q", list)
	}
}
