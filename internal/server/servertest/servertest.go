// Package servertest runs a real server inside a test.
package servertest

import (
	"log/slog"
	"testing"

	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/rpc"
	"github.com/jaunt/jaunt/internal/server"
	"github.com/jaunt/jaunt/internal/stats"
)

type Server struct {
	// URL is the local address, Key the administrator's, and Data the folder.
	URL, Key, Data string
	// RPCAddress is empty unless the server was started WithRPC.
	RPCAddress string
	// HTTPSAddress is empty unless the server speaks HTTPS.
	HTTPSAddress string
	// MetricsAddress is empty unless the metrics have a listener of their own.
	MetricsAddress string

	t        testing.TB
	settings config.Settings
	running  *server.Server
}

// Start runs a server on a free loopback port and a new folder until the test ends.
func Start(t testing.TB, adjust ...func(*config.Settings)) *Server {
	t.Helper()
	s := &Server{t: t, settings: config.Defaults()}
	s.settings.Listen, s.settings.Data = "127.0.0.1:0", t.TempDir()
	s.settings.AdminKey, s.settings.MemoryBytes = "the-administrators-key-for-tests", 256<<20
	// No test may ask a DNS server that it has not started.
	s.settings.DNSResolver = ""
	s.Restart(adjust...)
	t.Cleanup(s.Stop)
	return s
}

// WithRPC serves the TCP protocol on a free loopback port.
func WithRPC(s *config.Settings) { s.RPCListen = "127.0.0.1:0" }

// RPCServices lets a test serve the TCP protocol with limits of its own.
func (s *Server) RPCServices() rpc.Services { return s.running.RPCServices() }

// Statistics lets a test bring in clicks of the past.
func (s *Server) Statistics() *stats.Service { return s.running.Statistics() }

// Restart stops the server if it runs, and starts it again on the same folder but another port.
func (s *Server) Restart(adjust ...func(*config.Settings)) {
	s.t.Helper()
	s.Stop()
	for _, change := range adjust {
		change(&s.settings)
	}
	log := slog.New(slog.NewTextHandler(s.t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	running, err := server.Start(s.t.Context(), s.settings, log)
	if err != nil {
		s.t.Fatal(err)
	}
	s.running, s.URL, s.Key, s.Data = running, running.LocalURL(), s.settings.AdminKey, s.settings.Data
	s.RPCAddress, s.HTTPSAddress, s.MetricsAddress = running.RPCAddress(), running.HTTPSAddress(), running.MetricsAddress()
}

func (s *Server) Stop() {
	if s.running == nil {
		return
	}
	if err := s.running.Stop(); err != nil {
		s.t.Error(err)
	}
	s.running = nil
}

// Shared reports whether the server's database is one that other nodes could share.
func (s *Server) Shared() bool { return s.settings.Database != "" }

// Warehouse is the URL of the server's ClickHouse database, or empty for DuckDB.
func (s *Server) Warehouse() string { return s.settings.Warehouse }
