package api

// Status covers one process since its start.
type Status struct {
	Version string           `json:"version"`
	Region  int64            `json:"region,omitempty" doc:"Absent unless the server was started with --region."`
	Clicks  ClickStatus      `json:"clicks"`
	Cache   CacheStatus      `json:"cache"`
	Spaces  SpaceCacheStatus `json:"space_cache"`
	NATS    *NATSStatus      `json:"nats,omitempty" doc:"Absent unless the server was started with --nats."`
	Redis   *RedisStatus     `json:"redis,omitempty" doc:"Absent unless the server was started with --redis."`
}

type ClickStatus struct {
	Recorded     int64  `json:"recorded" doc:"Includes the dropped ones."`
	Stored       int64  `json:"stored" doc:"Includes those that an earlier run left in the journal."`
	Dropped      int64  `json:"dropped" doc:"Lost because the journal or the disk was full."`
	BacklogBytes int64  `json:"backlog_bytes" doc:"What waits in the journal."`
	Error        string `json:"error,omitempty" doc:"The current trouble, if any."`
}

type CacheStatus struct {
	Hits        int64 `json:"hits"`
	Misses      int64 `json:"misses" doc:"Includes unknown codes."`
	StoreReads  int64 `json:"store_reads" doc:"Look-ups that reached the database."`
	Bytes       int64 `json:"bytes"`
	BudgetBytes int64 `json:"budget_bytes"`
	Warm        bool  `json:"warm" doc:"True once the filter of codes is built and the newest links are loaded."`
}

type SpaceCacheStatus struct {
	StoreReads int64 `json:"store_reads" doc:"Look-ups of spaces and accounts that reached the database."`
	Bytes      int64 `json:"bytes"`
	Warm       bool  `json:"warm" doc:"False while a server that holds all spaces is loading them."`
}

type NATSStatus struct {
	Connected        bool   `json:"connected"`
	Installation     string `json:"installation" doc:"The part of the subjects and the streams' names that tells this installation from others."`
	ChangesPublished int64  `json:"changes_published"`
	ChangesSkipped   int64  `json:"changes_skipped" doc:"Left the change feed before they could be published."`
	ChangesWaiting   int64  `json:"changes_waiting" doc:"Of all nodes, up to two seconds ago."`
	ClicksPublished  int64  `json:"clicks_published"`
	ClicksSkipped    int64  `json:"clicks_skipped" doc:"Given up unpublished to keep room in the journal. The statistics have them."`
	BacklogBytes     int64  `json:"backlog_bytes" doc:"What waits in the journal to be published."`
	Error            string `json:"error,omitempty" doc:"The current trouble, if any."`
}

type RedisStatus struct {
	Connected    bool   `json:"connected" doc:"False while the circuit breaker is open."`
	Cluster      bool   `json:"cluster" doc:"Whether it is connected to a cluster."`
	Caching      bool   `json:"caching" doc:"True while the node is connected and can prove entries fresh."`
	Installation string `json:"installation" doc:"The part of the keys that tells this installation from others."`
	LinkHits     int64  `json:"link_hits"`
	LinkMisses   int64  `json:"link_misses" doc:"Look-ups that went on to the database, for whatever reason."`
	SpaceHits    int64  `json:"space_hits"`
	SpaceMisses  int64  `json:"space_misses"`
	Writes       int64  `json:"writes" doc:"Entries that this node has stored."`
	Failures     int64  `json:"failures" doc:"Calls that failed or took too long."`
	Error        string `json:"error,omitempty" doc:"Why it is not connected."`
}

func (a *API) routeStatus() {
	route(a, operation{
		route: "GET /status", id: "getStatus", tag: "Server", summary: "Report on clicks and the caches",
		description: "For administrators. The figures cover this process since its start.",
	}, func(c *call, _ *none) (Status, error) {
		return a.Status(), c.caller.RequireAdmin("read the server's status")
	})
}
