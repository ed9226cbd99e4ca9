// Package listener serves the public port. A strict reader answers well-formed, bodiless GET and HEAD requests
// without allocating, and lends the connection to net/http for each request of any other kind.
package listener

import (
	"net/netip"
	"time"
)

// FastHandler answers the requests that need neither a body nor a context.
type FastHandler interface {
	// Wants is asked as soon as the request line is read, sometimes twice. False sends the request to net/http.
	Wants(path []byte) bool
	// Answer may block.
	Answer(req *Request, resp *Response)
}

// Request is a GET or HEAD. Its slices are valid only during the call.
type Request struct {
	Head bool
	// Path and Query are raw, as sent. Path starts with "/" and may hold broken percent escapes.
	Path, Query []byte
	// Of repeated lines, the first counts.
	Host, UserAgent, Referer, AcceptLanguage, Authorization, Cookie []byte
	// RequestID is X-Request-ID, and TraceParent the W3C header. Of these too the first counts.
	RequestID, TraceParent []byte
	// ForwardedFor is all X-Forwarded-For lines, joined by ",".
	ForwardedFor []byte
	// Forwarded is all RFC 7239 Forwarded lines, joined by ",".
	Forwarded []byte
	// RealIP is X-Real-IP and CloudflareIP is CF-Connecting-IP. Of repeated lines the last counts, since the
	// nearest proxy wrote it.
	RealIP, CloudflareIP []byte
	// Prefetch is set when Sec-Purpose, Purpose, X-Purpose or X-Moz announce a prefetch, prerender or preview.
	Prefetch bool
	// Peer is unmapped and has no zone. It is the zero Addr on a connection that is not IP.
	Peer netip.Addr
	// Stripe differs between connections, to spread contention.
	Stripe uint32
	// Now is read once per read from the socket.
	Now time.Time
	// Scratch is the connection's space, which the handler may grow and keep. A large one is dropped.
	Scratch []byte
}

// Field is one header line.
type Field struct{ Name, Value string }

// Response is an answer. The listener adds Date, Content-Length and Connection, and omits the body for HEAD.
// A control character in a header turns the answer into a 500.
type Response struct {
	// Status is 200 unless set.
	Status int
	// Location arrives empty with capacity, for the handler to append to.
	Location []byte
	// Header is only read, so answers may share one.
	Header []Field
	Body   []byte
}
