package client

import (
	"context"
	"net/http"
)

// ShortenAnonymously makes a link without a key, on a server that allows it. It sends the request once, since only a
// caller with a key can repeat one safely.
func ShortenAnonymously(ctx context.Context, serverURL, destination string, options ...Option) (Link, error) {
	c, err := New(serverURL, "unused", options...)
	if err != nil {
		return Link{}, err
	}
	c.key, c.attempts = "", 1
	return fetch[Link](ctx, c, request{method: http.MethodPost, path: "/links", body: map[string]string{"url": destination}})
}
