package cli

import (
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/jaunt/jaunt/internal/config"
)

// addSettingFlags lets a command take all of serve's settings. Its help shows --config, --data and those named.
func (p *Program) addSettingFlags(command *cobra.Command, shown ...string) (read func() (config.Settings, error)) {
	flags, shown := command.Flags(), append(shown, "config", "data")
	config.AddFlags(flags)
	flags.VisitAll(func(flag *pflag.Flag) { flag.Hidden = !slices.Contains(shown, flag.Name) })
	completeFlag(command, "data", completeFolders)
	completeFlag(command, "config", completeFiles)
	return func() (config.Settings, error) {
		settings, err := config.Load(flags, p.Environ)
		if err != nil {
			return settings, usageError{err}
		}
		return settings, nil
	}
}
