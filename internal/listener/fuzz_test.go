package listener

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"
)

var seeds = []string{
	get("/a?b=c") + get("/api/d"),
	"HEAD //a%20#? HTTP/1.0\r\nConnection: keep-alive, x\r\n\r\nGET /b HTTP/1.0\r\n\r\n" + get("/c"),
	with(get("/ü"), "User-Agent: \ta\tb ", "user-agent: c", "Referer:", "Accept-Language: de", "X-Real-IP: 1",
		"X-Forwarded-For: 1", "X-Forwarded-For:", "Forwarded: for=1", "CF-Connecting-IP: 2", "Content-Length: 0"),
	with(get("/a"), "Connection: x close") + get("/b"),
	with(get("/a"), "Host: b"),
	with(get("/a"), "X-Request-ID: 1", "traceparent: 2", "X-Request-ID: 3") + get("/b"),
	with(get("/a"), "User-Agent: a", " folded") + get("/b"),
	with(get("/a"), "User-Agent: 12345678\x7f12345678"),
	with(get("/a"), "Content-Length : 5") + get("/b"),
	with(get("/a"), "Expect: nothing") + get("/b"),
	with(get("/a"), "Transfer-Encoding: chunked") + chunk(get("/b")) + chunk("") + get("/c"),
	with(get("/a"), "Content-Length: 28") + get("/b") + get("/c"),
	post("/api/a", get("/b")) + "\r\n" + get("/c") + post("/d", "e"),
	with(post("/a", "body"), "Expect: 100-continue") + get("/b"),
	with(chunkedHead, "Content-Length: 3") + "1;x=\"y\"\r\na\r\n0 \r\nA: b\r\n c\r\n\r\n" + get("/b"),
	chunkedHead + "1\na\r\n0\r\n\r\n" + get("/b"),
	"POST /a HTTP/1.0\r\nConnection: keep-alive\r\nTransfer-Encoding: chunked\r\n\r\n" + get("/b"),
	"GET http://a/b HTTP/1.1\nHost: a\n\n" + get("/c"),
}

// FuzzStrictReader checks that net/http reads whatever the strict reader accepts with the same fields and length.
func FuzzStrictReader(f *testing.F) {
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		var p parser
		length := p.parse(text, answerFunc(nil))
		if length == 0 || hasBrokenEscape(p.req.Path) {
			return
		}
		source := bytes.NewReader(text)
		buffered := bufio.NewReader(source)
		r, err := http.ReadRequest(buffered)
		if err != nil {
			t.Fatalf("net/http refuses it: %v", err)
		}
		if read := len(text) - source.Len() - buffered.Buffered(); read != length || r.Body != http.NoBody {
			t.Fatalf("read %d bytes; net/http read %d, with a body of %d", length, read, r.ContentLength)
		}
		if got, want := fastSummary(&p.req), summary(r); got != want || p.keepAlive() == r.Close {
			t.Fatalf("got %s, keep-alive %t\nnet/http has %s, close %t", got, p.keepAlive(), want, r.Close)
		}
	})
}

// FuzzFraming sends one stream, cut into pieces, to a Server and to plain net/http. Both must see the same
// requests with the same bodies.
func FuzzFraming(f *testing.F) {
	for _, seed := range seeds {
		f.Add([]byte(seed), uint8(0))
		f.Add([]byte(seed), uint8(255))
	}
	f.Fuzz(func(t *testing.T, text []byte, piece uint8) {
		if len(text) > maxHead {
			return
		}
		var got, want recorder
		ours := newPlayback(text, int(piece)+1)
		s := New(Options{Fast: &got, Handler: &got, Log: slog.New(slog.DiscardHandler)})
		s.start(ours)
		receive(t, ours.closed)

		theirs := newPlayback(text, len(text))
		plain := http.Server{Handler: &want, DisableGeneralOptionsHandler: true}
		_ = plain.Serve(&singleListener{conn: theirs})
		receive(t, theirs.closed)

		// Jaunt skips spare line breaks before any request. net/http skips a few after a POST, and else stops.
		if len(got.seen) > len(want.seen) && hasSpareLineBreak(text) {
			got.seen = got.seen[:len(want.seen)]
		}
		// A trailer with a bare LF is the one thing that only Jaunt refuses. It closes the connection.
		if last := len(got.seen) - 1; last >= 0 && last < len(want.seen) && got.refusedTrailer {
			got.seen, want.seen = got.seen[:last], want.seen[:last]
		}
		if !slices.Equal(got.seen, want.seen) {
			t.Fatalf("saw\n%s\nnet/http saw\n%s", strings.Join(got.seen, "\n"), strings.Join(want.seen, "\n"))
		}
	})
}

// hasSpareLineBreak reports whether net/http's parser meets a line break where a request should start.
func hasSpareLineBreak(text []byte) bool {
	for in := bufio.NewReader(bytes.NewReader(text)); ; {
		if next, _ := in.Peek(1); string(next) == "\r" || string(next) == "\n" {
			return true
		}
		r, err := http.ReadRequest(in)
		if err != nil {
			return false
		}
		_, _ = io.Copy(io.Discard, r.Body)
	}
}

func hasBrokenEscape(path []byte) bool {
	_, err := url.PathUnescape(string(path))
	return err != nil
}

const summaryFormat = "%s %q %q host %q agent %q referer %q language %q for %q forwarded %q real %q cloudflare %q key %q cookie %q id %q trace %q"

func fastSummary(r *Request) string {
	method := http.MethodGet
	if r.Head {
		method = http.MethodHead
	}
	return fmt.Sprintf(summaryFormat, method, r.Path, r.Query, r.Host, r.UserAgent, r.Referer, r.AcceptLanguage,
		r.ForwardedFor, r.Forwarded, r.RealIP, r.CloudflareIP, r.Authorization, r.Cookie, r.RequestID, r.TraceParent)
}

func summary(r *http.Request) string {
	all := func(name string) string { return strings.Join(r.Header.Values(name), ",") }
	last := func(name string) string {
		lines := append([]string{""}, r.Header.Values(name)...)
		return lines[len(lines)-1]
	}
	path, _, _ := strings.Cut(r.RequestURI, "?")
	return fmt.Sprintf(summaryFormat, r.Method, path, r.URL.RawQuery, r.Host, r.UserAgent(), r.Referer(),
		r.Header.Get("Accept-Language"), all("X-Forwarded-For"), all("Forwarded"), last("X-Real-IP"),
		last("CF-Connecting-IP"), r.Header.Get("Authorization"), r.Header.Get("Cookie"), r.Header.Get("X-Request-ID"), r.Header.Get("Traceparent"))
}

// recorder notes the requests of both kinds in one form.
type recorder struct {
	seen           []string
	refusedTrailer bool
}

func (*recorder) Wants(path []byte) bool {
	return answerFunc(nil).Wants(path) && !hasBrokenEscape(path)
}

func (rec *recorder) Answer(req *Request, _ *Response) {
	rec.seen = append(rec.seen, fastSummary(req)+` body ""`)
}

func (rec *recorder) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err == nil {
		rec.seen = append(rec.seen, fmt.Sprintf("%s body %q", summary(r), body))
		return
	}
	rec.seen = append(rec.seen, summary(r)+" with a broken body")
	if b, ok := r.Context().Value(bridgeKey{}).(*bridge); ok {
		rec.refusedTrailer = b.body.line == trailerLine && errors.Is(b.body.err, errBadChunk)
	} else {
		// After some broken trailers net/http would read on.
		w.Header().Set("Connection", "close")
	}
}

// playback is a client that sends a text in pieces, ignores the answers and hangs up.
type playback struct {
	text   *bytes.Reader
	piece  int
	closed chan bool
}

func newPlayback(text []byte, piece int) *playback {
	return &playback{bytes.NewReader(text), piece, make(chan bool, 1)}
}

func (c *playback) Read(p []byte) (int, error)     { return c.text.Read(p[:min(len(p), c.piece)]) }
func (c *playback) Close() error                   { c.closed <- true; return nil }
func (*playback) Write(p []byte) (int, error)      { return len(p), nil }
func (*playback) LocalAddr() net.Addr              { return &net.TCPAddr{} }
func (*playback) RemoteAddr() net.Addr             { return &net.TCPAddr{} }
func (*playback) SetDeadline(time.Time) error      { return nil }
func (*playback) SetReadDeadline(time.Time) error  { return nil }
func (*playback) SetWriteDeadline(time.Time) error { return nil }
