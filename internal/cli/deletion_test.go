package cli

import (
	"testing"

	"github.com/jaunt/jaunt/client"
)

func TestDeleting(t *testing.T) {
	t.Parallel()
	sh, _ := start(t)
	sh.run("spaces", "create", "acme").succeeds()
	sh.run("shorten", "--space", "acme", "https://example.com/").succeeds()

	const loss = "Space acme: links 1, clicks 0, domains 0, members 1"
	sh.run("spaces", "delete", "acme", "--dry-run").want(exitSuccess, loss, "^$")
	if got := decoded[client.SpaceLoss](t, sh.run("spaces", "delete", "acme", "--dry-run", "--json").stdout); got.Links != 1 {
		t.Errorf("the preview is %+v", got)
	}
	for _, answer := range []string{"", "y\n", "main\n"} {
		sh.reading(answer).run("spaces", "delete", "acme").want(exitFailure, "^$", "(?s)"+loss+".*nothing was deleted")
	}
	sh.run("spaces", "show", "acme").succeeds()
	sh.reading("acme\n").run("spaces", "delete", "acme").want(exitSuccess, "^$", "Deleted acme")
	sh.run("spaces", "show", "acme").want(exitFailure, "", "no such space")

	sh.run("accounts", "create", "ada").succeeds()
	sh.run("spaces", "create", "hers", "--owner", "ada").succeeds()
	sh.run("accounts", "delete", "ada").want(exitFailure, "^$", "(?s)only it owns 1.*Space hers.*Type ada")
	sh.run("accounts", "delete", "ada", "--yes").want(exitSuccess, "^$", "^Deleted ada")
	sh.run("spaces", "show", "hers").want(exitFailure, "", "no such space")
	sh.run("accounts", "delete", "admin", "--yes").want(exitFailure, "", "first administrator")
}
