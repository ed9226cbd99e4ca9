// Jaunt is a self-hosted link platform. Run "jaunt help" for its commands.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/jaunt/jaunt/internal/cli"
	"github.com/jaunt/jaunt/internal/migrate"
	"github.com/jaunt/jaunt/internal/recovery"
	"github.com/jaunt/jaunt/internal/server"
	"github.com/jaunt/jaunt/internal/store"
	"github.com/jaunt/jaunt/internal/upgrade"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// Once the first signal has begun a clean stop, a second one has its default effect and kills.
	context.AfterFunc(ctx, stop)
	program := cli.Program{
		Environ: os.Environ(), Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
		Serve: server.Run, Migrate: migrate.Run, Rollback: upgrade.RollBack, Check: server.Check,
		ShardScripts: store.ShardScripts, Recovery: recovery.Tools{},
	}
	os.Exit(program.Run(ctx, os.Args[1:]))
}
