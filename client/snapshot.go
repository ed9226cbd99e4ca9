package client

import (
	"context"
	"io"
)

// Snapshot streams the server's data folder as of one moment, in the form that the command jaunt backup stores. It needs
// an administrator's key. The caller closes the reader, which fails if the answer is cut short.
func (c *Client) Snapshot(ctx context.Context) (io.ReadCloser, error) {
	return c.openStream(ctx, get("/snapshot", nil), "application/octet-stream")
}
