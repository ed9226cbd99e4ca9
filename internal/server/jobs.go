package server

import (
	"context"
	"sync"
	"time"

	"github.com/jaunt/jaunt/internal/lease"
	"github.com/jaunt/jaunt/internal/malloc"
	"github.com/jaunt/jaunt/internal/pause"
)

// firstTrimAfter keeps trimming out of the way of a start.
const firstTrimAfter = time.Minute

func (s *Server) openLeases(context.Context) error {
	s.leases = lease.New(s.store, s.log)
	return nil
}

func (s *Server) startJobs(ctx context.Context) error {
	s.runUntilStop(ctx, malloc.KeepTrimming)
	s.runOnWorkers(ctx, s.services.Jobs.Run)
	s.runOnOneWorker(ctx, "trim-records", firstTrimAfter, s.store.KeepTrimming)
	return nil
}

// runUntilStop runs work in the background, on every node. A stop ends its context, and waits for it.
func (s *Server) runUntilStop(ctx context.Context, work func(context.Context)) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	running.Go(func() { work(ctx) })
	s.onStop(func() error {
		cancel()
		running.Wait()
		return nil
	})
}

// runOnWorkers is for work that nodes share out by claims of their own.
func (s *Server) runOnWorkers(ctx context.Context, work func(context.Context)) {
	if s.settings.Roles.Worker {
		s.runUntilStop(ctx, work)
	}
}

// runOnOneWorker runs work under the lease of that name, which this node asks for after a delay. A lease's name must
// never change, since nodes of two releases run side by side in an upgrade. Outside a cluster the work, which is
// safe to repeat, takes no lease, whose renewals would keep an idle database writing.
func (s *Server) runOnOneWorker(ctx context.Context, name string, delay time.Duration, work func(context.Context)) {
	s.runOnWorkers(ctx, func(ctx context.Context) {
		switch {
		case !pause.For(ctx, delay):
		case s.settings.Clustered():
			s.leases.Keep(ctx, name, work)
		default:
			work(ctx)
		}
	})
}
