package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/jaunt/jaunt/internal/backup"
	"github.com/jaunt/jaunt/internal/sequence"
)

// Two machines' clocks may differ by this much.
const clockTolerance = time.Hour

type restoring struct {
	*Program
	data, chosen       string
	list, verify, json bool
	skip               func() (sequence.Skip, error)
}

func (p *Program) restoreBackupCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "restore SRC",
		Short: "Verify a backup, and make a new data folder of it",
		Long: `Verify the newest backup in SRC, restore it into an empty folder, and move every sequence ahead, so that no ID or
generated code that was given after the backup is given again.

SRC is the DEST of backup. The restore leaves a note there, so that a later one skips this one's IDs too.`,
		Example: `  jaunt restore /mnt/backups/jaunt --data /var/lib/jaunt
  jaunt restore s3://backups/jaunt --list
  jaunt restore s3://backups/jaunt --verify
  jaunt restore s3://backups/jaunt --backup 41 --data ./restored`,
		Args:              arguments("SRC"),
		ValidArgsFunction: completeFolders,
	}
	r, flags := &restoring{Program: p, skip: addSkipFlag(command)}, command.Flags()
	flags.StringVar(&r.data, "data", "", "`FOLDER` to fill, which must be empty or absent (default JAUNT_DATA, or ./jaunt-data)")
	flags.StringVar(&r.chosen, "backup", "", "`NAME` or number of the backup (default the newest)")
	flags.BoolVar(&r.list, "list", false, "only list the backups")
	flags.BoolVar(&r.verify, "verify", false, "only verify the backup")
	flags.BoolVar(&r.json, "json", false, "print JSON")
	command.MarkFlagsMutuallyExclusive("list", "verify", "skip")
	command.MarkFlagsMutuallyExclusive("list", "backup")
	completeFlag(command, "data", completeFolders)
	command.RunE = action(r.run)
	return command
}

func (r *restoring) run(ctx context.Context, args []string) error {
	skip, err := r.skip()
	if err != nil {
		return err
	}
	place, err := openPlace(args[0])
	if err != nil {
		return err
	} else if r.list {
		return r.listBackups(ctx, place)
	}
	m, err := place.Choose(ctx, r.chosen)
	if err != nil {
		return err
	} else if !r.verify {
		return r.restore(ctx, place, m, skip)
	}
	if err := r.Recovery.Verify(ctx, place, m); err != nil {
		return err
	}
	r.notef("Every file of the backup is sound.")
	return printBackup(r.Stdout, describeBackup(m), r.json)
}

func (r *restoring) restore(ctx context.Context, place backup.Place, m *backup.Manifest, skip sequence.Skip) error {
	folder, err := r.dataFolder(r.data)
	if err != nil {
		return err
	}
	if skip.Age = time.Since(m.TakenAt); skip.Age < -clockTolerance && !skip.By.Given {
		return fmt.Errorf("the backup was taken at %s, which this machine's clock has not reached; correct that, or give --skip", formatTime(m.TakenAt))
	}
	done, err := r.Recovery.Restore(ctx, place, m, folder, skip)
	if err != nil {
		return err
	}
	if r.json {
		err = printJSON(r.Stdout, struct {
			backupReport
			Sequences []sequence.Skipped `json:"sequences"`
		}{describeBackup(m), append([]sequence.Skipped{}, done.Skipped...)})
	} else if m.RecordsFormat != 0 {
		err = printSkipped(r.Stdout, done.Skipped)
	}
	r.notef("Restored the backup %s, taken at %s, to %s.", m.Name, formatTime(m.TakenAt), folder)
	r.notef("This folder's own backups need a new place.")
	if r.noteLacks(m); m.RecordsFormat != 0 {
		r.noteRestored(done)
	}
	return err
}

func (r *restoring) listBackups(ctx context.Context, place backup.Place) error {
	reports, rows := []backupReport{}, [][]string{{"BACKUP", "KIND", "TAKEN", "SIZE", "STORED"}}
	err := place.Each(ctx, func(l backup.Listed) {
		if l.Err != nil {
			r.notef("%s", l.Err)
			reports, rows = append(reports, backupReport{Name: l.Name, Error: l.Err.Error()}), append(rows, []string{l.Name, "unreadable", "", "", ""})
			return
		}
		b := describeBackup(l.Manifest)
		reports, rows = append(reports, b), append(rows, []string{b.Name, b.Kind, formatTime(b.TakenAt), formatBytes(b.Bytes), formatBytes(b.StoredBytes)})
	})
	switch {
	case err != nil:
		return err
	case r.json:
		return printJSON(r.Stdout, struct {
			Items []backupReport `json:"items"`
		}{reports})
	case len(reports) == 0:
		r.notef("There is no backup in %s.", place)
		return nil
	}
	return printTable(r.Stdout, rows)
}
