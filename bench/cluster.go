package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/http"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/jaunt/jaunt/internal/testkit/process"
)

// clusterMix is a kind of traffic, and the nodes that meet it.
type clusterMix struct {
	mix
	// cold gives the nodes too little memory for the links, and so sends most requests to the engines.
	cold, redis bool
}

var clusterMixes = []clusterMix{
	{mix: mix{name: "cached", pattern: evenly, cyclic: true}, redis: true},
	{mix: mix{name: "too many to cache", pattern: evenly, cyclic: true}, cold: true},
	{mix: mix{name: "the same with Redis", pattern: evenly, cyclic: true}, cold: true, redis: true},
	{mix: mix{name: "unknown codes", pattern: unknownCodes, missing: true}, redis: true},
}

// clusterRound is one run of wrk against each node at once.
type clusterRound struct {
	answers, stored, hits, misses int64
	rate, cacheBytes              float64
	nodeCPU                       time.Duration
	engines                       []engineUse
}

type clusterBench struct {
	engines *clusterEngines
	options process.Options
	codes   []string
	// loads has one wrk for each node.
	loads []*wrk
}

func defineCluster(flags *flag.FlagSet) runner {
	rounds := countFlag(flags, "rounds", 3, "interleaved rounds")
	links := countFlag(flags, "links", 300_000, "links to ask for")
	fewest := countFlag(flags, "fewest-nodes", 1, "the number of nodes to begin with")
	most := countFlag(flags, "nodes", 3, "the largest number of nodes")
	fewestShards := countFlag(flags, "fewest-shards", 2, "the number of shards behind Spider to begin with")
	shards := countFlag(flags, "shards", 5, "the largest number of shards")
	sharded := countFlag(flags, "sharded-links", 20_000, "links to spread over the shards")
	edits := countFlag(flags, "edits", 50, "edits to time")
	duration := flags.Duration("duration", 3*time.Second, "length of a round")
	return func(ctx context.Context) (tables []table, err error) {
		b := &clusterBench{loads: make([]*wrk, max(*fewest, *most))}
		for i := range b.loads {
			if b.loads[i], err = newWrk(*duration, 0); err != nil {
				return nil, err
			}
		}
		if b.engines, err = startClusterEngines(); err != nil {
			return nil, err
		}
		defer b.engines.stop()
		if tables, err = b.run(ctx, int(*links), int(*fewest), int(*rounds)); err != nil {
			return nil, err
		}
		delays, err := b.edits(ctx, int(*edits))
		if err != nil {
			return nil, err
		}
		spread, err := benchShards(ctx, int(*fewestShards), int(*shards), int(*sharded))
		return append(tables, delays, spread), err
	}
}

func (b *clusterBench) run(ctx context.Context, links, fewest, rounds int) (_ []table, err error) {
	log.Printf("creating %d links", links)
	if b.options, b.codes, err = prepareLinks(ctx, process.Options{Args: b.engines.args(false)}, nil, links); err != nil {
		return nil, err
	}
	results := make([][]clusterRound, len(clusterMixes)*len(b.loads))
	var stored int64
	for round := range rounds {
		for i := range results {
			m, nodes := clusterMixes[i/len(b.loads)], 1+i%len(b.loads)
			if nodes < fewest {
				continue
			}
			r, err := b.round(ctx, m, nodes)
			if err != nil {
				return nil, fmt.Errorf("%s, %d nodes: %w", m.name, nodes, err)
			}
			log.Printf("round %d, %s, %d nodes: %s/s, %.1f CPU µs each", round+1, m.name, nodes, whole(r.rate), microsecondsEach(r.nodeCPU, r.answers))
			results[i], stored = append(results[i], r), stored+r.stored
		}
	}
	sizes, err := b.engines.sizes(links, stored, results[len(b.loads)-1][0].cacheBytes/float64(len(b.loads)))
	return []table{b.tableOf(results, rounds), sizes}, err
}

func (b *clusterBench) tableOf(results [][]clusterRound, rounds int) table {
	t := table{
		caption: fmt.Sprintf("%s links asked for evenly, %d connections to each node; medians of %d interleaved rounds of %v. All nodes share one core, "+
			"every wrk another, and the engines both. CPU is counted until every click is stored and published. Calls are the engines' own counts.",
			whole(float64(len(b.codes))), connections, rounds, b.loads[0].duration),
		columns: []string{"Mix", "Nodes", "Answers/s", "Cache hits", "Node CPU µs each"},
	}
	for _, e := range b.engines.all {
		t.columns = append(t.columns, e.name+" calls per 1,000 (CPU µs each)")
	}
	for i, rs := range results {
		if rs == nil {
			continue
		}
		row := []string{
			clusterMixes[i/len(b.loads)].name, fmt.Sprint(1 + i%len(b.loads)), whole(median(rs, func(r clusterRound) float64 { return r.rate })),
			percent(median(rs, func(r clusterRound) float64 { return float64(r.hits) / float64(max(r.hits+r.misses, 1)) })),
			tenths(median(rs, func(r clusterRound) float64 { return microsecondsEach(r.nodeCPU, r.answers) })),
		}
		for e := range b.engines.all {
			row = append(row, fmt.Sprintf("%s (%s)",
				hundredths(median(rs, func(r clusterRound) float64 { return 1000 * float64(r.engines[e].calls) / float64(r.answers) })),
				tenths(median(rs, func(r clusterRound) float64 { return microsecondsEach(r.engines[e].cpu, r.answers) }))))
		}
		t.add(row...)
	}
	return t
}

// round runs new nodes, so that none has what another round left in its memory.
func (b *clusterBench) round(ctx context.Context, m clusterMix, count int) (r clusterRound, err error) {
	o := process.Options{Key: b.options.Key, Args: append(b.engines.args(m.redis), "--memory", "2GiB"), Wrapper: b.loads[0].server}
	if m.cold {
		o.Args = append(o.Args, "--memory", "128MiB")
	}
	nodes := make([]*process.Server, count)
	for i := range nodes {
		if nodes[i], err = process.Start(ctx, o); err != nil {
			return r, err
		}
		defer nodes[i].Kill()
	}
	err = onEach(nodes, func(_ int, node *process.Server) error {
		_, err := node.WaitWarm(ctx)
		return errors.Join(err, checkSample(node.Client, b.codes))
	})
	if err == nil && m.cold && m.redis {
		err = b.fillRedis(nodes[0])
	}
	if err != nil {
		return r, err
	}

	before, err := b.settle(ctx, nodes)
	if err != nil {
		return r, err
	}
	loads := make([]wrkResult, count)
	err = onEach(nodes, func(i int, node *process.Server) (err error) {
		loads[i], err = b.loads[i].measure(ctx, node.URL, m.mix, b.codes)
		return err
	})
	if err != nil {
		return r, err
	}
	if r, err = b.settle(ctx, nodes); err != nil {
		return r, err
	}
	r.nodeCPU, r.hits, r.misses = r.nodeCPU-before.nodeCPU, r.hits-before.hits, r.misses-before.misses
	for i, was := range before.engines {
		r.engines[i] = engineUse{r.engines[i].calls - was.calls, r.engines[i].cpu - was.cpu}
	}
	for _, load := range loads {
		r.answers, r.rate = r.answers+load.answers, r.rate+load.rate()
	}
	if clicks := r.answers; m.missing && r.stored > 0 || !m.missing && (r.stored < clicks || r.stored > clicks+int64(count)*connections) {
		return r, fmt.Errorf("%d clicks are stored for %d answers", r.stored, r.answers)
	}
	return r, onEach(nodes, func(_ int, node *process.Server) error { return node.Stop() })
}

// fillRedis asks for every link once, with HEAD, which leaves no click.
func (b *clusterBench) fillRedis(node *process.Server) error {
	var callers errgroup.Group
	for part := range slices.Chunk(b.codes, 1+len(b.codes)/connections) {
		callers.Go(func() error {
			for _, code := range part {
				if _, err := node.Visit(http.MethodHead, code, nil); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return callers.Wait()
}

// settle waits until the nodes have nothing left to do, and returns the totals since their start.
func (b *clusterBench) settle(ctx context.Context, nodes []*process.Server) (r clusterRound, err error) {
	statuses, times := make([]process.Status, len(nodes)), make([]time.Duration, len(nodes))
	err = onEach(nodes, func(i int, node *process.Server) (err error) {
		if _, err = node.WaitPublished(ctx); err == nil {
			statuses[i], times[i], err = settle(ctx, node)
		}
		return err
	})
	for i, s := range statuses {
		r.stored, r.hits, r.misses, r.nodeCPU = r.stored+s.Clicks.Stored, r.hits+s.Cache.Hits, r.misses+s.Cache.Misses, r.nodeCPU+times[i]
		r.cacheBytes += float64(s.Cache.Bytes)
	}
	if err == nil {
		r.engines, err = b.engines.use()
	}
	return r, err
}

func onEach(nodes []*process.Server, work func(int, *process.Server) error) error {
	var working errgroup.Group
	for i, node := range nodes {
		working.Go(func() error { return work(i, node) })
	}
	return working.Wait()
}
