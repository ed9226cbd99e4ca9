package api_test

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/device"

	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

func TestReportingInABrowser(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "")
	tab, _ := openBrowser(t)
	l := s.Create(t, `{"url": %s, "code": "prize"}`, s.URL+"/-/healthy")
	judge(t, s, l, "warn")

	inTab(tab, t, chromedp.Emulate(device.IPhone12))
	inTab(tab, t, chromedp.Navigate(l.ShortURL))
	equal(t, "the heading", inTab(tab, t, chromedp.Text(chromedp.CSS("h1"))), "This link may be unsafe")
	inTab(tab, t, chromedp.Click(chromedp.CSS(".note a")))
	inTab(tab, t, chromedp.SendKeys(chromedp.CSS("textarea"), "it asks for my PIN"))
	inTab(tab, t, chromedp.Evaluate[string](`document.querySelector("select").value = "phishing"`))
	inTab(tab, t, chromedp.Click(chromedp.CSS("button")))
	equal(t, "the answer", inTab(tab, t, chromedp.Text(chromedp.CSS("h1 + p"))), "Your report has reached the people who run this service.")
	report := reviewItem(t, s, l).Reports[0]
	equal(t, "the report", report.Reason+": "+report.Note, "phishing: it asks for my PIN")
}
