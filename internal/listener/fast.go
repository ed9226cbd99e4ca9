package listener

import (
	"errors"
	"os"
	"time"
)

// step is what a connection does next.
type step uint8

const (
	readMore step = iota
	// handOver gives net/http the request whose head, of conn.headLength bytes, starts the input.
	handOver
	hangUp
)

// wait is what the read deadline is timing.
type wait uint8

const (
	notWaiting wait = iota
	forRequest
	forRestOfHead
)

// burstWindow is how long a burst lasts, and how close two reads must be to start one.
const burstWindow = 250 * time.Millisecond

// runFast answers requests until one is for net/http or the connection is over.
func (c *conn) runFast() step {
	var lastAnswered time.Time
	c.req.Now = time.Now()
	for {
		next, answered := c.answerBuffered()
		if next == readMore && answered {
			if c.in.empty() && c.req.Now.Sub(lastAnswered) < burstWindow {
				next = c.runBurst()
			}
			lastAnswered = c.req.Now
		}
		if next == readMore {
			next = c.await()
		}
		if next != readMore {
			return next
		}
	}
}

// await reads from the socket, within the idle or the header time-out.
func (c *conn) await() step {
	switch idle := c.in.empty(); {
	case idle && c.dismissed.Load():
		return hangUp
	case idle && c.waiting != forRequest:
		c.waiting = forRequest
		c.reads.allow(c.server.opts.IdleTimeout)
	case !idle && c.waiting != forRestOfHead:
		c.waiting = forRestOfHead
		c.reads.limit(time.Now().Add(c.server.opts.HeaderTimeout))
	}
	err := c.in.fill(c.socket)
	c.req.Now = time.Now()
	switch {
	case err == nil:
		return readMore
	case !errors.Is(err, os.ErrDeadlineExceeded):
	case !c.reads.exceeded() && c.dismissed.Load():
		// The dismissal woke the connection. A request that has begun to arrive may still finish.
		_ = c.reads.ask(time.Time{})
		return readMore
	case c.waiting == forRestOfHead:
		out := outputs.Get().(*output)
		defer out.release()
		c.refuse(out, c.server.tooSlow)
		c.flush(out)
	}
	return hangUp
}

// answerBuffered answers the fast requests at the start of the input, with one write for several.
func (c *conn) answerBuffered() (next step, answered bool) {
	if c.in.empty() {
		return readMore, false
	}
	out := outputs.Get().(*output)
	for again := true; again && next == readMore; {
		next, again = c.answerNext(out)
		answered = answered || again
		if len(out.pending) >= flushSize && !c.flush(out) {
			next = hangUp
		}
	}
	if !c.flush(out) {
		next = hangUp
	}
	out.release()
	c.shed()
	return next, answered
}

func (c *conn) answerNext(out *output) (next step, answered bool) {
	text := c.in.bytes()
	// Some clients send a spare line break after a body.
	for len(text) > 0 && (text[0] == '\r' || text[0] == '\n') {
		c.in.discard(1)
		text = text[1:]
	}
	if len(text) == 0 {
		return readMore, false
	}
	defer func() {
		if cause := recover(); cause != nil {
			logPanic(c.server.opts.Log, cause)
			next = c.refuse(out, failed)
		}
	}()

	length := 0
	// A head that arrives in pieces is parsed again only once it is whole.
	if c.searched == 0 || headLength(text, c.searched) > 0 {
		length = c.parse(text, c.server.opts.Fast)
	}
	if length == 0 {
		return c.sortOut(text, out), false
	}
	resp := out.ask(c.server.opts.Fast, &c.req)
	keepAlive := c.keepAlive() && !c.isParting()
	out.add(resp, &c.parser, keepAlive)
	c.in.discard(length)
	c.searched, c.waiting = 0, notWaiting
	if !keepAlive {
		return hangUp, true
	}
	return readMore, true
}

// sortOut decides about text that the strict reader did not accept.
func (c *conn) sortOut(text []byte, out *output) step {
	c.headLength = headLength(text, c.searched)
	switch {
	// No method starts so (a TLS handshake does), and net/http would wait for more of a head this short.
	case !tokenBytes[text[0]], c.headLength > 0 && c.headLength < len("M * HTTP/1.0\n\n"):
		return c.refuse(out, malformed)
	case c.headLength > 0:
		c.searched, c.waiting = 0, notWaiting
		return handOver
	case c.in.full():
		return c.refuse(out, tooLarge)
	}
	c.searched = max(0, len(text)-len("\n\r"))
	return readMore
}

func (c *conn) refuse(out *output, refusal *Response) step {
	out.add(refusal, &c.parser, false)
	return hangUp
}

func (c *conn) flush(out *output) bool {
	unsent := out.pending
	out.pending = out.pending[:0]
	if len(unsent) > 0 {
		unsent = unsent[c.burst.send(unsent):]
	}
	_, err := c.write(unsent)
	return err == nil
}

// shed lets go of large buffers, which an idle connection must not keep.
func (c *conn) shed() {
	if c.in.empty() {
		c.reset()
	}
	for _, space := range [...]*[]byte{&c.req.Scratch, &c.forwardedFor, &c.forwarded} {
		if cap(*space) > smallBuffer {
			*space = nil
		}
	}
}
