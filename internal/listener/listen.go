package listener

import (
	"context"
	"net"
)

// Listen opens a TCP port for a Server.
func Listen(ctx context.Context, address string, willDrain bool) (net.Listener, error) {
	// The server has time limits of its own, so TCP keep-alive would only cost calls on each connection.
	config := net.ListenConfig{KeepAlive: -1}
	if willDrain {
		// Go's default is a multipath socket, which refuses the filter of a drain.
		config.SetMultipathTCP(false)
	}
	return config.Listen(ctx, "tcp", address)
}
