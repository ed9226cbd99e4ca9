// Package outbound is the one HTTP client for calls to addresses that users choose. It limits their time and size, and
// keeps them from the networks that Jaunt runs in.
package outbound

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	defaultTimeout = 15 * time.Second
	maxRedirects   = 10
	maxHeaderBytes = 64 << 10
)

var (
	ErrForbidden = errors.New("the address is not public, and outbound-allow does not name it")
	ErrScheme    = errors.New("the URL is not http or https")
	ErrRedirects = errors.New("there are too many redirects")
)

// NoRoute reports whether this machine has no way to the address at all, as to IPv6 from a network without it.
func NoRoute(err error) bool {
	return errors.Is(err, syscall.ENETUNREACH) || errors.Is(err, syscall.EADDRNOTAVAIL) || errors.Is(err, syscall.EAFNOSUPPORT)
}

type Options struct {
	Allow     Ranges
	UserAgent string
	// Timeout covers a whole call, with its redirects and its body. It is 15 seconds unless set.
	Timeout time.Duration
	// Resolver and Dial are the system's unless set.
	Resolver Resolver
	Dial     Dial
}

// Client is safe for concurrent use.
type Client struct {
	options   Options
	transport *http.Transport
}

func New(o Options) *Client {
	o.Timeout = cmp.Or(o.Timeout, defaultTimeout)
	if o.Resolver == nil {
		o.Resolver = net.DefaultResolver
	}
	if o.Dial == nil {
		o.Dial = new(net.Dialer).DialContext
	}
	c := &Client{options: o}
	// There is no Proxy, since a proxy would resolve names itself, behind the guard's back.
	c.transport = &http.Transport{
		DialContext: c.dial, TLSHandshakeTimeout: o.Timeout,
		DisableKeepAlives: true, MaxResponseHeaderBytes: maxHeaderBytes,
	}
	return c
}

type Request struct {
	Method, URL string
	Header      http.Header
	Body        []byte
	// MaxBytes is how much of the answer's body is read, after decompression.
	MaxBytes int64
	// Follow allows redirects to http and https URLs. Any other redirect is the answer.
	Follow bool
}

type Response struct {
	// URL is the last one asked for. Inside says that its address is not public. Both are also set with an error.
	URL    *url.URL
	Inside bool

	Status int
	Header http.Header
	Body   []byte
	// Cut says that the body was longer than MaxBytes.
	Cut bool
}

// Do returns any status without an error. If the body breaks off, the error comes with what was read.
func (c *Client) Do(ctx context.Context, r Request) (response Response, err error) {
	var inside atomic.Bool
	ctx, cancel := context.WithTimeout(context.WithValue(ctx, insideKey{}, &inside), c.options.Timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, r.Method, r.URL, bytes.NewReader(r.Body))
	if err != nil {
		return response, err
	}
	if response.URL = request.URL; !isWeb(request.URL) {
		return response, ErrScheme
	}
	request.Header.Set("User-Agent", c.options.UserAgent)
	maps.Copy(request.Header, r.Header)

	client := http.Client{Transport: c.transport, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		switch {
		case !r.Follow || !isWeb(next.URL):
			return http.ErrUseLastResponse
		case len(via) > maxRedirects:
			return ErrRedirects
		}
		// The URL before may hold a secret that is not meant for the next host.
		next.Header.Del("Referer")
		response.URL = next.URL
		return nil
	}}
	answer, err := client.Do(request)
	if response.Inside = inside.Load(); err != nil {
		return response, err
	}
	defer answer.Body.Close()
	response.Status, response.Header = answer.StatusCode, answer.Header
	if r.MaxBytes > 0 {
		response.Body, err = io.ReadAll(io.LimitReader(answer.Body, r.MaxBytes+1))
		if response.Cut = int64(len(response.Body)) > r.MaxBytes; response.Cut {
			response.Body = response.Body[:r.MaxBytes]
		}
	}
	return response, err
}

func isWeb(u *url.URL) bool { return (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != "" }
