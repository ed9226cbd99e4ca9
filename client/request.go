package client

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
)

// MaxBulk is the most items that [Client.CreateLinks] or a batch look-up takes at once.
const MaxBulk = 1000

// keying says when a request carries an Idempotency-Key.
type keying int

const (
	neverKeyed keying = iota
	// keyedIfAsked is for work that is harmless to repeat, and that a key would slow down.
	keyedIfAsked
	alwaysKeyed
)

type request struct {
	method, path string
	query        url.Values
	// body is sent as JSON, unless it is nil.
	body any
	// file is streamed in place of a body, and so is never sent twice.
	file     io.Reader
	fileType string
	keying   keying
	// invalid is why the request must not be sent.
	invalid error
}

func get(path string, query url.Values) request {
	return request{method: http.MethodGet, path: path, query: query}
}

func create(path string, body any) request {
	return request{method: http.MethodPost, path: path, body: body, keying: alwaysKeyed}
}

// segment escapes a part of a path, and refuses one that would lead to another resource.
func segment(what, text string) (string, error) {
	if text == "" || text == "." || text == ".." {
		return "", fmt.Errorf("%q is not a %s", text, what)
	}
	return url.PathEscape(text), nil
}

// parameters leaves out the empty values.
func parameters(values map[string]string) url.Values {
	query := url.Values{}
	for name, value := range values {
		if value != "" {
			query.Set(name, value)
		}
	}
	return query
}

func decimal(id int64) string { return strconv.FormatInt(id, 10) }

// perform makes a request whose answer has no body.
func (c *Client) perform(ctx context.Context, r request) error {
	_, err := c.call(ctx, r, nil)
	return err
}

func fetch[T any](ctx context.Context, c *Client, r request) (result T, err error) {
	_, err = c.call(ctx, r, &result)
	return result, err
}

// ensure makes a request that gets or creates.
func ensure[T any](ctx context.Context, c *Client, r request) (result T, created bool, err error) {
	status, err := c.call(ctx, r, &result)
	return result, err == nil && status == http.StatusCreated, err
}

// fetchItems makes a bulk request of count items, whose results callers match to them by position.
func fetchItems[T any](ctx context.Context, c *Client, r request, count int) ([]T, error) {
	if count == 0 {
		return nil, nil
	}
	answer, err := fetch[Page[T]](ctx, c, r)
	if err != nil {
		return nil, err
	}
	if len(answer.Items) != count {
		return nil, fmt.Errorf("the server gave %d results for %d items", len(answer.Items), count)
	}
	return answer.Items, nil
}
