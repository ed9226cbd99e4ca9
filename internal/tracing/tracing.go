// Package tracing sends spans to an OpenTelemetry receiver, as OTLP over HTTP.
package tracing

import (
	"context"
	"log/slog"
	"net/http"
	"os"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
)

type Options struct {
	// URL includes the path. It and Header may hold secrets.
	URL     string
	Header  http.Header
	Version string
	Log     *slog.Logger
}

// Sender sends every span that its Tracer begins, in batches. A receiver that is slow or down costs only spans.
type Sender struct {
	Tracer   trace.Tracer
	provider *sdk.TracerProvider
	client   *client
}

func Start(ctx context.Context, o Options) (*Sender, error) {
	host, _ := os.Hostname() // Traces do without it.
	// OTEL_SERVICE_NAME and OTEL_RESOURCE_ATTRIBUTES have the last word.
	node, err := resource.New(ctx, resource.WithAttributes(
		attribute.String("service.name", "jaunt"), attribute.String("service.version", o.Version), attribute.String("host.name", host),
	), resource.WithFromEnv())
	if err != nil {
		return nil, err
	}
	s := &Sender{client: &client{options: o}}
	exporter, err := otlptrace.New(ctx, s.client)
	if err != nil {
		return nil, err
	}
	s.provider = sdk.NewTracerProvider(sdk.WithResource(node), sdk.WithSampler(sdk.AlwaysSample()), sdk.WithBatcher(exporter))
	s.Tracer = s.provider.Tracer("github.com/jaunt/jaunt")
	return s, nil
}

// Failures counts the batches that were lost.
func (s *Sender) Failures() int64 { return s.client.failures.Load() }

// Close sends the spans that wait, but holds up a stop for no longer than one batch may take.
func (s *Sender) Close(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, sendWithin)
	defer cancel()
	return s.provider.Shutdown(ctx)
}
