package checkup

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"syscall"

	"github.com/jaunt/jaunt/internal/outbound"
)

var acceptPages = http.Header{"Accept": {"text/html,application/xhtml+xml,*/*;q=0.8"}}

type verdict uint8

const (
	// unknown leaves a destination's record as it is.
	unknown verdict = iota
	alive
	failed
	// silent is a failure without an answer, which our own network may have caused.
	silent
)

type finding struct {
	verdict verdict
	// cause is in Jaunt's words, and never quotes the host's or names an address.
	cause string
	// inside says that the last host's address was not public.
	inside bool
	// wholeSite says that the site's other URLs need not be asked for just now.
	wholeSite bool
}

func asksForPatience(status int) bool {
	return status == http.StatusTooManyRequests || status == http.StatusRequestTimeout
}

// probe confirms a failed HEAD with a GET, since many servers get HEAD wrong. It reads no body.
func (h *Health) probe(ctx context.Context, url string) (f finding) {
	for _, method := range []string{http.MethodHead, http.MethodGet} {
		response, err := h.Client.Do(ctx, outbound.Request{Method: method, URL: url, Header: acceptPages, Follow: true})
		if err == nil {
			h.witnesses.add(&response)
			f = judgeStatus(response.Status)
		} else {
			f = judgeError(err)
		}
		conclusive := f.wholeSite || err == nil && response.Status < 400 || err != nil && f.verdict == unknown
		f.inside = response.Inside
		f.wholeSite = f.wholeSite && siteOf(response.URL.String()) == siteOf(url)
		if conclusive {
			break
		}
	}
	return f
}

// siteOf cuts a target's URL before its path.
func siteOf(url string) string {
	scheme, rest, _ := strings.Cut(url, "://")
	host, _, _ := strings.Cut(rest, "/")
	return scheme + "://" + host
}

// judgeStatus takes a refusal for a sign of life: it is what logins and defences against bots give.
func judgeStatus(status int) finding {
	switch {
	case asksForPatience(status):
		return finding{wholeSite: status == http.StatusTooManyRequests}
	case status == http.StatusNotFound, status == http.StatusGone, status/100 == 5 && status != http.StatusNotImplemented:
		return finding{verdict: failed, cause: strings.TrimSpace(fmt.Sprintf("HTTP %d %s", status, http.StatusText(status)))}
	}
	return finding{verdict: alive}
}

// judgeError leaves unknown what a browser may get past, such as an incomplete chain of certificates, or redirects
// that need cookies.
func judgeError(err error) finding {
	lookup, ofLookup := errors.AsType[*net.DNSError](err)
	operation, _ := errors.AsType[*net.OpError](err)
	invalid, isInvalid := errors.AsType[x509.CertificateInvalidError](err)
	_, wrongHost := errors.AsType[x509.HostnameError](err)
	timed, _ := errors.AsType[net.Error](err)
	f := finding{verdict: silent, wholeSite: true}
	switch {
	case outbound.NoRoute(err), errors.Is(err, syscall.EMFILE), errors.Is(err, syscall.ENFILE), errors.Is(err, context.Canceled):
		return finding{}
	case ofLookup && lookup.IsNotFound:
		f.cause = "the host name does not exist"
	case ofLookup:
		f.cause = "the host name cannot be resolved"
	case errors.Is(err, syscall.ECONNREFUSED):
		f.cause = "the host refuses connections"
	case operation != nil && operation.Op == "dial":
		f.cause = "the host cannot be reached"
	case isInvalid && invalid.Reason == x509.Expired:
		f.cause = "the certificate has expired"
	case wrongHost:
		f.cause = "the certificate is for another host"
	case timed != nil && timed.Timeout():
		return finding{verdict: silent, cause: "the host does not answer in time"}
	case errors.Is(err, io.EOF), errors.Is(err, syscall.ECONNRESET):
		return finding{verdict: silent, cause: "the host hangs up without an answer"}
	default:
		return finding{}
	}
	return f
}
