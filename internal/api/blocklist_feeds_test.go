package api_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/outbound"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

func writeList(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "list")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestBlocklistFeeds(t *testing.T) {
	t.Parallel()
	var served atomic.Pointer[string]
	served.Store(new("one.example\nsho.example\nhttps://one.example/malware\n"))
	source := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		switch content := *served.Load(); content {
		case "down":
			w.WriteHeader(http.StatusBadGateway)
		case "cut":
			w.Header().Set("Content-Length", "100")
			fmt.Fprintln(w, "cut.example")
		default:
			fmt.Fprint(w, content)
		}
	}))
	defer source.Close()
	loopback, err := outbound.ParseRanges([]string{"loopback"})
	if err != nil {
		t.Fatal(err)
	}
	file := writeList(t, "127.0.0.1 localhost filed.example\n")
	s := apitest.Start(t, "", withBaseURL("https://sho.example"), func(settings *config.Settings) {
		settings.BlocklistFeeds, settings.BlocklistRefresh = []string{source.URL + "/SECRET/list.txt?key=SECRET", file}, 50*time.Millisecond
		settings.OutboundAllow = loopback
	})
	awaitFeed := func(entries int, failure string) {
		t.Helper()
		awaitCondition(t, "the feed to have "+fmt.Sprint(entries, " entries ", failure), func() bool {
			feed := apitest.Read[client.BlocklistStatus](t, s, "/blocklist/status").Feeds[0]
			equal(t, "whether the key shows", strings.Contains(feed.Name+feed.Error, "SECRET"), false)
			return feed.Entries == entries && strings.Contains(feed.Error, failure)
		})
	}
	awaitFeed(3, "")
	expectBlocked(t, s, "www.one.example filed.example", "localhost https://sho.example/a")
	equal(t, "the feed that blocks", verdictOn(t, s, "filed.example").Feed, file)
	addEntry(t, s, `{"host": "one.example", "action": "allow"}`)
	expectBlocked(t, s, "one.example/malware", "www.one.example")

	s.Create(t, `{"url": "https://two.example", "code": "two"}`)
	s.Visit(t, "/two").Has(t, 302)
	served.Store(new("two.example\n"))
	awaitFeed(1, "")
	for content, failure := range map[string]string{"": "empty", "down": "502", "cut": "EOF", "<html>": "web page"} {
		served.Store(&content)
		awaitFeed(1, failure)
		s.Visit(t, "/two").Has(t, 403)
	}

	if err := os.Remove(file); err != nil {
		t.Fatal(err)
	}
	s.Restart(func(settings *config.Settings) {
		settings.OutboundAllow, settings.BlocklistRefresh = outbound.Ranges{}, 0
	})
	expectBlocked(t, s, "two.example filed.example", "cut.example one.example/malware")
	awaitFeed(1, "outbound-allow")
}

func TestAFeedThatWasCutShortIsHeld(t *testing.T) {
	t.Parallel()
	hosts := func(count int) (text string) {
		for i := range count {
			text += fmt.Sprintf("h%d.example\n", i)
		}
		return text
	}
	file := writeList(t, hosts(100))
	s := apitest.Start(t, "", func(settings *config.Settings) { settings.BlocklistFeeds = []string{file} })
	expect := func(entries, held int, failure string) {
		t.Helper()
		feed := apitest.Read[client.BlocklistStatus](t, s, "/blocklist/status").Feeds[0]
		if feed.Entries != entries || feed.Held != held || !strings.Contains(feed.Error, failure) || (feed.Error == "") != (failure == "") {
			t.Fatalf("the feed is %+v; want %d entries, %d held and %q", feed, entries, held, failure)
		}
	}
	restartWith := func(content string) {
		if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		s.Restart()
	}
	restartWith(hosts(98) + "h98.exa")
	expect(100, 99, "middle of a line")
	restartWith(hosts(79))
	expect(100, 79, "shrank from 100 entries to 79")
	expectBlocked(t, s, "h0.example h99.example", "https://h98.exa")

	s.Call(t, "PUT /blocklist/accepted", `{"feed": "other"}`).Refuses(t, 404, "feed_not_found")
	s.Call(t, "PUT /blocklist/accepted", apitest.JSON(`{"feed": %s}`, file)).Has(t, 200)
	expect(79, 0, "")
	expectBlocked(t, s, "h78.example", "h99.example")
	s.Restart()
	expect(79, 0, "")

	// Neither a small loss, nor a line that is added without a line break, nor a feed that never has one, is held.
	for _, step := range []struct {
		content string
		entries int
	}{{hosts(70), 70}, {hosts(70) + "new.example", 71}, {hosts(65) + "new.example", 66}} {
		restartWith(step.content)
		expect(step.entries, 0, "")
	}
}

func TestRefusedWords(t *testing.T) {
	s := apitest.Start(t, "")
	s.Create(t, `{"url": "example.com", "code": "login"}`)
	old := s.Register(t, `{"handle": "login"}`)
	equal(t, "a private code's length", len(s.Create(t, `{"url": "example.com", "private": true}`).Code), 22)
	equal(t, "the length asked for", len(s.Create(t, `{"url": "example.com", "private": true, "length": 7}`).Code), 7)

	// About one generated code in twenty holds one of these.
	offensive := []string{"rat"}
	for first := 'a'; first <= 'z'; first++ {
		for second := 'a'; second <= 'z'; second++ {
			offensive = append(offensive, string([]rune{'q', first, second}))
		}
	}
	s.Restart(func(settings *config.Settings) {
		settings.ReservedWords = []string{writeList(t, "# ours\nlogin\r\nadmin # too\n")}
		settings.OffensiveWords = []string{writeList(t, strings.Join(offensive, "\n"))}
	})
	s.Visit(t, "/login").Has(t, 302)
	for _, word := range []string{"Admin", "a-r4t"} {
		s.Call(t, "POST /links", apitest.JSON(`{"url": "example.com", "code": %s}`, word)).Refuses(t, 422, "reserved_code")
		s.Call(t, "PATCH /links/login", apitest.JSON(`{"code": %s}`, word)).Refuses(t, 422, "reserved_code")
		s.Call(t, "POST /spaces", apitest.JSON(`{"handle": %s}`, word)).Refuses(t, 422, "reserved_handle")
		s.Call(t, "PATCH "+old.Path(), apitest.JSON(`{"handle": %s}`, word)).Refuses(t, 422, "reserved_handle")
	}
	s.Edit(t, "login", `{"code": "grateful"}`)
	s.Edit(t, "grateful", `{"code": "login"}`)
	s.Call(t, "PATCH "+old.Path(), `{"handle": "Login", "name": "Kept"}`).Has(t, 200)
	s.Register(t, `{"handle": "rat@example.com", "handle_type": "email"}`)
	for _, item := range s.Bulk(t, slices.Repeat([]string{`{"url": "example.com"}`}, 300)...) {
		if code := strings.ToLower(item.Link.Code); slices.ContainsFunc(offensive, func(word string) bool { return strings.Contains(code, word) }) {
			t.Errorf("the code %s was generated", item.Link.Code)
		}
	}
}
