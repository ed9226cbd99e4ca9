package rpc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/frame"
	"github.com/jaunt/jaunt/internal/observe"
	pb "github.com/jaunt/jaunt/proto"
)

var (
	errStopping      = fault.Outage("stopping", "the server is stopping", nil)
	errPlainText     = fault.New(fault.Unreadable, "tls_required", "this port takes only TLS")
	errNoHello       = fault.New(fault.Unauthenticated, "missing_key", "the first request must be a hello with an API key")
	errSecondHello   = fault.New(fault.Invalid, "repeated_hello", "a connection takes one hello; open another for another key")
	errHelloTooLarge = fault.New(fault.TooLarge, "frame_too_large", "the first request must be a hello, within the limit of 4 KiB")
	errUnknownCall   = fault.New(fault.NotFound, "unknown_call", "the request holds no call that this server knows")
	errLargeAnswer   = fault.New(fault.TooLarge, "answer_too_large", "the answer would be larger than the limit of 4 MiB; ask for fewer items")
)

func errCrowded(limit int) error {
	return fault.Outage("too_many_connections", fmt.Sprintf("the server has reached its limit of %d connections", limit), nil)
}

// frameFault leaves an error as it is unless the client's bytes caused it.
func frameFault(err error) error {
	switch {
	case errors.Is(err, frame.ErrTooLarge):
		return fault.New(fault.TooLarge, "frame_too_large", err.Error())
	case errors.Is(err, frame.ErrVersion):
		return fault.New(fault.Unreadable, "unsupported_version", err.Error())
	case errors.Is(err, frame.ErrMagic), errors.Is(err, frame.ErrReserved):
		return fault.New(fault.Unreadable, "bad_frame", err.Error())
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fault.New(fault.Unreadable, "bad_frame", "the connection ended in the middle of a frame")
	}
	return err
}

// report returns what the client may know of an error, and logs it if it is the server's.
func (c *conn) report(ctx context.Context, err error) *fault.Error {
	known := fault.From(err)
	observe.Refuse(ctx, known.Code)
	switch log := c.server.opts.Log; {
	case c.ctx.Err() != nil && errors.Is(err, c.ctx.Err()):
	case known.Kind == fault.Internal:
		log.ErrorContext(ctx, "a call failed", "error", err)
	case known.Kind == fault.Unavailable && c.server.outages.Open(time.Now(), 10*time.Second):
		log.ErrorContext(ctx, "calls are being refused", "code", known.Code, "error", err)
	}
	return known
}

func errorOf(known *fault.Error) *pb.Response_Error {
	e := &pb.Error{
		Status: int32(known.Kind.Status()), Code: known.Code, Field: known.Field, RetryAfterSeconds: int32(known.RetryAfter()),
		// A detail may quote bytes that are not UTF-8, which Protobuf refuses.
		Detail: strings.ToValidUTF8(known.Detail, "\uFFFD"),
	}
	return &pb.Response_Error{Error: e}
}
