package rpc

import (
	"fmt"
	"io"
	"net"
	"runtime"
	"slices"
	"time"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/frame"
	pb "github.com/jaunt/jaunt/proto"
)

const (
	flushBytes = 64 << 10
	// After its last frame, the server discards input until there has been none for quietFor, and at most for lingerFor.
	quietFor  = time.Second
	lingerFor = 10 * time.Second
)

// sendAnswers joins the answers that are ready into one write. It drops them once the client is gone.
func (c *conn) sendAnswers() {
	var out []byte
	var calls, weight int
	for done := range c.answers {
		if c.ctx.Err() == nil {
			out = c.encode(out, done.number, &done.response)
		}
		calls, weight = calls+1, weight+done.weight
		if len(c.answers) == 0 && c.window.count() > calls {
			// Calls that are about to end get to join this write.
			runtime.Gosched()
		}
		if len(c.answers) > 0 && len(out) < flushBytes {
			continue
		}
		if c.send(out) != nil {
			c.abort()
		}
		if out = out[:0]; cap(out) > 2*flushBytes {
			out = nil
		}
		c.window.leave(calls, weight)
		calls, weight = 0, 0
	}
}

func (c *conn) encode(out []byte, number uint32, response *pb.Response) []byte {
	out, err := frame.Append(out, number, response)
	if err != nil {
		failure := &pb.Response{Result: errorOf(c.report(c.ctx, fmt.Errorf("encode an answer: %w", err)))}
		out, _ = frame.Append(out, number, failure) // It is short, and its text is fixed.
	}
	return out
}

func (c *conn) send(out []byte) error {
	for part := range slices.Chunk(out, 2*flushBytes) {
		if err := c.socket.SetWriteDeadline(time.Now().Add(c.server.opts.WriteTimeout)); err != nil {
			return err
		}
		if _, err := c.stream.Write(part); err != nil {
			return err
		}
	}
	return nil
}

// takeLeave sends the last frame, and waits for the client to fall silent: closing a socket with unread input resets
// it, which can destroy answers on their way.
func (c *conn) takeLeave(number uint32, why *fault.Error) {
	if why == c.stopped.Load() {
		number = 0 // A request that was half read is not at fault.
	}
	if c.send(c.encode(nil, number, &pb.Response{Result: errorOf(why), Last: true})) != nil {
		return
	}
	if half, able := c.stream.(interface{ CloseWrite() error }); able && half.CloseWrite() != nil {
		return
	}
	// A later stop must not cut the wait short.
	c.stopped.CompareAndSwap(nil, why)
	discardInput(c.socket)
}

func discardInput(socket net.Conn) {
	for end := time.Now().Add(lingerFor); time.Now().Before(end); {
		if socket.SetReadDeadline(time.Now().Add(quietFor)) != nil {
			return
		}
		if discarded, _ := io.CopyN(io.Discard, socket, frame.MaxBodyBytes); discarded == 0 {
			return
		}
	}
}
