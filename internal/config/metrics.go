package config

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"
)

type Metrics struct {
	// MetricsListen is empty unless the metrics have a listener of their own.
	MetricsListen string
	// PprofListen is empty unless Go's profiles are served.
	PprofListen string
	// TraceEndpoint includes the path. It is empty unless traces are sent.
	TraceEndpoint                  string
	TraceHeaders                   http.Header
	TraceRatio, TraceRedirectRatio float64
	LogRequests                    bool
}

var metricsSettings = []setting{
	{name: "metrics-listen", help: "`HOST:PORT` on which /-/metrics is served without a key (default none)",
		set: into(parseOptionalListen, func(s *Settings) *string { return &s.MetricsListen })},
	{name: "pprof-listen", help: "private `HOST:PORT` on which Go's profiles are served at /debug/pprof/ without a key (default none)",
		set: into(parseOptionalListen, func(s *Settings) *string { return &s.PprofListen })},
	{name: "trace-endpoint", secret: true, help: "`URL` of a receiver of OTLP traces over HTTP, such as http://localhost:4318 (default none)",
		set: into(parseTraceEndpoint, func(s *Settings) *string { return &s.TraceEndpoint })},
	{name: "trace-headers", list: true, secret: true, help: "`LIST` of NAME=VALUE headers that go to --trace-endpoint (default none)",
		set: into(parseHeaders, func(s *Settings) *http.Header { return &s.TraceHeaders })},
	{name: "trace-ratio", preset: "0.01", help: "`SHARE` of API calls, TCP calls and pages that are traced, from 0 to 1",
		set: into(parseShare, func(s *Settings) *float64 { return &s.TraceRatio })},
	{name: "trace-redirect-ratio", preset: "0", help: "`SHARE` of redirects that are traced, from 0 to 1",
		set: into(parseShare, func(s *Settings) *float64 { return &s.TraceRedirectRatio })},
	{name: "log-requests", preset: "false", toggle: true, help: "log a line for each API call, TCP call and page, but not for redirects",
		set: into(parseToggle, func(s *Settings) *bool { return &s.LogRequests })},
}

// parseTraceEndpoint never repeats the URL, which may hold a key.
func parseTraceEndpoint(text string) (string, error) {
	if text == "" || text == "none" {
		return "", nil
	}
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return "", errors.New("it must be an http or https URL, such as http://localhost:4318; OTLP over gRPC is not spoken")
	}
	if u.Path == "" || u.Path == "/" {
		u.Path = "/v1/traces"
	}
	return u.String(), nil
}

// parseHeaders quotes nothing either.
func parseHeaders(text string) (http.Header, error) {
	header := http.Header{}
	for i, entry := range splitList(text) {
		name, value, found := strings.Cut(entry, "=")
		if !found || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return nil, fmt.Errorf("entry %d is not a header in the form NAME=VALUE", i+1)
		}
		header.Add(name, value)
	}
	return header, nil
}

func parseShare(text string) (float64, error) {
	if share, err := strconv.ParseFloat(text, 64); err == nil && share >= 0 && share <= 1 {
		return share, nil
	}
	return 0, fmt.Errorf("%q is not a number from 0 to 1, such as 0.05", text)
}
