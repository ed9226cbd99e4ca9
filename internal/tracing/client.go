package tracing

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"sync/atomic"
	"time"

	otlp "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/jaunt/jaunt/internal/rarely"
)

const sendWithin = 5 * time.Second

// client stands in for OpenTelemetry's own, which would link gRPC into the binary.
type client struct {
	options Options
	// A transport alone follows no redirect, which would take the headers elsewhere, and names no URL in its errors.
	transport http.Transport
	failures  atomic.Int64
	warning   rarely.Gate
}

func (c *client) Start(context.Context) error { return nil }

func (c *client) Stop(context.Context) error {
	c.transport.CloseIdleConnections()
	return nil
}

// UploadTraces reports a failure itself, since the library would print it past the log.
func (c *client) UploadTraces(ctx context.Context, spans []*otlp.ResourceSpans) error {
	if err := c.post(ctx, spans); err != nil {
		if c.failures.Add(1); c.warning.Open(time.Now(), time.Minute) {
			c.options.Log.Warn("spans are lost, since trace-endpoint does not take them", "error", err)
		}
	}
	return nil
}

func (c *client) post(ctx context.Context, spans []*otlp.ResourceSpans) error {
	// On the wire this is an ExportTraceServiceRequest.
	body, err := proto.Marshal(&otlp.TracesData{ResourceSpans: spans})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, sendWithin)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.options.URL, bytes.NewReader(body))
	if err != nil {
		return errors.New("its URL cannot be read")
	}
	if user := request.URL.User; user != nil {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	maps.Copy(request.Header, c.options.Header)
	request.Header.Set("Content-Type", "application/x-protobuf")
	// A nil value is not sent, but has the transport repeat a request on a connection that the receiver had closed.
	request.Header["Idempotency-Key"] = nil
	answer, err := c.transport.RoundTrip(request)
	if err != nil {
		return err
	}
	defer answer.Body.Close()
	_, _ = io.CopyN(io.Discard, answer.Body, 64<<10) // This only lets the connection be used again.
	if answer.StatusCode/100 != 2 {
		return fmt.Errorf("it answered with status %d", answer.StatusCode)
	}
	return nil
}
