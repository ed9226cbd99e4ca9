package server

import (
	"context"
	"net"
	"net/http"
	"net/http/pprof"
	"time"
)

// listenPrivately returns nil for an empty address.
func (s *Server) listenPrivately(ctx context.Context, setting, address string) (net.Listener, error) {
	if address == "" {
		return nil, nil
	}
	socket, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	return socket, s.holdSocket(setting, socket, err)
}

func (s *Server) servePrivately(socket net.Listener, paths http.Handler) {
	// A profile that runs for longer extends its own deadline.
	own := &http.Server{Handler: paths, ReadHeaderTimeout: 10 * time.Second, WriteTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute}
	go func() { _ = own.Serve(socket) }() // Links matter more, and a client reports its own failures.
	s.onStop(own.Close)
}

// servePprof comes early, so that a slow start can be profiled too.
func (s *Server) servePprof(ctx context.Context) error {
	socket, err := s.listenPrivately(ctx, "pprof-listen", s.settings.PprofListen)
	if socket == nil {
		return err
	}
	// The command line is left out, since it may hold keys.
	paths := http.NewServeMux()
	paths.HandleFunc("GET /debug/pprof/", pprof.Index)
	paths.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
	paths.HandleFunc("GET /debug/pprof/trace", pprof.Trace)
	s.servePrivately(socket, paths)
	s.log.Info("serving profiles without a key", "pprof_listen", socket.Addr().String())
	if ip := socket.Addr().(*net.TCPAddr).IP; !ip.IsLoopback() && !ip.IsPrivate() {
		s.log.Warn("pprof-listen is not a loopback or private address; whoever reaches it can slow this node down")
	}
	return nil
}
