package cli

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/config"
)

func TestList(t *testing.T) {
	sh, _ := start(t)
	sh.run("links").want(exitSuccess, "^$", "No links")
	sh.run("links", "--json").want(exitSuccess, `^{"items":\[\],"next_cursor":null}\n$`, "^$")
	sh.run("shorten", "example.com/1", "--code", "a", "--tag", "delete", "--expires", "never").succeeds()
	sh.run("shorten", "example.com/2", "--code", "b", "--source", "sms").succeeds()
	sh.run("shorten", "example.org/3", "--code", "c", "--external-id", "7").succeeds()
	sh.run("links", "--sort", "code", "--limit", "1").want(exitSuccess,
		`^SHORT URL +CLICKS +STATUS +EXPIRES +DESTINATION\n\S+/a +0 +active +never +https://example.com/1\n$`, "--all for more")

	sh.run("shorten", "example.com", "--space", "other").want(exitFailure, "^$", "space")

	list := func(flags string) (codes, cursor string) {
		page := decoded[client.Page[client.Link]](t, sh.run(strings.Fields("links --json "+flags)...).succeeds().stdout)
		for _, link := range page.Items {
			codes += link.Code
		}
		return codes, page.NextCursor
	}
	_, cursor := list("--sort -code --limit 2")
	for flags, want := range map[string]string{
		"": "cba", "--tag delete": "a", "--source sms": "b", "--external-id 7": "c", "--search example.org": "c",
		"--status expired": "", "--space main": "cba", "--space @main": "cba", "--sort -code --cursor " + cursor: "a",
	} {
		if got, _ := list(flags); got != want {
			t.Errorf("%s: got %q, want %q", flags, got, want)
		}
	}
}

func TestShowEditRenameDelete(t *testing.T) {
	sh, _ := start(t)
	for _, code := range []string{"delete", "-x", "--json", "a/ü"} {
		sh.run("shorten", "example.com", "--code", code, "--title", "T", "--description", "D", "--tag", "old").succeeds()
		sh.run("links", "show", "--", code).want(exitSuccess, "\nCode +"+code+"\nTitle +T\n", "^$")
		link := decoded[client.Link](t, sh.run("links", "edit", "--json", "--url", "example.org", "--title", "",
			"--tag", "a", "--tag", "b", "--expires", "never", "--", code).succeeds().stdout)
		if link.URL != "https://example.org" || link.Title != "" || link.Description != "D" || link.ExpiresAt != nil ||
			!slices.Equal(link.Tags, []string{"a", "b"}) {
			t.Fatalf("after the edit: %+v", link)
		}
		sh.run("links", "edit", "--json", "--tag", "", "--", code).want(exitSuccess, `"tags":\[\]`, "^$")
		sh.run("links", "rename", "--", code, code+"2").want(exitSuccess, "\nCode +"+code+"2\nAliases +"+code+"\n", "^$")
		sh.run("links", "delete", "--json", "--", code+"2").want(exitSuccess, `"status":"deleted"`, "^$")
		sh.run("links", "show", "--", code+"2").want(exitFailure, "^$", "^jaunt: ")
	}
}

func TestShortURLStandsForACode(t *testing.T) {
	sh, _ := start(t, func(s *config.Settings) { s.BaseURL = "https://go.example.com/go" })
	for _, code := range []string{"ü", "de/ü"} {
		sh.run("shorten", "example.com", "--code", code).succeeds()
	}
	sh.run("links", "show", "https://go.example.com/go/%C3%BC?utm_source=x").want(exitSuccess, "\nCode +ü\n", "^$")
	sh.run("links", "show", "https://go.example.com/go/de/ü").want(exitSuccess, "\nCode +de/ü\n", "^$")
	sh.run("stats", "https://go.example.com/go/ü").want(exitSuccess, "^Clicks +0\n", "^$")
	sh.run("links", "delete", "https://go.example.com/other/ü").want(exitFailure, "^$", "no link has the short URL")
	sh.run("links", "delete", "https://example.org/go/ü").want(exitFailure, "^$", "example.org")
}

func TestAFinalSlashNamesTheLinkThatAVisitorWouldReach(t *testing.T) {
	sh, s := start(t)
	sh.reading("code,url\ndocs,https://example.com/bare\ndocs/,https://example.com/slash\n").run("import", "-").succeeds()
	sh.run("links", "show", s.URL+"/docs/").want(exitSuccess, "example.com/slash", "^$")
	sh.run("links", "show", s.URL+"/docs//").want(exitSuccess, "example.com/bare", "^$")
	sh.run("links", "delete", s.URL+"/docs/").succeeds()
	sh.run("links", "delete", s.URL+"/docs/").want(exitFailure, "^$", "is deleted")
	sh.run("links", "list").want(exitSuccess, "example.com/bare", "")
}

func TestStats(t *testing.T) {
	sh, _ := start(t)
	sh.run("shorten", "example.com", "--code", "unvisited").succeeds()
	shortURL := sh.run("shorten", "example.com", "--code", "a", "--tag", "print").succeeds().lines()[0]
	const firefox = "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0"
	for _, agent := range []string{"curl/8.0", firefox, firefox} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, shortURL+"?utm_source=poster", nil)
		if err != nil {
			t.Fatal(err)
		}
		request.Header.Set("User-Agent", agent)
		// A transport follows no redirect.
		response, err := http.DefaultTransport.RoundTrip(request)
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
	}
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if stats := decoded[client.Stats](t, sh.run("stats", "--json").succeeds().stdout); stats.Clicks+stats.Bots == 3 {
			break
		}
	}
	sh.run("stats", shortURL).want(exitSuccess, "^Clicks +2\nVisitors +1\nAddresses +1\nBots +1\n", "^$")
	for args, want := range map[string]string{
		"unvisited": "0", "--tag print": "2", "--tag web": "0", "--browser Firefox --utm-source poster": "2",
		"a --device mobile": "0", "--from 1h": "2", "--to 1h": "0", "--from 2001-01-01 --to 2001-01-31 --tz Asia/Kathmandu": "0",
	} {
		sh.run(strings.Fields("stats "+args)...).want(exitSuccess, "^Clicks +"+want+"\n", "^$")
	}
	for dimension := range dimensionHelp {
		value := map[client.Dimension]string{client.DimensionCountry: "ZW", client.DimensionDevice: "tablet"}[dimension]
		sh.run("stats", "--"+strings.ReplaceAll(string(dimension), "_", "-"), cmp.Or(value, "other")).want(exitSuccess, "^Clicks +0\n", "^$")
	}
	sh.run("stats", "unknown").want(exitFailure, "^$", "^jaunt: ")
}

func TestLocalZone(t *testing.T) {
	for variable, want := range map[string]string{
		"Asia/Kathmandu": "Asia/Kathmandu", ":/usr/share/zoneinfo/Europe/Berlin": "Europe/Berlin", "Nowhere/Special": "",
	} {
		if got := (&Program{Environ: []string{"TZ=" + variable}}).localZone(); got != want {
			t.Errorf("TZ=%s gives %q, want %q", variable, got, want)
		}
	}
}

func TestOthersTextCannotSteerTheTerminal(t *testing.T) {
	sh, _ := start(t)
	sh.run("shorten", "example.com", "--code", "a", "--description", "one\nStatus two\u202e").succeeds()
	sh.run("links", "show", "a").want(exitSuccess, `\nDescription +one\\nStatus two\\u202e\n`, "^$")
	sh.run("links", "--json").want(exitSuccess, `two\\u202e`, "^$")
}

func TestCompletionOffersCodes(t *testing.T) {
	sh, _ := start(t)
	for _, code := range []string{"spring", "offspring"} {
		sh.run("shorten", "example.com", "--code", code).succeeds()
	}
	sh.run("__complete", "stats", "sp").want(exitSuccess, "^spring\thttps://example.com\n:4\n$", "")
	sh.run("__complete", "links", "rename", "spring", "").want(exitSuccess, "^:4\n$", "")
	sh.with().run("__complete", "links", "show", "").want(exitSuccess, "^:4\n$", "")
}

func TestOneCodeOnTwoDomains(t *testing.T) {
	sh, _ := start(t, func(s *config.Settings) { s.Domains = []string{"go.example.org"} })
	sh.run("shorten", "example.com/default", "--code", "a").succeeds()
	other := sh.run("shorten", "example.com/other", "--code", "a", "--domain", "go.example.org").succeeds().lines()[0]
	sh.run("links", "--domain", "go.example.org").want(exitSuccess, `DESTINATION\n.*/other\n$`, "^$")
	sh.run("links", "show", "a", "--domain", "go.example.org").want(exitSuccess, "/other\n", "^$")
	sh.run("links", "delete", other).want(exitSuccess, "^$", "^Deleted a\n$")
	sh.run("links").want(exitSuccess, `DESTINATION\n.*/default\n$`, "^$")
}
