package server

import (
	"context"
	"fmt"

	"github.com/jaunt/jaunt/internal/api"
	"github.com/jaunt/jaunt/internal/cache"
	"github.com/jaunt/jaunt/internal/password"
	"github.com/jaunt/jaunt/internal/redis"
	"github.com/jaunt/jaunt/internal/throttle"
	"github.com/jaunt/jaunt/internal/version"
)

// redisParts are nil without Redis.
type redisParts struct {
	redis  *redis.Client
	second *cache.Second
	shared *throttle.Shared
}

// openRedis comes before the caches: one that has dropped an entry may ask the second cache at once.
func (s *Server) openRedis(ctx context.Context) error {
	if s.settings.Redis == "" {
		return nil
	}
	address, err := redis.ParseAddress(s.settings.Redis)
	if err != nil {
		return fmt.Errorf("redis: %w", err)
	}
	s.redis = redis.Start(ctx, address, s.secrets.Installation(), s.log)
	s.onStop(s.redis.Close)
	s.shared = throttle.NewShared(s.redis, s.secrets.Codes[:])
	s.second = cache.NewSecond(s.redis, s.store, s.secrets.Codes[:], version.String())
	s.store.Subscribe(s.second)
	s.second.Start(ctx, s.log)
	s.onStop(s.second.Close)
	return nil
}

// hearBlocks comes after all that has strikes.
func (s *Server) hearBlocks(ctx context.Context) error {
	if s.shared != nil {
		s.runUntilStop(ctx, s.shared.Run)
	}
	return nil
}

// routeSource asks Redis outside the gate, so that a Redis that hangs takes no room from the database.
func (s *Server) routeSource() cache.RouteSource {
	if s.second == nil {
		return s.boundLookUps(s.store)
	}
	return s.second.Routes(s.boundLookUps(s.store))
}

// spaceSource spares Redis a node that holds every space anyway.
func (s *Server) spaceSource() cache.SpaceSource {
	if s.second == nil || s.budget.spaces == cache.Unbounded {
		return s.store
	}
	return s.second.Spaces(s.store)
}

func (s *Server) linkPasswordGuard() *password.Guard {
	guard := password.NewGuard(s.services.Links.Passwords)
	if s.redis != nil {
		guard.Share(s.redis, s.secrets.Codes[:])
	}
	return guard
}

// cacheStatus does not count a load that Redis answered as a read of the database.
func (s *Server) cacheStatus() (links api.CacheStatus, spaces api.SpaceCacheStatus) {
	var spared cache.SecondStats
	if s.second != nil {
		spared = s.second.Stats()
	}
	links, spaces = api.CacheStatus(s.routes.Stats()), api.SpaceCacheStatus(s.spaces.Stats())
	links.StoreReads -= spared.LinkHits
	spaces.StoreReads -= spared.SparedSpaceReads
	return links, spaces
}

func (s *Server) redisStatus() *api.RedisStatus {
	if s.redis == nil {
		return nil
	}
	state, counts := s.redis.Status(), s.second.Stats()
	return &api.RedisStatus{
		Connected: state.Connected, Cluster: state.Cluster, Caching: state.Connected && counts.Ready, Installation: s.secrets.Installation(),
		LinkHits: counts.LinkHits, LinkMisses: counts.LinkMisses, SpaceHits: counts.SpaceHits, SpaceMisses: counts.SpaceMisses,
		Writes: counts.Writes, Failures: state.Failures, Error: state.Trouble,
	}
}
