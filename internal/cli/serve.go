package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/jaunt/jaunt/internal/config"
)

func (p *Program) serveCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "serve",
		Short: "Run the server",
		Long: `Run the server until SIGINT or SIGTERM. A second signal ends it at once.

Every setting is a flag, a variable (--base-url is JAUNT_BASE_URL) and a key in the TOML file that --config or
JAUNT_CONFIG names, in that order of precedence.`,
		Example: `  jaunt serve
  jaunt serve --demo
  jaunt serve --base-url https://go.example.com --data /var/lib/jaunt --default-expiry never
  jaunt serve --config /etc/jaunt/jaunt.toml`,
		Args: arguments(),
	}
	config.AddFlags(command.Flags())
	completeFlag(command, "data", completeFolders)
	completeFlag(command, "config", completeFiles)
	completeFlag(command, "geoip", completeFiles)
	command.RunE = action(func(ctx context.Context, _ []string) error {
		settings, err := config.Load(command.Flags(), p.Environ)
		if err != nil {
			return usageError{err}
		}
		return p.Serve(ctx, settings, p.Stderr)
	})
	return command
}
