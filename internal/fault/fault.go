// Package fault holds the errors that services give to their callers. Every way in translates them, and
// shows any other error as an internal failure without its text.
package fault

import (
	"errors"
	"fmt"
	"time"
)

// Kind says what the caller can do about an error.
type Kind uint8

// Kinds are stored in idempotency receipts, so their numbers never change.
const (
	Internal Kind = iota
	Unreadable
	Unauthenticated
	Forbidden
	NotFound
	Conflict
	TooLarge
	Invalid
	Unavailable
	TooMany
)

var statuses = [...]int{
	Internal: 500, Unreadable: 400, Unauthenticated: 401, Forbidden: 403, NotFound: 404, Conflict: 409, TooLarge: 413,
	Invalid: 422, Unavailable: 503, TooMany: 429,
}

// Status is the kind's number in HTTP, which the TCP protocol uses too.
func (k Kind) Status() int { return statuses[k] }

// Error is a refusal whose text is safe to show to the caller.
type Error struct {
	Kind Kind `json:"kind"`
	// Code is stable: programs branch on it.
	Code string `json:"code"`
	// Field names the input at fault, if one is.
	Field  string `json:"field,omitempty"`
	Detail string `json:"detail"`
	// RetryAt is when a TooMany refusal ends.
	RetryAt time.Time `json:"retry_at,omitzero"`

	cause error
}

// New returns an error with a fixed detail.
func New(kind Kind, code, detail string) *Error {
	return &Error{Kind: kind, Code: code, Detail: detail}
}

// Field returns an Invalid error about one input, with the code "invalid_" + field.
func Field(field, detail string) *Error {
	return &Error{Kind: Invalid, Code: "invalid_" + field, Field: field, Detail: detail}
}

// Outage returns an Unavailable error. The cause is for the log, not for the caller.
func Outage(code, detail string, cause error) *Error {
	return &Error{Kind: Unavailable, Code: code, Detail: detail, cause: cause}
}

// Later returns a TooMany error, which time will mend.
func Later(code, detail string, retryAt time.Time) *Error {
	return &Error{Kind: TooMany, Code: code, Detail: detail, RetryAt: retryAt}
}

// RetryAfter is the wait in whole seconds that the caller is asked for, or 0.
func (e *Error) RetryAfter() int {
	switch e.Kind {
	case Unavailable:
		return 2
	case TooMany:
		return max(1, int((time.Until(e.RetryAt)+time.Second-1)/time.Second))
	}
	return 0
}

// On returns a copy that names the input at fault.
func (e *Error) On(field string) *Error {
	named := *e
	named.Field = field
	return &named
}

func (e *Error) Error() string {
	if e.cause != nil {
		return fmt.Sprintf("%s: %v", e.Detail, e.cause)
	}
	return e.Detail
}

func (e *Error) Unwrap() error { return e.cause }

// From returns the Error in err's chain, or wraps err as an internal failure. It returns nil for nil.
func From(err error) *Error {
	if err == nil {
		return nil
	}
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	return &Error{Kind: Internal, Code: "internal", Detail: "the server failed; its log has the cause", cause: err}
}

// Is reports whether err is an Error of the given kind.
func Is(err error, kind Kind) bool {
	return err != nil && From(err).Kind == kind
}

// Settled reports whether err leaves no doubt about what was stored: it is nil, or a refusal.
func Settled(err error) bool { return !Is(err, Internal) && !Is(err, Unavailable) }
