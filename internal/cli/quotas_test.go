package cli

import (
	"testing"

	"github.com/jaunt/jaunt/client"
)

func TestQuotas(t *testing.T) {
	t.Parallel()
	sh, _ := start(t)
	sh.run("shorten", "example.com").succeeds()
	sh.run("quotas").want(exitSuccess, `space 1 +links +1 +unlimited +default(?s:.*)account 10000 +domains +0`, "^$")
	sh.run("quotas", "set", "--space", "main", "links=1", "domains=unlimited").want(exitSuccess, `links +1 +1 +administrator`, "^$")
	sh.run("shorten", "example.org").want(1, "^$", "quota links")
	sh.run("quotas", "set", "--space", "main", "links=default").want(exitSuccess, `links +1 +unlimited +default`, "^$")
	sh.run("quotas", "set", "--account", "admin", "domains=3").succeeds()
	if got := decoded[client.Quotas](t, sh.run("quotas", "--account", "admin", "--json").succeeds().stdout); *got.Domains.Limit != 3 {
		t.Errorf("got %+v", got)
	}
	sh.run("quotas", "set", "links=1").want(2, "^$", "--space or --account")
	sh.run("quotas", "set", "--space", "main", "link=1").want(2, "^$", `"link" is not`)
	sh.run("quotas", "set", "--space", "main", "links=many").want(2, "^$", "whole number")
	sh.run("quotas", "--space", "main", "--account", "admin").want(2, "^$", "account")
}
