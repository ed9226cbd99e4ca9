package client

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	mathrand "math/rand/v2"
	"net/http"
	"time"
)

const (
	firstPause = 200 * time.Millisecond
	// A server that asks for a longer wait than this gets its answer passed to the caller.
	longestPause = 30 * time.Second
	// A page of 1,000 links with every field at its limit is smaller.
	maxAnswerBytes = 256 << 20
)

type idempotencyKey struct{}

// WithIdempotencyKey makes a creation under the returned context use key in place of a random one, so that it can
// be repeated safely even by a later process. Use each key for one request only. It also makes
// [Client.NextIDs] repeatable.
func WithIdempotencyKey(ctx context.Context, key string) context.Context {
	return context.WithValue(ctx, idempotencyKey{}, key)
}

// call fills result, unless that is nil. It returns the status of a successful answer.
func (c *Client) call(ctx context.Context, r request, result any) (int, error) {
	prepared, err := c.prepare(ctx, r)
	if err != nil {
		return 0, err
	}
	for attempt := 1; ; attempt++ {
		status, answer, err := c.send(prepared)
		if err == nil {
			return status, decode(status, answer, result)
		}
		pause, again := retryPause(r.method, attempt, err)
		if !again || attempt >= c.attempts || ctx.Err() != nil {
			return 0, err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return 0, fmt.Errorf("%w while waiting to retry after: %w", ctx.Err(), err)
		}
	}
}

func (c *Client) prepare(ctx context.Context, r request) (*http.Request, error) {
	if err := cmp.Or(r.invalid, checkUTF8(r.body)); err != nil {
		return nil, err
	}
	var content bytes.Buffer
	if r.body != nil {
		encoder := json.NewEncoder(&content)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(r.body); err != nil {
			return nil, fmt.Errorf("encoding the request: %w", err)
		}
	}
	prepared, err := http.NewRequestWithContext(ctx, r.method, c.api+r.path, &content)
	if err != nil {
		return nil, err
	}
	prepared.URL.RawQuery = r.query.Encode()
	if c.key != "" {
		prepared.Header.Set("Authorization", "Bearer "+c.key)
	}
	prepared.Header.Set("Accept", "application/json")
	prepared.Header.Set("User-Agent", "jaunt-go")
	if r.body != nil {
		prepared.Header.Set("Content-Type", "application/json")
	}
	key, _ := ctx.Value(idempotencyKey{}).(string)
	if key == "" && r.keying == alwaysKeyed {
		key = rand.Text()
	}
	if key != "" && r.keying != neverKeyed {
		prepared.Header.Set("Idempotency-Key", key)
	}
	return prepared, nil
}

// rawAnswer is the result of a call whose answer is not JSON.
type rawAnswer struct {
	header http.Header
	body   []byte
}

// send reads the whole answer, so that a connection lost halfway is retried like any other.
func (c *Client) send(original *http.Request) (status int, answer rawAnswer, err error) {
	attempt := original.Clone(original.Context())
	if attempt.Body, err = original.GetBody(); err != nil {
		return 0, answer, err
	}
	response, err := c.http.Do(attempt)
	if err != nil {
		return 0, answer, err
	}
	defer response.Body.Close()
	answer.header = response.Header
	answer.body, err = io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes))
	if response.StatusCode >= http.StatusMultipleChoices {
		return 0, answer, readProblem(response, answer.body)
	}
	if err != nil {
		return 0, answer, fmt.Errorf("reading the server's answer: %w", err)
	}
	return response.StatusCode, answer, nil
}

func decode(status int, answer rawAnswer, result any) error {
	if raw, wanted := result.(*rawAnswer); wanted {
		*raw = answer
		return nil
	}
	if result == nil {
		if status != http.StatusNoContent {
			return fmt.Errorf("the answer is not from Jaunt's API: its status is %d, not 204", status)
		}
		return nil
	}
	if err := json.Unmarshal(answer.body, result); err != nil {
		return fmt.Errorf("the answer is not from Jaunt's API: %w", err)
	}
	return nil
}

func retryPause(method string, attempt int, err error) (pause time.Duration, again bool) {
	pause = min(firstPause<<min(attempt-1, 8), longestPause)
	pause -= mathrand.N(pause / 2)
	if problem, answered := errors.AsType[*Problem](err); answered {
		busy := problem.Status == http.StatusTooManyRequests || problem.Status == http.StatusServiceUnavailable
		return max(pause, problem.RetryAfter), busy && problem.RetryAfter <= longestPause
	}
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted || errors.Is(err, http.ErrSchemeMismatch) {
		return 0, false
	}
	// A patch or a delete whose answer was lost may have happened, and a second one would misreport that.
	return pause, method != http.MethodPatch && method != http.MethodDelete
}
