package server

import (
	"context"
	"net"

	"github.com/jaunt/jaunt/internal/rpc"
)

// RPCAddress is the host and port of the TCP protocol, or empty if that is not served.
func (s *Server) RPCAddress() string {
	if s.rpcSocket == nil {
		return ""
	}
	return s.rpcSocket.Addr().String()
}

// RPCServices are those that the TCP protocol offers.
func (s *Server) RPCServices() rpc.Services {
	return rpc.Services{
		Keys: s.services.Keys, Accounts: s.services.Accounts, Sequences: s.services.Sequences,
		Names: s.services.Names, Spaces: s.services.Spaces, Door: s.services.Door, Provisional: s.services.Provisional,
	}
}

func (s *Server) claimRPC(ctx context.Context) (err error) {
	if s.rpcTLS, err = s.settings.RPCTLS(); err != nil || s.settings.RPCListen == "" {
		return err
	}
	if s.rpcSocket, err = s.listenPrivately(ctx, "rpc-listen", s.settings.RPCListen); err != nil {
		return err
	}
	if s.rpcTLS == nil && !s.rpcSocket.Addr().(*net.TCPAddr).IP.IsLoopback() {
		s.log.Warn("keys will cross the network in the clear on rpc-listen; set rpc-tls-cert and rpc-tls-key")
	}
	return nil
}

func (s *Server) serveRPC(context.Context) error {
	if s.rpcSocket != nil {
		calls := rpc.Serve(s.rpcSocket, rpc.Options{Services: s.RPCServices(), TLS: s.rpcTLS, Observer: s.observer, Log: s.log})
		s.warnOnStop("calls that ran past shutdown-timeout were cut off", calls.Shutdown)
	}
	return nil
}
