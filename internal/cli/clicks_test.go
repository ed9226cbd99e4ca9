package cli

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jaunt/jaunt/client"
)

func TestClicks(t *testing.T) {
	t.Parallel()
	sh, _ := start(t)
	shortURL := sh.run("shorten", "example.com", "--code", "a").succeeds().lines()[0]
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, shortURL+"?utm_source=%E2%80%AEevil", nil)
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("User-Agent", "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0")
	// Nothing tells when the stream has begun, so visits go on until it has ended.
	followed := make(chan outcome)
	go func() { followed <- sh.run("clicks", "follow", "a", "--for", "2s") }()
	for more := true; more; {
		response, err := http.DefaultTransport.RoundTrip(request)
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		select {
		case o := <-followed:
			o.want(exitSuccess, `^\d{4}-.* a +- +desktop +Linux +Firefox +-\n`, "^$")
			more = false
		case <-time.After(50 * time.Millisecond):
		}
	}

	sh.run("stats", "a").want(exitSuccess, `(?s)\nClicks by hour .*┤.*█.*\nREFERRER .*\n\(unknown\) +\d+ +1 +100% █+\n.*\nFirefox `, "^$")
	sh.run("stats", "--top", "utm-source", "--from", "30d", "--compare").
		want(exitSuccess, `(?s)^Clicks +\d+ \(new, from 0\).*Clicks by day.*\n\\u202eevil +\d+ +new `, "^$")
	sh.run("stats", "--unknown", "browser").want(exitSuccess, "^Clicks +0\nVisitors +0\nAddresses +0\nBots +0\n$", "^$")
	sh.run("stats", "--json").want(exitSuccess, `^\{"clicks":\d+,"visitors":1,"addresses":1,"bots":0\}\n$`, "^$")
	sh.run("stats", "--group-by", "link", "--json").want(exitSuccess, `"rows":\[\{"key":"a","clicks":\d+,"visitors":1,`, "^$")
	sh.run("stats", "--group-by", "colour").want(exitFailure, "^$", "group_by must be")

	sh.run("clicks", "list", "a", "--limit", "1", "--tz", "Asia/Kathmandu").want(exitSuccess, `^TIME .*\n.* \+0545 +a .*Firefox +-\n$`, "Stopped at 1")
	sh.run("clicks", "export", "a").want(exitSuccess, "^clicked_at,link_id,code,.*\n.*,a,.*Firefox", "^$")
	path := filepath.Join(t.TempDir(), "a.parquet")
	sh.run("clicks", "export", "--output", path).want(exitSuccess, "^$", "^Wrote ")
	sh.run("clicks", "export", "unknown", "--output", path).want(exitFailure, "^$", "no link")
	if file, err := os.ReadFile(path); !strings.HasSuffix(string(file), "PAR1") {
		t.Errorf("the file is %.20q, with %v", file, err)
	}
	sh.run("clicks", "follow", "unknown").want(exitFailure, "^$", "no link")
	sh.run("clicks", "erase", "a").want(exitSuccess, "^$", "^Erased")
	sh.run("clicks").want(exitSuccess, "^$", "^No clicks found")
}

func TestChart(t *testing.T) {
	got := chart("Clicks", []client.Row{{Key: "2027-01", Clicks: 640}, {Key: "2027-02"}, {Key: "2027-03", Clicks: 1}, {Key: "2027-04", Clicks: 120}})
	want := "\nClicks\n640 ┤███\n" + strings.Repeat("    │███\n", 5) + `    │███         ▄▄▄
    │███     ▁▁▁ ███
  0 └────────────────
     2027-01  2027-04
`
	if got != want {
		t.Errorf("got%s\nwant%s", got, want)
	}
}
