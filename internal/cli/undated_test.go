package cli

import (
	"encoding/json"
	"testing"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/click"
)

func TestStatsNameTheUndated(t *testing.T) {
	sh, server := start(t)
	var l client.Link
	if err := json.Unmarshal([]byte(sh.run("shorten", "example.com", "--code", "a", "--json").succeeds().stdout), &l); err != nil {
		t.Fatal(err)
	}
	if err := server.Statistics().Store.RaiseLogged(t.Context(), []click.Imported{{LinkID: l.ID, SpaceID: l.Space, Visits: 9, Bots: 2}}); err != nil {
		t.Fatal(err)
	}
	sh.run("stats").want(exitSuccess, `(?s)^Clicks +7 \(7 imported without a date\)\n.*Bots +2 \(2 imported without a date\)\n\nLINK.*\na +7 `, "^$")
	sh.run("stats", "--from", "1d").want(exitSuccess, "^Clicks +0\n", "^$")
}
