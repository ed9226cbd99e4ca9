package api_test

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/device"

	"github.com/jaunt/jaunt/internal/testkit"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

// openBrowser returns a tab of headless Chromium, and a function that lists the URLs that it has asked for.
func openBrowser(t *testing.T) (tab context.Context, requested func() []string) {
	t.Helper()
	program, err := exec.LookPath("chromium")
	if err != nil {
		testkit.Missing(t, "chromium is not on PATH")
	}
	options := []chromedp.ExecAllocatorOption{chromedp.ExecPath(program), chromedp.Flag("no-sandbox", os.Geteuid() == 0)}
	for _, flag := range []string{
		"headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking", "disable-component-update", "disable-sync",
	} {
		options = append(options, chromedp.Flag(flag, true))
	}
	limited, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	t.Cleanup(cancel)
	browser, cancel := chromedp.NewExecAllocator(limited, options...)
	t.Cleanup(cancel)

	var mu sync.Mutex
	var urls []string
	tab, cancel = chromedp.NewContext(browser, chromedp.WithListener(func(event any) {
		if sent, ok := event.(*network.EventRequestWillBeSent); ok {
			mu.Lock()
			defer mu.Unlock()
			urls = append(urls, sent.Request.URL)
		}
	}))
	t.Cleanup(cancel)
	return tab, func() []string {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(urls)
	}
}

func inTab[T any](tab context.Context, t *testing.T, action chromedp.Action[T]) T {
	t.Helper()
	result, err := chromedp.Run(tab, action)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestPagesInABrowser(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "")
	tab, requested := openBrowser(t)
	const fitsScreen = `document.documentElement.scrollWidth <= document.documentElement.clientWidth`

	t.Run("reference", func(t *testing.T) {
		inTab(tab, t, chromedp.EmulateViewport(1280, 900))
		equal(t, "status", inTab(tab, t, chromedp.NavigateResponse(s.URL+"/-/docs")).Status, 200)
		equal(t, "links that lead nowhere", inTab(tab, t, chromedp.Evaluate[[]string](
			`[...document.links].filter(a => a.hash && !document.getElementById(a.hash.slice(1))).map(a => a.href)`)), []string{})
		links := inTab(tab, t, chromedp.Evaluate[[]string](`[...document.links].filter(a => !a.hash).map(a => a.href)`))
		equal(t, "links to other pages", links, []string{s.URL + "/api/v1/openapi.json"})
		for _, op := range readDocument(t, s).operations {
			inTab(tab, t, chromedp.Click(chromedp.CSS(`nav a[href="#`+op.OperationID+`"]`)))
			shown := inTab(tab, t, chromedp.Evaluate[string](`document.querySelector(":target pre").innerText`))
			route, _ := op.example()
			if want := "curl -X " + strings.Replace(route, " ", " "+s.URL+"/api/v1", 1) + " "; !strings.HasPrefix(strings.ReplaceAll(shown, "'", ""), want) {
				t.Errorf("%s shows %q, want %q", op.OperationID, shown, want)
			}
		}
		inTab(tab, t, chromedp.EmulateViewport(360, 640))
		equal(t, "fits a phone", inTab(tab, t, chromedp.Evaluate[bool](fitsScreen)), true)
	})

	t.Run("visitors", func(t *testing.T) {
		inTab(tab, t, chromedp.EmulateViewport(360, 640))
		// The destination is this server, so the browser has nowhere else to go.
		const body = `{"url": %s, "code": %s, "title": "secret", "external_id": "secret"}`
		for _, code := range []string{"live", "expired", "deleted"} {
			s.Create(t, body, s.URL+"/-/healthy?secret", code)
		}
		s.Edit(t, "expired", `{"expires_at": "2020-01-01T00:00:00Z"}`)
		s.Delete(t, "deleted")
		for path, want := range map[string]struct {
			status  int64
			heading string
		}{
			"/unknown": {404, "no such link"}, "/<h1>secret</h1>": {404, "no such link"},
			"/expired": {410, "expired"}, "/deleted": {410, "removed"},
		} {
			equal(t, path, inTab(tab, t, chromedp.NavigateResponse(s.URL+path)).Status, want.status)
			heading := inTab(tab, t, chromedp.Text(chromedp.CSS("h1")))
			if !strings.Contains(heading, want.heading) || strings.Contains(inTab(tab, t, chromedp.OuterHTML(chromedp.CSS("html"))), "secret") {
				t.Errorf("%s has the heading %q, want %q and nothing of the link or the request", path, heading, want.heading)
			}
			equal(t, "title", inTab(tab, t, chromedp.Title()), heading)
			equal(t, path+" fits a phone", inTab(tab, t, chromedp.Evaluate[bool](fitsScreen)), true)
		}
		inTab(tab, t, chromedp.Navigate(s.URL+"/live?a=1"))
		equal(t, "where the link leads", inTab(tab, t, chromedp.Location()), s.URL+"/-/healthy?secret&a=1")
	})

	t.Run("forms", func(t *testing.T) {
		// A browser that calls itself headless is a bot.
		inTab(tab, t, chromedp.Emulate(device.IPhone12))
		s.Create(t, `{"url": %s, "code": "door", "password": "sésame", "max_clicks": 1}`, s.URL+"/-/healthy?secret")
		inTab(tab, t, chromedp.Navigate(s.URL+"/door+"))
		inTab(tab, t, chromedp.Click(chromedp.CSS("a")))
		inTab(tab, t, chromedp.SendKeys(chromedp.CSS("[name=password]"), "wrong\r"))
		equal(t, "the problem", inTab(tab, t, chromedp.Text(chromedp.CSS("[role=alert]"))), "That is not the password.")
		equal(t, "fits a phone", inTab(tab, t, chromedp.Evaluate[bool](fitsScreen)), true)
		inTab(tab, t, chromedp.SendKeys(chromedp.CSS("[name=password]"), "sésame\r"))
		equal(t, "behind the door", strings.TrimSpace(inTab(tab, t, chromedp.Text(chromedp.CSS("pre")))), "ok")
		equal(t, "a second time", inTab(tab, t, chromedp.NavigateResponse(s.URL+"/door")).Status, 410)
	})

	urls := requested()
	if len(urls) == 0 || slices.ContainsFunc(urls, func(url string) bool { return !strings.HasPrefix(url, s.URL+"/") }) {
		t.Errorf("the browser asked for %q, want only pages of %s", urls, s.URL)
	}
}
