package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"
)

func (p *Program) recordsCommand() *cobra.Command {
	return group(&cobra.Command{
		Use:   "records",
		Short: "Export or import accounts, identities, names, spaces and sequences",
		Long:  "Records travel as JSON Lines, with their IDs. Only an administrator may move them.",
		Example: `  jaunt records export > records.jsonl
  jaunt records import records.jsonl --dry-run`,
	}, p.exportRecordsCommand(), p.importRecordsCommand())
}

func (p *Program) exportRecordsCommand() *cobra.Command {
	return p.calling(&cobra.Command{
		Use:     "export",
		Short:   "Print every record on a line, without passwords or keys",
		Example: "  jaunt records export > records.jsonl",
	}, func(c *call) error {
		lines, err := c.api.ExportRecords(c)
		if err != nil {
			return err
		}
		defer lines.Close()
		if _, err = io.Copy(c.Stdout, lines); err != nil {
			return fmt.Errorf("the export is not whole: %w", err)
		}
		return nil
	})
}

func (p *Program) importRecordsCommand() *cobra.Command {
	var dryRun bool
	command := p.calling(&cobra.Command{
		Use:   "import FILE",
		Short: "Add the records that are missing, and move sequences past their IDs",
		Long: `Add the records of FILE that are missing, and move sequences past their IDs. With - for FILE, read standard input.

Nothing is overwritten. A refused line is named with its cause, the others go on, and the exit status is 1.
The least that a line needs:

  {"kind": "account", "id": 42}
  {"kind": "identity", "account": 42, "provider": "github", "subject": "583231"}
  {"kind": "space", "id": 7, "handle": "acme", "owner": 42}
  {"kind": "member", "space": 7, "account": 43, "role": "editor"}
  {"kind": "name", "namespace": "nicks", "id": 9, "name": "ada"}
  {"kind": "sequence", "name": "orders", "next": 5000}`,
		Example: `  jaunt records import records.jsonl --dry-run
  jaunt records import records.jsonl`,
	}, func(c *call) error {
		file, err := c.openInput(c.args[0])
		if err != nil {
			return err
		}
		defer file.Close()
		bar := c.progressBar()
		summary, err := c.api.ImportRecords(c, file, dryRun, c.watcher(bar))
		if bar.clear(); err != nil {
			return err
		}
		verb := "Added"
		if dryRun {
			verb = "Dry run, so nothing is stored. Would add"
		}
		err = done(c, summary, "%s %d; %d already there, %d there but different, %d refused.",
			verb, summary.Added, summary.Present, summary.Changed, summary.Refused)
		if err == nil && summary.Refused > 0 {
			err = fmt.Errorf("%d of %d lines refused", summary.Refused, summary.Added+summary.Present+summary.Changed+summary.Refused)
		}
		return err
	})
	command.Flags().BoolVar(&dryRun, "dry-run", false, "report what would happen, and store nothing")
	command.ValidArgsFunction = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	return command
}
