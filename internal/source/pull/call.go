package pull

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/outbound"
	"github.com/jaunt/jaunt/internal/text"
	"github.com/jaunt/jaunt/internal/version"
)

const maxAnswerBytes = 16 << 20

// patience bounds one call with its retries.
type patience struct {
	tries                int
	timeout, longestWait time.Duration
}

var (
	// Somebody is waiting for the first call.
	atFirst = patience{tries: 3, timeout: 20 * time.Second, longestWait: 5 * time.Second}
	later   = patience{tries: 8, timeout: 2 * time.Minute, longestWait: 5 * time.Minute}
)

type waiter func(context.Context, time.Duration) error

func sleep(ctx context.Context, length time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(length):
		return nil
	}
}

// caller makes the calls to one service. Its errors quote no body, since a server may echo the key.
type caller struct {
	client http.Client
	base   *url.URL
	key    string
	wait   waiter
	// name is the product's, for messages.
	name    string
	header  http.Header
	patient bool
}

func newCaller(client *http.Client, base *url.URL, key string, wait waiter) *caller {
	c := &caller{client: *client, base: base, key: key, wait: wait}
	// The key would go along.
	c.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	c.header = http.Header{"Accept": {"application/json"}, "User-Agent": {"Jaunt/" + version.String()}}
	return c
}

// trimBase lets the address be that of the API or of the admin pages.
func (c *caller) trimBase(suffixes ...string) {
	for _, suffix := range suffixes {
		c.base.Path = strings.TrimSuffix(c.base.Path, suffix)
	}
}

type answer struct {
	status int
	header http.Header
	body   []byte
}

func (a answer) isMissing() bool { return a.status == http.StatusNotFound }

// call gives an answer of status 200 or 404. With a form it posts.
func (c *caller) call(ctx context.Context, path string, query, form url.Values) (answer, error) {
	target := *c.base
	target.Path, target.RawQuery = target.Path+path, query.Encode()
	p := atFirst
	if c.patient {
		p = later
	}
	for try := 1; ; try++ {
		a, err := c.once(ctx, p.timeout, target.String(), form)
		pause := time.Second << (try - 1)
		switch {
		case ctx.Err() != nil:
			return a, ctx.Err()
		case errors.Is(err, outbound.ErrForbidden):
			return a, fault.New(fault.Forbidden, "source_forbidden", "the source's address is not public; only an administrator may "+
				"pull from a private or loopback address, and nobody from a link-local one").On("url")
		case err != nil && !c.patient:
			return a, fault.Field("url", c.name+" cannot be reached: "+c.describe(err))
		case err != nil && try == p.tries:
			return a, unavailable(fmt.Sprintf("%s could not be reached in %d tries: %s", c.name, try, c.describe(err)))
		case err != nil:
		case a.status != http.StatusTooManyRequests && a.status < http.StatusInternalServerError:
			return a, c.judge(a, &target)
		case try == p.tries:
			return a, unavailable(fmt.Sprintf("%s still answered with status %d after %d tries", c.name, a.status, try))
		default:
			if pause = retryAfter(a.header, pause); pause > p.longestWait {
				return a, unavailable(fmt.Sprintf("%s answered with status %d, and asks for a wait of %s", c.name, a.status, pause.Round(time.Second)))
			}
		}
		if err := c.wait(ctx, pause); err != nil {
			return a, err
		}
	}
}

func (c *caller) once(ctx context.Context, timeout time.Duration, target string, form url.Values) (a answer, err error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, target, strings.NewReader(form.Encode()))
	if err != nil {
		return a, err
	}
	maps.Copy(request.Header, c.header)
	if form != nil {
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	response, err := c.client.Do(request)
	if err != nil {
		return a, err
	}
	defer response.Body.Close()
	a = answer{status: response.StatusCode, header: response.Header}
	a.body, err = io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes+1))
	return a, err
}

func (c *caller) judge(a answer, asked *url.URL) error {
	switch {
	case a.isOwn():
		return fault.Field("url", "the source's address leads to this Jaunt itself; give one at which the old "+c.name+" still answers")
	case a.status == http.StatusUnauthorized, a.status == http.StatusForbidden:
		if c.key == "" {
			return fault.Field("key", c.name+" needs a key; the command reads it from JAUNT_SOURCE_KEY")
		}
		return fault.Field("key", fmt.Sprintf("%s refused the key with status %d; check JAUNT_SOURCE_KEY", c.name, a.status))
	case a.status/100 == 3:
		elsewhere := "elsewhere"
		if next, err := asked.Parse(a.header.Get("Location")); err == nil && next.Host != "" {
			elsewhere = "to " + c.quote(next.Scheme+"://"+next.Host+next.Path)
		}
		return fault.Field("url", fmt.Sprintf("the source redirects %s, and the key is not sent on; give the address at which %s itself answers",
			elsewhere, c.name))
	case a.status != http.StatusOK && !a.isMissing():
		return c.foreign(a)
	case len(a.body) > maxAnswerBytes:
		return fault.New(fault.Invalid, "source_too_large", fmt.Sprintf("an answer of %s is larger than %d MiB", c.name, maxAnswerBytes>>20))
	}
	return nil
}

// foreign is the error for an answer that the product would not give.
func (c *caller) foreign(a answer) error {
	return fault.Field("url", fmt.Sprintf("the answer, of status %d, is not one of %s's API; check the address and --from", a.status, c.name))
}

func unavailable(detail string) error {
	return fault.New(fault.Unavailable, "source_unavailable", detail+"; run the import again later")
}

func (c *caller) describe(err error) string {
	if errors.Is(err, context.DeadlineExceeded) {
		return "it did not answer in time"
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	// What net/http quotes comes from the server, and may hold the key in any spelling.
	cause, _, _ := strings.Cut(err.Error(), `"`)
	return c.quote(strings.TrimRight(cause, ": "))
}

// quote makes the server's words fit for a message.
func (c *caller) quote(words string) string {
	if c.key != "" {
		words = strings.ReplaceAll(words, c.key, "[key]")
	}
	return text.Shorten(strings.Join(strings.FieldsFunc(words, unicode.IsControl), " "), 200)
}

func retryAfter(header http.Header, otherwise time.Duration) time.Duration {
	written := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(written, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	at, err := http.ParseTime(written)
	if err != nil {
		return otherwise
	}
	// The server's clock may differ from ours.
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return max(0, at.Sub(now))
}
