package client

import "context"

// ServerStatus covers one server process since its start.
type ServerStatus struct {
	Version    string           `json:"version"`
	Clicks     ClickStatus      `json:"clicks"`
	LinkCache  LinkCacheStatus  `json:"cache"`
	SpaceCache SpaceCacheStatus `json:"space_cache"`
	// Region is 0 for a server without regions.
	Region int64 `json:"region,omitempty"`
	// NATS is nil for a server that has none.
	NATS *NATSStatus `json:"nats,omitempty"`
	// Redis is nil for a server that has none.
	Redis *RedisStatus `json:"redis,omitempty"`
}

// ClickStatus follows clicks from the redirect to the statistics.
type ClickStatus struct {
	// Recorded includes the dropped clicks.
	Recorded int64 `json:"recorded"`
	// Stored includes those that an earlier run left waiting.
	Stored int64 `json:"stored"`
	// Dropped were lost because the journal or the disk was full.
	Dropped      int64 `json:"dropped"`
	BacklogBytes int64 `json:"backlog_bytes"`
	// Error is the current trouble, if any.
	Error string `json:"error,omitempty"`
}

// LinkCacheStatus describes the cache that redirects use.
type LinkCacheStatus struct {
	Hits   int64 `json:"hits"`
	Misses int64 `json:"misses"`
	// StoreReads counts the look-ups that reached the database.
	StoreReads  int64 `json:"store_reads"`
	Bytes       int64 `json:"bytes"`
	BudgetBytes int64 `json:"budget_bytes"`
	// Warm is false while the cache is being filled after a start.
	Warm bool `json:"warm"`
}

// SpaceCacheStatus describes the cache of spaces and accounts, in the terms of [LinkCacheStatus].
type SpaceCacheStatus struct {
	StoreReads int64 `json:"store_reads"`
	Bytes      int64 `json:"bytes"`
	Warm       bool  `json:"warm"`
}

// NATSStatus follows changes and clicks on their way to NATS.
type NATSStatus struct {
	Connected bool `json:"connected"`
	// Installation is part of the subjects and of the streams' names.
	Installation     string `json:"installation"`
	ChangesPublished int64  `json:"changes_published"`
	// ChangesSkipped left the change feed before they could be published.
	ChangesSkipped int64 `json:"changes_skipped"`
	// ChangesWaiting covers all nodes.
	ChangesWaiting  int64 `json:"changes_waiting"`
	ClicksPublished int64 `json:"clicks_published"`
	// ClicksSkipped were given up unpublished to keep room in the journal.
	ClicksSkipped int64 `json:"clicks_skipped"`
	BacklogBytes  int64 `json:"backlog_bytes"`
	// Error is the current trouble, if any.
	Error string `json:"error,omitempty"`
}

// RedisStatus describes the second cache, which also holds the shared rate limits.
type RedisStatus struct {
	// Connected is false while the circuit breaker is open.
	Connected bool `json:"connected"`
	Cluster   bool `json:"cluster"`
	// Caching is true while the server is connected and can prove entries fresh.
	Caching bool `json:"caching"`
	// Installation is part of every key.
	Installation string `json:"installation"`
	LinkHits     int64  `json:"link_hits"`
	// LinkMisses counts the look-ups that went on to the database, for whatever reason.
	LinkMisses  int64 `json:"link_misses"`
	SpaceHits   int64 `json:"space_hits"`
	SpaceMisses int64 `json:"space_misses"`
	// Writes counts the entries that this server has stored.
	Writes int64 `json:"writes"`
	// Failures counts the calls that failed or took too long.
	Failures int64 `json:"failures"`
	// Error says why it is not connected.
	Error string `json:"error,omitempty"`
}

// ServerStatus reports on the process that answers. It is for administrators.
func (c *Client) ServerStatus(ctx context.Context) (ServerStatus, error) {
	return fetch[ServerStatus](ctx, c, get("/status", nil))
}
