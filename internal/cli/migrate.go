package cli

import (
	"context"
	"maps"
	"slices"

	"github.com/spf13/cobra"
)

func (p *Program) migrateCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "migrate",
		Short: "Move a data folder's records and clicks to the engines of a cluster",
		Long: `Copy the records to --database and the clicks to --warehouse, read them back, and put the old files aside.
Stop the server first. After an interruption, run the same command again.

The settings are read as serve reads them.`,
		Example: `  jaunt migrate --data /var/lib/jaunt --database postgres://jaunt@db/jaunt --warehouse clickhouse://jaunt@clicks/jaunt
  jaunt migrate --config /etc/jaunt/jaunt.toml`,
		Args: arguments(),
	}
	flags, readSettings := command.Flags(), p.addSettingFlags(command, "database", "warehouse", "memory", "upgrade-copy")
	asJSON := flags.Bool("json", false, "print JSON")
	command.RunE = action(func(ctx context.Context, _ []string) error {
		settings, err := readSettings()
		if err != nil {
			return err
		}
		if settings.Database == "" && settings.Warehouse == "" {
			return usagef("name where to copy to, with --database, --warehouse or both")
		}
		copied, err := p.Migrate(ctx, settings, p.Stderr)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(p.Stdout, struct {
				Rows map[string]int64 `json:"rows"`
			}{copied})
		}
		if len(copied) == 0 {
			p.notef("The folder holds nothing that is still to be copied.")
			return nil
		}
		rows := [][]string{{"TABLE", "ROWS"}}
		for _, table := range slices.Sorted(maps.Keys(copied)) {
			if copied[table] > 0 {
				rows = append(rows, []string{table, decimal(copied[table])})
			}
		}
		return printTable(p.Stdout, rows)
	})
	return command
}
