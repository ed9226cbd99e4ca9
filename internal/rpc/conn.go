package rpc

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jaunt/jaunt/internal/apikey"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/frame"
	"github.com/jaunt/jaunt/internal/observe"
	"github.com/jaunt/jaunt/internal/version"
	pb "github.com/jaunt/jaunt/proto"
)

const maxHelloBytes = 4 << 10

// conn is one client. Its own goroutine reads requests, workers run them, and another goroutine sends the answers.
type conn struct {
	server *Server
	// stream is socket, or the TLS on top of it.
	socket, stream net.Conn
	frames         *frame.Reader
	// ctx ends when no answer can reach the client any more.
	ctx    context.Context
	cancel context.CancelFunc
	// stopped says why no more requests are to be read.
	stopped atomic.Pointer[fault.Error]

	secret, keyHash string
	peer            netip.Addr

	window window
	// answers has room for the whole window, so sending to it never waits.
	answers chan *call
}

func newConn(s *Server, socket net.Conn) *conn {
	c := &conn{server: s, socket: socket, stream: socket}
	if address, isTCP := socket.RemoteAddr().(*net.TCPAddr); isTCP {
		c.peer = address.AddrPort().Addr().Unmap().WithZone("")
	}
	c.window.freed.L = &c.window.mu
	c.ctx, c.cancel = context.WithCancel(context.Background())
	return c
}

// stop ends the connection in good order.
func (c *conn) stop(why *fault.Error) {
	if c.stopped.CompareAndSwap(nil, why) {
		_ = c.socket.SetReadDeadline(time.Unix(1, 0)) // It fails only on a closed socket, where no read waits.
	}
}

func (c *conn) abort() {
	c.cancel()
	c.socket.Close()
}

func (c *conn) serve(turnAway bool) {
	defer c.abort()
	number, err := c.greet(turnAway)
	if err == nil {
		c.answers = make(chan *call, maxCalls)
		go c.sendAnswers()
		number, err = c.readRequests()
		if _, orderly := errors.AsType[*fault.Error](err); !orderly && !errors.Is(err, io.EOF) {
			c.abort()
		}
		c.window.waitEmpty()
		close(c.answers)
	}
	if why, orderly := errors.AsType[*fault.Error](err); orderly {
		c.takeLeave(number, why)
	}
}

// greet, like the other readers, gives a *fault.Error if the client is to be told, with the request at fault.
func (c *conn) greet(turnAway bool) (number uint32, err error) {
	opts := &c.server.opts
	if c.allowReading(opts.HelloTimeout) != nil {
		return 0, net.ErrClosed // Before TLS has begun, there is no way to say why.
	}
	if opts.TLS != nil {
		if err := c.secure(); err != nil {
			return 0, err
		}
	}
	if turnAway {
		return 0, errCrowded(opts.MaxConnections)
	}
	c.frames = frame.NewReader(c.stream)
	number, body, err := c.frames.Next(maxHelloBytes)
	if errors.Is(err, frame.ErrTooLarge) {
		return number, errHelloTooLarge
	} else if err != nil {
		return number, c.explain(err, "hello_too_slow", "the hello did not arrive", opts.HelloTimeout)
	}
	request, err := decode(body)
	if fault.Is(err, fault.Unreadable) {
		return number, err
	}
	if c.secret = strings.TrimSpace(request.GetHello().GetKey()); c.secret == "" {
		return number, errNoHello
	}
	c.keyHash = apikey.Hash(c.secret)
	hello := new(observe.Request)
	opts.Observer.Begin(c.ctx, hello, routeOf(request), observe.Origin{}, time.Now())
	caller, err := opts.Door.Authenticate(hello, c.peer, c.keyHash)
	if err != nil {
		known := c.report(hello, err)
		hello.End(known.Kind.Status())
		return number, known
	}
	observe.Identify(hello, caller)
	hello.End(http.StatusOK)
	welcome := &pb.Welcome{Version: version.String(), AccountId: caller.AccountID}
	return number, c.send(c.encode(nil, number, &pb.Response{Result: &pb.Response_Welcome{Welcome: welcome}}))
}

func (c *conn) secure() error {
	if err := c.socket.SetWriteDeadline(time.Now().Add(c.server.opts.HelloTimeout)); err != nil {
		return err
	}
	secured := tls.Server(c.socket, c.server.opts.TLS)
	err := secured.Handshake()
	if header, found := errors.AsType[tls.RecordHeaderError](err); found && header.Conn != nil {
		return errPlainText
	} else if err != nil {
		c.server.opts.Log.Debug("a TLS handshake on rpc-listen failed", "error", err)
		return err
	}
	c.stream = secured
	return nil
}

func (c *conn) readRequests() (uint32, error) {
	for {
		number, body, err := c.nextFrame()
		if err != nil {
			return number, err
		}
		request, refusal := decode(body)
		if fault.Is(refusal, fault.Unreadable) {
			return number, refusal
		}
		next := &call{conn: c, number: number, request: request, refusal: refusal, weight: weigh(request, len(body))}
		c.server.opts.Observer.Begin(c.ctx, &next.observed, routeOf(request), observe.Origin{}, time.Now())
		c.window.enter(next.weight)
		c.server.workers.run(next)
	}
}

// nextFrame sets deadlines only when it must wait, which in a pipeline is rare.
func (c *conn) nextFrame() (number uint32, body []byte, err error) {
	opts := &c.server.opts
	if why := c.stopped.Load(); why != nil {
		return 0, nil, why
	}
	if !c.frames.Begun() {
		if err = c.allowReading(opts.IdleTimeout); err == nil {
			err = c.frames.Wait()
		}
		if err != nil {
			return 0, nil, c.explain(err, "idle", "no request came", opts.IdleTimeout)
		}
	}
	if !c.frames.Whole() {
		if err := c.allowReading(opts.FrameTimeout); err != nil {
			return 0, nil, err
		}
	}
	if number, body, err = c.frames.Next(frame.MaxBodyBytes); err != nil {
		err = c.explain(err, "frame_too_slow", "the frame did not arrive", opts.FrameTimeout)
	}
	return number, body, err
}

// allowReading looks for a stop only after it has set the deadline, which might have replaced that of the stop.
func (c *conn) allowReading(limit time.Duration) error {
	err := c.socket.SetReadDeadline(time.Now().Add(limit))
	if why := c.stopped.Load(); why != nil {
		return why
	}
	return err
}

// explain words a failed read for the client, unless that is gone. The other arguments describe a time-out.
func (c *conn) explain(err error, code, what string, limit time.Duration) error {
	if !errors.Is(err, os.ErrDeadlineExceeded) {
		return frameFault(err)
	}
	if why := c.stopped.Load(); why != nil {
		return why
	}
	return fault.New(fault.Unreadable, code, what+" within the limit of "+limit.String())
}
