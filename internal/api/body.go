package api

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/jaunt/jaunt/internal/fault"
)

const (
	maxBodyBytes = 32 << 20
	// A body up to this size needs no room.
	smallBodyBytes = 1 << 20
	roomWait       = 20 * time.Second
)

var errBodyTooLarge = fault.New(fault.TooLarge, "body_too_large", "the body is larger than the limit of 32 MiB")

// bodyRoom bounds the large bodies in memory. An account gets half of it at most, so a slow sender cannot take it all.
type bodyRoom struct {
	all      *semaphore.Weighted
	accounts [61]*semaphore.Weighted
}

func newBodyRoom(bytes int64) *bodyRoom {
	half := max(bytes/2, maxBodyBytes)
	room := &bodyRoom{all: semaphore.NewWeighted(2 * half)}
	for i := range room.accounts {
		room.accounts[i] = semaphore.NewWeighted(half)
	}
	return room
}

func (b *bodyRoom) take(c *call, bytes int64) error {
	ctx, cancel := context.WithTimeout(c, roomWait)
	defer cancel()
	own := b.accounts[c.caller.AccountID%int64(len(b.accounts))]
	err := own.Acquire(ctx, bytes)
	if err == nil {
		if err = b.all.Acquire(ctx, bytes); err != nil {
			own.Release(bytes)
		}
	}
	if err != nil {
		return fault.Outage("busy", "too many large requests are being served; try again in a moment", nil)
	}
	c.freeBody = func() {
		b.all.Release(bytes)
		own.Release(bytes)
	}
	return nil
}

// read fills the call's body, and may set its freeBody.
func (b *bodyRoom) read(r *http.Request, c *call) (err error) {
	switch size := r.ContentLength; {
	case size == 0:
		return nil
	case size > maxBodyBytes:
		return errBodyTooLarge
	case size > 0:
		if size > smallBodyBytes {
			if err := b.take(c, size); err != nil {
				return err
			}
		}
		c.body = make([]byte, size)
		_, err = io.ReadFull(r.Body, c.body)
	default:
		if c.body, err = io.ReadAll(io.LimitReader(r.Body, smallBodyBytes+1)); err != nil || len(c.body) <= smallBodyBytes {
			break
		}
		if err := b.take(c, maxBodyBytes); err != nil {
			return err
		}
		var rest []byte
		rest, err = io.ReadAll(io.LimitReader(r.Body, maxBodyBytes-smallBodyBytes))
		c.body = append(c.body, rest...)
	}
	switch {
	case len(c.body) > maxBodyBytes:
		return errBodyTooLarge
	case errors.Is(err, os.ErrDeadlineExceeded):
		return fault.New(fault.Unreadable, "body_too_slow", "the body arrived too slowly")
	case err != nil:
		return fault.New(fault.Unreadable, "unreadable_body", "the body cannot be read: "+err.Error())
	}
	return nil
}
