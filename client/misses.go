package client

import (
	"context"
	"net/http"
	"time"
)

// Miss counts the visits to a path that led to no link.
type Miss struct {
	Path string `json:"path"`
	// Kind is "unknown_code" or "root".
	Kind      string    `json:"kind"`
	Count     int64     `json:"count"`
	FirstSeen time.Time `json:"first_seen"`
	LastSeen  time.Time `json:"last_seen"`
	// Referrer is the last referring host, if there was one.
	Referrer string `json:"referrer"`
}

// Misses lists those of a domain, the most frequent first. An empty domain is the default one.
func (c *Client) Misses(domain string) List[Miss] {
	return listOf[Miss](c, get("/misses", parameters(map[string]string{"domain": domain})))
}

// ClearMisses forgets those of a domain. An empty domain is the default one.
func (c *Client) ClearMisses(ctx context.Context, domain string) error {
	return c.perform(ctx, request{method: http.MethodDelete, path: "/misses", query: parameters(map[string]string{"domain": domain})})
}
