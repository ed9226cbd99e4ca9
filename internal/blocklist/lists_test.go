package blocklist

import (
	"slices"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/internal/change"
)

const hostsFile = "\ufeff# comment\r\n127.0.0.1 localhost localhost.localdomain\r\n::1 ip6-localhost\nfe80::1%lo0 localhost\n" +
	"255.255.255.255 broadcasthost\n0.0.0.0 0.0.0.0\n0.0.0.0\tOne.example two.example # three.example\n0.0.0.0 own.example co.uk\n"

const plainList = "; comment\none.example\n*.two.example\n192.0.2.7\nhttps://files.example/a,b\n192.0.2.0/24\none.example\n"

const urlhaus = `# id,dateadded,url,url_status,last_online,threat,tags,urlhaus_link,reporter
"1","2026-01-01 10:00:00","http://192.0.2.9:8080/i","online","2026-01-01 10:00:00","malware_download","elf,mips","https://reports.example/url/1/","a"
"2","2026-01-01 10:00:00","https://files.example/get?id=1,2","offline","","malware_download","None","https://reports.example/url/2/","a"
`

func TestFeedForms(t *testing.T) {
	for _, c := range []struct {
		content, blocked, free string
		entries, skipped       int
	}{
		{hostsFile, "one.example/ a.two.example/", "localhost/ 127.0.0.1/ 0.0.0.0/ three.example/ own.example/ a.co.uk/", 3, 0},
		{plainList, "two.example/ 192.0.2.7/x files.example/a,b", "files.example/a 192.0.2.8/", 4, 1},
		{
			"https://f.example/login#a@b.example\nhttps://u:p@c.example/x\nhttps://s.example/a b.exe # note\nhttps://app.example/#/phish\n",
			"f.example/login c.example/x s.example/a%20b.exe", "f.example/ b.example/ s.example/a app.example/", 3, 1,
		},
		{urlhaus, "192.0.2.9/i 192.0.2.9/i?x files.example/get?id=1,2&x", "192.0.2.9/index files.example/get?id=1,23 reports.example/url/1/", 2, 0},
	} {
		read, err := parseFeed(strings.NewReader(c.content))
		if err != nil || read.entries != c.entries || read.skipped != c.skipped {
			t.Fatalf("%q has %d entries and %d skipped, %v", c.content, read.entries, read.skipped, err)
		}
		l := NewLists(nil, Options{Feeds: []string{"feed"}, OwnHosts: []string{"own.example"}})
		l.adopt(l.feeds[0], read, l.feeds[0].state.LoadedAt)
		for page := range strings.FieldsSeq(c.blocked + " " + c.free) {
			if got := l.Judge("https://" + page).Blocked; got != slices.Contains(strings.Fields(c.blocked), page) {
				t.Errorf("%s is blocked: %v", page, got)
			}
		}
	}
}

func TestBrokenFeeds(t *testing.T) {
	for _, content := range []string{
		"", "# nothing\n127.0.0.1 localhost\n", "<html>\none.example\n", `{"error": "no key"}`, "Rate limit exceeded\nSee the page\nhelp.example\n",
		"Moved.\nhttps://feeds.example/new\n", "one.example\n" + strings.Repeat("a", maxLineBytes+1),
	} {
		if read, err := parseFeed(strings.NewReader(content)); err == nil {
			t.Errorf("%.40q gave %d entries", content, read.entries)
		}
	}
}

func FuzzParseFeed(f *testing.F) {
	for _, seed := range []string{hostsFile, plainList, urlhaus, "0.0.0.0 a#b\n*\n.\n::\n[::ffff:0:0]/\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		read, err := parseFeed(strings.NewReader(content))
		if err == nil && (read.entries == 0 || !slices.IsSorted(read.keys) || read.keys.holds(hostSeed.with("localhost"))) {
			t.Errorf("%q gave %+v", content, read)
		}
	})
}

func TestFeedNamesHoldNoKey(t *testing.T) {
	for source, want := range map[string]string{
		"https://me:KEY@feeds.example/v2/KEY/recent.csv?key=KEY": "https://feeds.example/…/recent.csv",
		"https://feeds.example/KEY":                              "https://feeds.example/…",
		"https://feeds.example/hosts.txt":                        "https://feeds.example/hosts.txt",
	} {
		if got := nameOf(source); got != want {
			t.Errorf("%s is named %s, want %s", source, got, want)
		}
	}
}

func TestNewsInAnyOrder(t *testing.T) {
	const state = `{"action": "block", "kind": "host", "value": "bad.example"}`
	l := NewLists(nil, Options{})
	l.Changed([]change.Change{{Kind: Removed, ID: 1, Turn: 2, State: state}})
	l.Changed([]change.Change{{Kind: Added, ID: 1, Turn: 1, State: state}})
	if l.Judge("https://bad.example").Blocked || l.Generation() != 0 {
		t.Error("an entry outlived its removal, which was heard first")
	}
	l.Changed([]change.Change{{Kind: Added, ID: 3, Turn: 3, State: state}, {Kind: Removed, ID: 1, Turn: 2, State: state}})
	if v := l.Judge("https://bad.example"); v.EntryID != 3 {
		t.Errorf("after it was added again, the verdict is %+v", v)
	}
}
