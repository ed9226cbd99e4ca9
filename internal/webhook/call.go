package webhook

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"strconv"
	"syscall"
	"time"

	"github.com/jaunt/jaunt/internal/outbound"
	"github.com/jaunt/jaunt/internal/stamp"
)

const longestAskedWait = time.Hour

// call makes one attempt. It follows no redirect, and reads nothing of the answer's body.
func (s *Service) call(ctx context.Context, w *Webhook, m *Message) (o outcome) {
	o.At = stamp.Now()
	timestamp := strconv.FormatInt(o.At.Unix(), 10)
	response, err := s.Client.Do(ctx, outbound.Request{Method: http.MethodPost, URL: w.URL, Body: []byte(m.Payload), Header: http.Header{
		"Content-Type": {"application/json"}, "Webhook-Id": {m.ID}, "Webhook-Timestamp": {timestamp},
		"Webhook-Signature": {w.signatures(m.ID+"."+timestamp+"."+m.Payload, o.At)},
	}})
	if o.Milliseconds = time.Since(o.At).Milliseconds(); err != nil {
		o.Error = cause(err)
		return o
	}
	o.Status = response.Status
	if seconds, err := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 32); err == nil {
		o.wait = min(time.Duration(seconds)*time.Second, longestAskedWait)
	}
	return o
}

// cause words an error for the webhook's owner. The error's own text would tell of the network that Jaunt runs in.
func cause(err error) string {
	_, unresolved := errors.AsType[*net.DNSError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	network, _ := errors.AsType[net.Error](err)
	switch {
	case errors.Is(err, outbound.ErrForbidden):
		return outbound.ErrForbidden.Error()
	case unresolved:
		return "the host's name does not resolve"
	case untrusted:
		return "the certificate is not valid"
	case errors.Is(err, syscall.ECONNREFUSED):
		return "the connection was refused"
	case network != nil && network.Timeout():
		return "no answer came in time"
	}
	return "the connection failed"
}
