package metrics

import (
	"strconv"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/api"
	"github.com/jaunt/jaunt/internal/blocklist"
	"github.com/jaunt/jaunt/internal/store"
)

var (
	buildInfo = describe("jaunt_build_info", "Always 1.", "version")

	cacheHits   = describe("jaunt_cache_hits_total", "Look-ups that a cache answered.", "cache")
	cacheMisses = describe("jaunt_cache_misses_total", "Look-ups that a cache did not answer, those of unknown codes included.", "cache")
	cacheReads  = describe("jaunt_cache_database_reads_total", "Look-ups of links that reached the database.")
	cacheBytes  = describe("jaunt_cache_bytes", "Memory that a cache holds.", "cache")

	clicksRecorded  = describe("jaunt_clicks_recorded_total", "Clicks, the dropped ones included.")
	clicksStored    = describe("jaunt_clicks_stored_total", "Clicks that reached the warehouse.")
	clicksDropped   = describe("jaunt_clicks_dropped_total", "Clicks that were lost because the journal or the disk was full.")
	journalBacklog  = describe("jaunt_journal_backlog_bytes", "What waits in the journal to be stored.")
	journalCapacity = describe("jaunt_journal_capacity_bytes", "The size at which the journal drops clicks.")

	natsUp      = describe("jaunt_nats_up", "1 while NATS is connected and takes what is published.")
	natsWaiting = describe("jaunt_nats_waiting_changes", "Changes of all nodes that wait to be published.")
	natsBacklog = describe("jaunt_nats_backlog_bytes", "What waits in the journal to be published.")
	redisUp     = describe("jaunt_redis_up", "1 while Redis is in use.")

	replicaUp  = describe("jaunt_replica_up", "1 while the read replica is in use.", "replica")
	replicaLag = describe("jaunt_replica_lag_seconds", "For how long the read replica has lacked commits that the primary was seen to have.", "replica")

	blocklistEntries = describe("jaunt_blocklist_entries", "Entries that block destinations.", "source")
	traceFailures    = describe("jaunt_trace_failures_total", "Batches of spans that the receiver did not take.")
)

// Node collects what a node knows without asking any other server.
func Node(status func() api.Status, journalBytes int64) prometheus.Collector {
	return collector(func(to chan<- prometheus.Metric) {
		s := status()
		gauge(to, buildInfo, 1, s.Version)

		counter(to, cacheHits, s.Cache.Hits, "links")
		counter(to, cacheMisses, s.Cache.Misses, "links")
		reads := s.Cache.StoreReads
		if s.Redis != nil {
			// The other count includes a load until Redis has answered it, and a counter must never fall.
			reads = s.Redis.LinkMisses
			gauge(to, redisUp, oneIf(s.Redis.Connected))
			counter(to, cacheHits, s.Redis.LinkHits+s.Redis.SpaceHits, "redis")
			counter(to, cacheMisses, s.Redis.LinkMisses+s.Redis.SpaceMisses, "redis")
		}
		counter(to, cacheReads, reads)
		gauge(to, cacheBytes, float64(s.Cache.Bytes), "links")
		gauge(to, cacheBytes, float64(s.Spaces.Bytes), "spaces")

		counter(to, clicksRecorded, s.Clicks.Recorded)
		counter(to, clicksStored, s.Clicks.Stored)
		counter(to, clicksDropped, s.Clicks.Dropped)
		gauge(to, journalBacklog, float64(s.Clicks.BacklogBytes))
		gauge(to, journalCapacity, float64(journalBytes))

		if s.NATS != nil {
			gauge(to, natsUp, oneIf(s.NATS.Connected && s.NATS.Error == ""))
			gauge(to, natsWaiting, float64(s.NATS.ChangesWaiting))
			gauge(to, natsBacklog, float64(s.NATS.BacklogBytes))
		}
	})
}

// Replicas numbers the read replicas from 1.
func Replicas(db *store.Store) prometheus.Collector {
	return collector(func(to chan<- prometheus.Metric) {
		for i, state := range db.ReplicaStates() {
			gauge(to, replicaUp, oneIf(state.InUse), strconv.Itoa(i+1))
			gauge(to, replicaLag, state.Lag.Seconds(), strconv.Itoa(i+1))
		}
	})
}

func Blocklist(lists *blocklist.Service) prometheus.Collector {
	return collector(func(to chan<- prometheus.Metric) {
		status, _ := lists.Status(access.Caller{Admin: true}) // Only others are refused.
		fed := 0
		for _, feed := range status.Feeds {
			fed += feed.Entries
		}
		gauge(to, blocklistEntries, float64(status.Blocks), "own")
		gauge(to, blocklistEntries, float64(fed), "feeds")
	})
}

func Traces(failures func() int64) prometheus.Collector {
	return collector(func(to chan<- prometheus.Metric) { counter(to, traceFailures, failures()) })
}
