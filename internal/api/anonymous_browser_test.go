package api_test

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

func TestShorteningAnonymouslyInABrowser(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "", func(c *config.Settings) { c.AllowAnonymous = true })
	tab, _ := openBrowser(t)
	inTab(tab, t, chromedp.EmulateViewport(360, 640))
	equal(t, "status", inTab(tab, t, chromedp.NavigateResponse(s.URL+"/-/shorten")).Status, 200)
	destination := site + strings.Repeat("long", 20)
	inTab(tab, t, chromedp.SendKeys(chromedp.CSS("input[name=url]"), destination))
	inTab(tab, t, chromedp.Click(chromedp.CSS("button")))
	inTab(tab, t, chromedp.WaitVisible(chromedp.CSS("#short")))
	short := inTab(tab, t, chromedp.Evaluate[string](`document.getElementById("short").value`))
	s.Visit(t, strings.TrimPrefix(short, s.URL)).LeadsTo(t, destination)
	equal(t, "fits a phone", inTab(tab, t, chromedp.Evaluate[bool](`document.documentElement.scrollWidth <= document.documentElement.clientWidth`)), true)
}
