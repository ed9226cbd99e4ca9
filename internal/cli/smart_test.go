package cli

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/jaunt/jaunt/client"
)

func TestSmartLinks(t *testing.T) {
	sh, _ := start(t)
	file := func(content string) string {
		path := filepath.Join(t.TempDir(), "file")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	sh.run("shorten", "example.com", "--code", "app", "--tag", "apps", "--max-clicks", "7", "--password-file", file("secret\r\n"),
		"--starts", "2020-01-31", "--expired-url", "example.org/late", "--redirect-status", "307", "--utm-source", "a b",
		"--variant", "a:70:https://example.org/a", "--variant", "b:0:example.org:8443/b", "--preview-title", "T", "--preview-image", "example.org/i",
		"--rules", file("\ufeff"+`[{"when": {"os": ["iOS"]}, "url": "example.org/ios"}]`)).succeeds()
	sh.run("links", "show", "app").want(exitSuccess, `(?s)Destination +https://example.com\?utm_source=a%20b\n.*`+
		`Rule 0 +{"os":\["iOS"\]} https://example.org/ios\nVariant +a:70:https://example.org/a\nVariant +b:0:https://example.org:8443/b\n`+
		`Starts +2020-01-31 00:00:00.*Expired URL +https://example.org/late\nMax clicks +7 \(7 left\)\nPassword +true\nRedirect +307\n`, "^$")
	sh.run("links", "explain", "app", "--os", "android").want(exitSuccess,
		`Goes to +https://example.org/a\nBecause .*"a"\nMust pass +password\nRule 0 +no: os is Android, but the rule wants iOS\n`, "^$")

	edited := decoded[client.Link](t, sh.run("links", "edit", "app", "--json", "--preview-title", "U", "--max-clicks", "", "--variant", "",
		"--password-file", "", "--rules", "", "--cdn-lifetime", "1h").succeeds().stdout)
	if *edited.Preview != (client.Preview{Title: "U", Image: "https://example.org/i"}) || edited.CDNSeconds != 3600 {
		t.Errorf("got %+v", edited)
	}
	for _, wrong := range [][]string{
		{"--rules", `[{"when": {"os": ["iOS"], "contry": ["DE"]}, "url": "example.org"}]`, "rules.0.when.contry"},
		{"--variant", "example.org", "NAME:WEIGHT:URL"}, {"--max-clicks", "0", "1 or more"}, {"--password-file", file("\n"), "empty"},
	} {
		sh.run("links", "edit", "app", wrong[0], wrong[1]).want(exitUsage, "^$", wrong[2])
	}

	sh.run("bulk", "edit", "--paused").want(exitUsage, "^$", "--where")
	sh.run("bulk", "edit", "--where", "tag=", "--paused").want(exitUsage, "^$", "and a value")
	sh.run("bulk", "edit", "--where", "tag=apps", "--private").want(exitFailure, `Refusal +\S+/app: cdn_seconds`, "refused 1")
	sh.run("bulk", "edit", "--where", "tag=apps", "--paused", "--add-tag", "old").want(exitSuccess, `Changed +1\n`, "^$")
	sh.run("links", "--status", "paused", "--tag", "old").want(exitSuccess, `/app +0 +paused`, "^$")
	sh.run("bulk", "delete", "--where", "status=all").succeeds()
	sh.run("bulk").want(exitSuccess, `\n3 .* delete +done +1 +1 +0 +{"status":"all"}\n2 `, "^$")
	sh.run("bulk", "cancel", "3").want(exitSuccess, `State +done`, "^$")

	sh.run("links", "history", "app").want(exitSuccess, `\n4 .*\(admin\) +deleted .*\n3 .* tags, paused `, "^$")
	sh.run("links", "restore", "app").want(exitSuccess, `Status +paused`, "^$")
	sh.run("links", "restore", "app", "1").want(exitSuccess, `(?s)Password +true.*Status +active`, "^$")
}
