// Package cli is the jaunt command: serve, and the commands that call a server through the public client.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/integrity"
	"github.com/jaunt/jaunt/internal/upgrade/rollback"
	"github.com/jaunt/jaunt/internal/version"
)

const (
	exitSuccess = 0
	exitFailure = 1
	exitUsage   = 2
)

// Program is everything that the commands take from their process.
type Program struct {
	// Environ is in the form of os.Environ.
	Environ        []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Serve runs the server until the context ends.
	Serve func(context.Context, config.Settings, io.Writer) error
	// Migrate returns how many rows it has copied to each table.
	Migrate func(context.Context, config.Settings, io.Writer) (map[string]int64, error)
	// Rollback puts back the copy that an upgrade kept in a data folder.
	Rollback func(ctx context.Context, data string, dryRun bool) (rollback.Report, error)
	// Check checks the data folder of a stopped server.
	Check func(context.Context, config.Settings, integrity.Options, io.Writer) (*integrity.Report, error)
	// ShardScripts returns the SQL for a Spider node and for each shard.
	ShardScripts func(nodeURL string, shardURLs []string) (string, []string, error)
	Recovery     Recovery
}

// Commands returns the root of a new tree of commands.
func (p *Program) Commands() *cobra.Command {
	root := &cobra.Command{
		Use:   "jaunt",
		Short: "Jaunt makes short links and counts their clicks",
		Example: `  jaunt serve
  jaunt shorten https://example.com/spring-sale --code spring
  jaunt stats spring
  jaunt spaces create acme
  jaunt keys create --name newsletter --space acme --role editor`,
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(explainFlagError)
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	root.AddCommand(p.serveCommand(), p.migrateCommand(), p.rollbackCommand(), p.shardsCommand(), p.shortenCommand(), p.linksCommand(), p.importCommand(), p.exportCommand(),
		p.statsCommand(), p.clicksCommand(), p.qrCommand(), p.domainsCommand(),
		p.spacesCommand(), p.pageCommand(), p.membersCommand(), p.keysCommand(), p.accountsCommand(), p.identitiesCommand(), p.invitationsCommand(), p.recoverCommand(),
		p.sequencesCommand(), p.namespacesCommand(), p.namesCommand(), p.recordsCommand(),
		p.bulkCommand(), p.missesCommand(), p.sharesCommand(), p.yourlsTokensCommand(),
		p.blocklistCommand(), p.reviewCommand(), p.quotasCommand(), p.auditCommand(), p.webhooksCommand(), p.regionsCommand(), p.checkCommand(),
		p.backupCommand(), p.restoreBackupCommand(), p.skipIDsCommand())
	return root
}

// Run runs the command that args name, without the program's own name, and returns the exit status.
func (p *Program) Run(ctx context.Context, args []string) int {
	root := p.Commands()
	// Cobra takes nil for os.Args.
	root.SetArgs(append([]string{}, args...))
	root.SetOut(p.Stdout)
	root.SetErr(p.Stderr)
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return exitSuccess
	}
	p.report(command, err)
	if _, failed := errors.AsType[failure](err); failed {
		return exitFailure
	}
	p.notef("Run '%s --help' for usage.", command.CommandPath())
	return exitUsage
}

func (p *Program) report(command *cobra.Command, err error) {
	if problem, refused := errors.AsType[*client.Problem](err); refused {
		// The server's text may quote a user's, so even its line breaks are escaped.
		p.notef("jaunt: %s%s", err, hint(command, problem))
		return
	}
	for line := range strings.Lines("jaunt: " + strings.TrimSpace(err.Error())) {
		p.notef("%s", strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "  "))
	}
}

// failure marks an error from a command that was used correctly. Cobra's own errors are all about usage.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// action adapts a command's work to cobra. Its errors are failures unless they come from usagef.
func action(work func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		err := work(command.Context(), args)
		if _, misused := errors.AsType[usageError](err); err == nil || misused {
			return err
		}
		return failure{err}
	}
}

func (p *Program) variable(name string) string {
	for _, entry := range p.Environ {
		if value, found := strings.CutPrefix(entry, name+"="); found {
			return strings.TrimSpace(value)
		}
	}
	return ""
}
