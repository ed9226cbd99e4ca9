package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/jaunt/jaunt/internal/backup"
	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/sequence"
)

func (p *Program) skipIDsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "skip-ids",
		Short: "Move every sequence ahead, after a database was restored by other means",
		Long: `Take the safety step of restore on a database that another tool has put back, so that no ID or generated code that was
given after its backup is given again. Run it before any node starts. After an interruption, run it again.

The settings are read as serve reads them.`,
		Example: `  jaunt skip-ids --database postgres://jaunt@db/jaunt --age 2d
  jaunt skip-ids --config /etc/jaunt/jaunt.toml --skip 50000000`,
		Args: arguments(),
	}
	flags, readSettings := command.Flags(), p.addSettingFlags(command, "database")
	age := flags.String("age", "", "`PERIOD` since the backup was taken, such as 2d")
	readSkip, asJSON := addSkipFlag(command), flags.Bool("json", false, "print JSON")
	command.RunE = action(func(ctx context.Context, _ []string) error {
		skip, err := readSkip()
		if err != nil {
			return err
		} else if skip.By.Given == (*age != "") {
			return usagef("give either the backup's --age, or how far to --skip")
		}
		if skip.Age, _ = config.ParsePeriod(*age); skip.Age == 0 && !skip.By.Given {
			return usagef("--age: %q is not a period such as 2d", *age)
		}
		settings, err := readSettings()
		if err != nil {
			return err
		}
		done, err := p.Recovery.Skip(ctx, settings.Database, settings.Data, skip)
		if err != nil {
			return err
		}
		defer p.noteRestored(done)
		if *asJSON {
			return printJSON(p.Stdout, struct {
				Sequences []sequence.Skipped `json:"sequences"`
			}{done.Skipped})
		}
		return printSkipped(p.Stdout, done.Skipped)
	})
	return command
}

func addSkipFlag(command *cobra.Command) func() (sequence.Skip, error) {
	by := command.Flags().Int64("skip", 0,
		"`NUMBER` of IDs that each sequence skips (default ten times its peak daily use for each day of the backup's age, at least a million)")
	return func() (sequence.Skip, error) {
		if *by < 0 || *by > sequence.MaxSkip {
			return sequence.Skip{}, usagef("--skip must be from 0 to %d, not %d", int64(sequence.MaxSkip), *by)
		}
		return sequence.Skip{By: optional.Value[int64]{Given: command.Flags().Changed("skip"), Value: *by}}, nil
	}
}

func printSkipped(out io.Writer, all []sequence.Skipped) error {
	rows := [][]string{{"SEQUENCE", "WAS AT", "GOES ON AT"}}
	for _, s := range all {
		rows = append(rows, []string{s.Name, decimal(s.From), decimal(s.To)})
	}
	return printTable(out, rows)
}

func (p *Program) noteRestored(done backup.Restored) {
	p.notef("Custom codes and names that were claimed after the backup are free again.")
	p.notef("The skip covers the time until now. If the old server goes on, run 'jaunt skip-ids' again before this copy starts.")
	p.notef("Sequences that were made since are gone: make each again with a start above the IDs that it gave.")
	p.notef("Revocations, bans, deletions and erasures since then are undone, and so are the clicks spent of a limit.")
	if done.Unmigrated {
		p.notef("In an earlier release's database only the listed sequences move. A namespace, or a kind of record, that was first used after the backup starts its IDs over.")
	}
	for _, s := range done.Skipped {
		if s.To > sequence.MaxID {
			p.notef("The sequence %s has reached the largest ID, and gives no more. If it cannot have come so far, restore again with a smaller --skip.", s.Name)
		}
	}
	if len(done.OtherRegions) > 0 {
		p.notef("The installation has the other regions %v. If one of them lives, do not start this copy: retire its region, and join under a new number.", done.OtherRegions)
		p.notef("If all are lost, start it, and retire each with 'jaunt regions retire'.")
	}
	if done.Unnoted != nil {
		p.notef("No note could be left beside the backup, so another restore of it needs a larger --skip: %s", done.Unnoted)
	}
}
