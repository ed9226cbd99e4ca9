package certificate

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"go.uber.org/zap/zapcore"
)

// debugLog passes certmagic's log on at the debug level: strangers can make it report errors, and the orders' outcomes
// are logged apart.
type debugLog struct{ log *slog.Logger }

func (d debugLog) Enabled(zapcore.Level) bool {
	return d.log.Enabled(context.Background(), slog.LevelDebug)
}

func (d debugLog) With(fields []zapcore.Field) zapcore.Core {
	encoded, log := zapcore.NewMapObjectEncoder(), d.log
	for _, field := range fields {
		// No visitor's address belongs in the log.
		if !strings.HasPrefix(field.Key, "remote") {
			field.AddTo(encoded)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(encoded.Fields)) {
		log = log.With(key, encoded.Fields[key])
	}
	return debugLog{log}
}

func (d debugLog) Check(entry zapcore.Entry, checked *zapcore.CheckedEntry) *zapcore.CheckedEntry {
	if d.Enabled(entry.Level) {
		return checked.AddCore(entry, d)
	}
	return checked
}

func (d debugLog) Write(entry zapcore.Entry, fields []zapcore.Field) error {
	d.With(fields).(debugLog).log.Debug("acme: " + entry.Message)
	return nil
}

func (debugLog) Sync() error { return nil }
