// Package server wires Jaunt's parts together, starts them in order, and stops them in reverse.
package server

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"runtime/debug"

	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/version"
)

// Run serves until ctx ends, and then stops gracefully. The log and the first start's welcome go to stderr.
func Run(ctx context.Context, settings config.Settings, stderr io.Writer) error {
	log := newLog(settings, stderr)
	defer debug.SetMemoryLimit(limitHeap(&settings))
	s, err := Start(ctx, settings, log)
	if err != nil {
		return err
	}
	log.Info("serving", "listen", s.Address(), "base_url", s.baseURL, "rpc_listen", cmp.Or(s.RPCAddress(), "none"),
		"https_listen", cmp.Or(s.HTTPSAddress(), "none"), "role", s.settings.Roles.String(), "data", s.settings.Data, "version", version.String())
	if s.founded && settings.LogFormat == "json" {
		log.Info("made the administrator; jaunt recover prints a link to the dashboard", "key_file", s.dir.AdminKeyPath(), "reference", s.baseURL+referencePath)
	} else if s.founded {
		s.welcome(ctx, stderr)
	}
	select {
	case <-ctx.Done():
	case err = <-s.failed:
	}
	log.Info("stopping")
	if err = errors.Join(err, s.Stop()); err == nil {
		log.Info("stopped")
	}
	return err
}

func newLog(settings config.Settings, w io.Writer) *slog.Logger {
	options := &slog.HandlerOptions{Level: settings.LogLevel}
	if settings.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(w, options))
	}
	return slog.New(slog.NewTextHandler(w, options))
}
