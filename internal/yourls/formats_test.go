package yourls_test

import (
	"bytes"
	"encoding/xml"
	"mime/multipart"
	"net/http"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/yourls"
)

func TestFormats(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "")
	const title, url = `</title>]]><!-- & "); alert(1) </script>`, site + "?a=1&b=2"
	has(t, ask(t, s, "shorturl", "url", url, "keyword", "abc", "title", title), 200)
	signed := "signature=" + s.Key + "&"
	answer := func(query, mediaType string, status int) string {
		t.Helper()
		a := get(t, s, signed+query, "Origin: https://elsewhere.example")
		a.Has(t, status)
		equal(t, query, a.Header.Get("Content-Type")+" "+a.Header.Get("X-Content-Type-Options"), mediaType+"; charset=utf-8 nosniff")
		equal(t, "CORS", a.Header.Get("Access-Control-Allow-Origin"), "")
		return a.Body
	}

	var root struct {
		XMLName  xml.Name `xml:"root"`
		Title    string   `xml:"links>link_1>title"`
		URL      string   `xml:"links>link_1>url"`
		Callback string   `xml:"callback"`
	}
	equal(t, "the XML's error", xml.Unmarshal([]byte(answer("action=stats&limit=1&callback=%3Cx%3E", "application/xml", 200)), &root), nil)
	equal(t, "the XML's texts", root.Title+root.URL+root.Callback, title+url+"<x>")

	script := answer("action=expand&shorturl=abc&format=jsonp&callback=$.cb_1", "application/javascript", 200)
	inside := apitest.Answer{Body: strings.TrimSuffix(strings.TrimPrefix(script, "$.cb_1("), ")")}
	equal(t, script, textAt(inside, "title")+textAt(inside, "callback"), title+"$.cb_1")
	equal(t, "the script holds <", strings.Contains(script, "<"), false)
	equal(t, "the other parameter", answer("action=version&format=jsonp&jsonp=f", "application/javascript", 200), `f({"version":"1.10.4","callback":"f"})`)
	for _, name := range []string{"alert(1)//", "a%0A", "a+b", "xu0061", strings.Repeat("a", 129)} {
		equal(t, name, answer("action=delete&shorturl=abc&format=jsonp&callback="+name, "application/json", 400),
			`{"errorCode":"400","error":"Invalid callback parameter"}`)
	}

	equal(t, "expand", answer("action=expand&shorturl=abc&format=simple", "text/plain", 200), url)
	equal(t, "expand of nothing", answer("action=expand&shorturl=x&format=other", "text/plain", 404), "not found")
	equal(t, "a repeated URL", answer(form("action", "shorturl", "url", url, "format", "simple"), "text/plain", 400), s.URL+"/abc")
	equal(t, "no URL", answer("action=shorturl&format=simple", "text/plain", 400), "")
	equal(t, "stats", answer("action=stats&limit=1&format=simple", "text/plain", 200), "Need either XML or JSON format for stats")
	has(t, ask(t, s, "version", "db", "1"), 200, `db_version="507"`, "statusCode=")
	has(t, ask(t, s, "nothing"), 400, `errorCode="400"`)
}

func TestRequests(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "")
	const urlencoded = "Content-Type: application/x-www-form-urlencoded"
	post := func(body, header string) apitest.Answer {
		return s.Send(t, http.MethodPost, yourls.Path+"?format=json&action=version", strings.NewReader(body), header)
	}
	has(t, post("signature="+s.Key+"&action=shorturl&title=100%+x&url="+site+"?a=1;b", urlencoded), 200, `title="100% x"`, `url.url="`+site+`?a=1;b"`)

	var body bytes.Buffer
	parts := multipart.NewWriter(&body)
	for name, value := range map[string]string{"signature": s.Key, "action": "shorturl", "url": site + "a+b%20c"} {
		equal(t, name, parts.WriteField(name, value), nil)
	}
	equal(t, "closing", parts.Close(), nil)
	mixed := "Content-Type: " + parts.FormDataContentType()
	has(t, post(body.String()[:body.Len()-len(parts.Boundary())-10], mixed), 400, `message="the multipart body`)
	has(t, post(body.String(), mixed), 200, `url.url="`+site+`a+b%20c"`)

	has(t, post("a="+strings.Repeat("a", 128<<10), urlencoded), 413, `message="the body is larger`)
	has(t, post(`{"signature": "`+s.Key+`"}`, "Content-Type: application/json"), 403)
	for _, method := range []string{http.MethodHead, http.MethodOptions, http.MethodPut} {
		s.Send(t, method, yourls.Path+"?"+form("signature", s.Key, "action", "shorturl", "url", site+method), nil).Has(t, 405)
	}
	equal(t, "the links", len(s.List(t, "")), 2)
}
