package cli

import "testing"

func TestBlocklist(t *testing.T) {
	sh, _ := start(t)
	sh.run("shorten", "https://www.bad.example", "--code", "old").want(exitSuccess, "/old\n$", "")
	sh.run("blocklist", "add", "--host", "Bad.example", "--reason", "a\u202eb").want(exitSuccess, `^Host +bad.example\n(?s).*ID +1\n$`, "^$")
	sh.run("blocklist", "add", "--host", "bad.example").want(exitSuccess, "ID +1", "there already")
	sh.run("blocklist", "add", "--allow", "--prefix", "https://example.com/a/").want(exitSuccess, "Action +allow", "^$")
	sh.run("blocklist").want(exitSuccess, `\n1 +block +host +bad.example .* a\\u202eb\n2 +allow +prefix +example.com/a/ `, "^$")
	sh.run("blocklist", "check", "a.bad.example").want(exitSuccess, "Blocked +true\nBy +entry 1\n", "^$")
	sh.run("blocklist", "status").want(exitSuccess, "1 that block, 1 that allow", "^$")
	sh.run("blocklist", "accept").want(exitSuccess, "1 that block", "^$")
	sh.run("blocklist", "accept", "--feed", "hosts").want(exitFailure, "^$", `no feed "hosts"`)
	sh.run("links", "show", "old").want(exitSuccess, "Blocked +url: https://www.bad.example is blocked", "^$")
	sh.run("blocklist", "remove", "1").want(exitSuccess, "^$", "Removed")
	sh.run("blocklist", "check", "bad.example", "--json").want(exitSuccess, `"blocked":false`, "^$")
}
