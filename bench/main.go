// Command bench builds the real binary, runs it with default durability beside a baseline, and prints Markdown.
//
//	go run ./bench NAME [-quick] [flags]
//
// It needs Linux. Most benchmarks also need two cores, taskset and wrk, and their baselines and engines: nginx, Redis,
// PostgreSQL or MariaDB.
// A benchmark fails on a wrong result, and the soak on a figure that keeps growing, but none on a slow result.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/jaunt/jaunt/internal/testkit/process"
)

type benchmark struct {
	name, about string
	// define declares the benchmark's flags and returns what runs it.
	define func(*flag.FlagSet) runner
	// quick holds the flags that -quick stands for.
	quick string
}

type runner func(context.Context) ([]table, error)

var benchmarks = []benchmark{
	{"redirect", "redirects on one core, beside nginx", defineRedirect, "-rounds 1 -duration 1s -warm-up 0 -links 2000"},
	{"blocklist", "redirects and memory with a large feed, and with none", defineBlocklist, "-rounds 1 -duration 1s -warm-up 0 -links 2000 -hosts 20000"},
	{"create", "durable creates, singly and in bulk, beside bare SQLite", defineCreate, "-rounds 1 -duration 1s -links 10000"},
	{"import", "imports of files and of a click log, beside bare SQLite", defineImport, "-rounds 1 -links 5000 -large 20000 -dump-links 500 -dump-clicks 20000"},
	{"idle", "start-up time and memory of an empty server", defineIdle, "-rounds 1 -rest 500ms"},
	{"growth", "Zipf redirects as the links multiply", defineGrowth, "-rounds 1 -duration 1s -warm-up 0 -sizes 1000,10000"},
	{"spaces", "writes and look-ups of spaces on each engine, beside Redis", defineSpaces, "-rounds 1 -duration 1s -spaces 5000 -owners 50 -engines sqlite"},
	{"ids", "single IDs over TCP on each engine", defineIDs, "-rounds 1 -duration 500ms"},
	{"lists", "lists and searches of a huge space on each engine", defineLists, "-rounds 1 -links 3000"},
	{"stats", "statistics over many clicks, and redirects meanwhile", defineStats, "-rounds 1 -duration 1s -links 1000 -clicks 200000"},
	{"cluster", "redirects on several nodes and their engines, and rows on shards", defineCluster,
		"-rounds 1 -duration 1s -links 1000 -fewest-nodes 2 -nodes 2 -edits 3 -shards 2 -sharded-links 1000"},
	{"regions", "the lag between two regions under load, and the time to join", defineRegions, "-duration 500ms -links 2000"},
	{"soak", "memory, goroutines and open files through 15 minutes of mixed work", defineSoak, "-duration 5s -links 500 -clicks 1000 -leeway 4"},
}

func main() {
	log.SetFlags(0)
	chosen := slices.IndexFunc(benchmarks, func(b benchmark) bool { return len(os.Args) > 1 && b.name == os.Args[1] })
	if chosen < 0 {
		log.Print("usage: go run ./bench NAME [-quick] [-help]")
		for _, b := range benchmarks {
			log.Printf("  %-10s%s", b.name, b.about)
		}
		os.Exit(2)
	}
	run := benchmarks[chosen].parse(os.Args[2:])
	if err := report(run); err != nil {
		log.Fatal("bench: ", err)
	}
}

// parse exits on wrong usage.
func (b benchmark) parse(args []string) runner {
	flags := flag.NewFlagSet(b.name, flag.ExitOnError)
	quick := flags.Bool("quick", false, "only show that the benchmark works: "+b.quick)
	run := b.define(flags)
	_ = flags.Parse(args)
	if *quick {
		_ = flags.Parse(append(strings.Fields(b.quick), args...)) // given flags come last, and so win
	}
	if flags.NArg() > 0 {
		log.Printf("unexpected argument %q", flags.Arg(0))
		os.Exit(2)
	}
	return run
}

func report(run runner) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	defer process.Cleanup()
	machine, err := describeMachine()
	if err != nil {
		return err
	}
	log.Print("building jaunt")
	if _, err := process.Build(); err != nil {
		return err
	}
	tables, err := run(ctx)
	if ctx.Err() != nil {
		return errors.New("interrupted")
	}
	if err != nil {
		return err
	}
	fmt.Printf("`go run ./bench %s` on %s.\n", strings.Join(os.Args[1:], " "), machine)
	for _, t := range tables {
		fmt.Print("\n", t)
	}
	return nil
}
