package config

import (
	"strings"
	"testing"
)

func TestTraceSettings(t *testing.T) {
	got, err := given{flags: "--trace-endpoint http://localhost:4318 --trace-headers x-key=a=b", file: "trace-ratio = 0.25"}.load(t)
	if err != nil || got.TraceEndpoint != "http://localhost:4318/v1/traces" || got.TraceHeaders.Get("X-Key") != "a=b" || got.TraceRatio != 0.25 {
		t.Errorf("got %+v, %v", got.Metrics, err)
	}
	for _, flags := range []string{
		"--trace-endpoint grpc://u:hush@localhost", "--trace-endpoint hush:4318", "--trace-headers hush", "--trace-headers a:b=hush",
		"--trace-ratio 1.5", "--trace-ratio NaN", "--trace-redirect-ratio -1", "--pprof-listen nowhere",
	} {
		_, err := given{flags: flags}.load(t)
		if err == nil || !strings.Contains(err.Error(), strings.Fields(flags)[0]) || strings.Contains(err.Error(), "hush") {
			t.Errorf("%s gives %v", flags, err)
		}
	}
}
