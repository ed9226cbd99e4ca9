package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/jaunt/jaunt/internal/upgrade/rollback"
)

func (p *Program) rollbackCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "rollback",
		Short: "Put a data folder back as it was before its last upgrade",
		Long: `Put back the copy that the last upgrade kept, so that the release before can serve the folder again.
Stop the server first, and run this with the newer release. After an interruption, run it again.

What was written since the upgrade is lost to the older release. The command says how much, and keeps the newer files
in a folder of their own. No generated code or ID is given out twice, but custom codes and names that were claimed since
are free again. A database server is not rolled back.`,
		Example: `  jaunt rollback --data /var/lib/jaunt --dry-run
  jaunt rollback --data /var/lib/jaunt`,
		Args: arguments(),
	}
	flags, readSettings := command.Flags(), p.addSettingFlags(command)
	dryRun := flags.Bool("dry-run", false, "say what would be lost, and change nothing")
	asJSON := flags.Bool("json", false, "print JSON")
	command.RunE = action(func(ctx context.Context, _ []string) error {
		settings, err := readSettings()
		if err != nil {
			return err
		}
		report, err := p.Rollback(ctx, settings.Data, *dryRun)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(p.Stdout, report)
		}
		return p.printRollback(report, *dryRun)
	})
	return command
}

func (p *Program) printRollback(report rollback.Report, dryRun bool) error {
	p.notef("The copy is from %s, and lacks what was written since:", formatTime(report.CopiedAt))
	rows := [][]string{{"KIND", "ADDED", "CHANGED OR REMOVED"}}
	for _, loss := range report.Records {
		rows = append(rows, []string{loss.Kind, decimal(loss.Added), decimal(loss.Changed)})
	}
	clicks := "not counted"
	if report.Clicks != nil {
		clicks = decimal(*report.Clicks)
	}
	if err := printTable(p.Stdout, append(rows, []string{"clicks", clicks, ""})); err != nil {
		return err
	}
	if len(report.Records) == 0 {
		p.notef("The records are on a database server, which this command leaves as it is.")
	} else {
		p.notef("Generated codes and IDs are not given out again. Custom codes that become free: %d.", report.CustomCodes)
		p.notef("Keys that were revoked since work again, and what was banned or erased since is back.")
	}
	if dryRun {
		p.notef("This was a dry run, so nothing was changed.")
	} else {
		p.notef("Rolled back; start the older release now. The newer files stay in %s until you remove them.", report.Aside)
	}
	return nil
}
