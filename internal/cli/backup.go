package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/jaunt/jaunt/internal/backup"
	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/datadir"
	"github.com/jaunt/jaunt/internal/sequence"
)

// Recovery works on the data of a server that is stopped.
type Recovery interface {
	Snapshot(ctx context.Context, folder string) (io.ReadCloser, error)
	Verify(context.Context, backup.Place, *backup.Manifest) error
	Restore(ctx context.Context, from backup.Place, m *backup.Manifest, folder string, skip sequence.Skip) (backup.Restored, error)
	Skip(ctx context.Context, database, folder string, skip sequence.Skip) (backup.Restored, error)
}

func (p *Program) backupCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "backup DEST",
		Short: "Copy the records, clicks and secrets to a folder or to S3",
		Long: `Take a consistent copy of a running server, or of a stopped one's data folder. It needs an administrator's key.

DEST is a folder, or s3://BUCKET/FOLDER?endpoint=URL with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY set.
The first backup there is a full one, and later ones hold what has changed. For a schedule, see serve's --backup-to.`,
		Example: `  jaunt backup /mnt/backups/jaunt --data /var/lib/jaunt
  jaunt backup s3://backups/jaunt --keep 30d`,
		Args:              arguments("DEST"),
		ValidArgsFunction: completeFolders,
	}
	r, flags := p.addRemoteFlags(command), command.Flags()
	full := flags.Bool("full", false, "make a full backup")
	fullEveryText := flags.String("full-every", config.DefaultFullBackupEvery, "make a full backup if the last is as old as this `PERIOD`")
	keepText := flags.String("keep", "forever", "afterwards remove the backups that are not needed for this `PERIOD`, of 1d at least")
	command.RunE = action(func(ctx context.Context, args []string) error {
		fullEvery, err := config.ParsePeriod(*fullEveryText)
		if err != nil || fullEvery == 0 {
			return usagef("--full-every: %q is not a period such as 7d", *fullEveryText)
		} else if *full {
			fullEvery = 0
		}
		keep, err := config.ParseRetention(*keepText)
		if err != nil {
			return usagef("--keep: %w", err)
		}
		return r.backUp(ctx, args[0], fullEvery, keep)
	})
	return command
}

func openPlace(text string) (backup.Place, error) {
	text, err := config.ParseBackupPlace(text)
	if err != nil {
		return backup.Place{}, usageError{err}
	}
	return backup.Open(text)
}

func (p *Program) dataFolder(flag string) (string, error) {
	folder, err := config.ParsePath(cmp.Or(flag, p.variable("JAUNT_DATA"), config.DefaultData))
	if err != nil {
		return "", usagef("the data folder: %w", err)
	}
	return folder, nil
}

func (r *remote) backUp(ctx context.Context, destination string, fullEvery, keep time.Duration) error {
	place, err := openPlace(destination)
	if err != nil {
		return err
	}
	folder, err := r.dataFolder(r.data)
	if err != nil {
		return err
	}
	if err := config.CheckBackupApart(place.String(), folder); err != nil {
		return usageError{err}
	}
	m, err := place.Take(ctx, func(ctx context.Context) (io.ReadCloser, error) { return r.snapshot(ctx, folder) }, fullEvery)
	if err != nil {
		return err
	}
	if err := printBackup(r.Stdout, describeBackup(m.Manifest), r.json); err != nil {
		return err
	}
	r.notef("It is in %s.", place)
	if m.Damage != nil {
		r.notef("It is a full one, since earlier backups are damaged or unreadable: %s", m.Damage)
	}
	if r.noteLacks(m.Manifest); keep == 0 {
		return nil
	}
	removed, err := place.Prune(ctx, keep, time.Now())
	if err != nil {
		return fmt.Errorf("the backup is made, but old ones could not be removed: %w", err)
	} else if removed > 0 {
		r.notef("Old backups removed: %d.", removed)
	}
	return nil
}

func (r *remote) snapshot(ctx context.Context, folder string) (io.ReadCloser, error) {
	api, err := r.connect()
	if errors.Is(err, datadir.ErrNotRunning) {
		return r.Recovery.Snapshot(ctx, folder)
	} else if err != nil {
		return nil, err
	}
	return api.Snapshot(ctx)
}

func (p *Program) noteLacks(m *backup.Manifest) {
	if m.RecordsFormat == 0 {
		p.notef("This backup holds no records. They are on a database server, which has its own tools; after restoring that, run 'jaunt skip-ids'.")
	} else if m.ClicksFormat == 0 {
		p.notef("This backup holds no clicks. They are in ClickHouse, which has its own tools.")
	}
}

type backupReport struct {
	Name        string    `json:"name"`
	Kind        string    `json:"kind,omitempty"`
	TakenAt     time.Time `json:"taken_at,omitzero"`
	Release     string    `json:"release,omitempty"`
	Bytes       int64     `json:"bytes"`
	StoredBytes int64     `json:"stored_bytes"`
	Error       string    `json:"error,omitempty"`
}

func describeBackup(m *backup.Manifest) backupReport {
	report := backupReport{Name: m.Name, Kind: "incremental", TakenAt: m.TakenAt, Release: m.Release, Bytes: m.Size(), StoredBytes: m.Stored()}
	if m.Full() {
		report.Kind = "full"
	}
	return report
}

func formatBytes(size int64) string { return humanize.IBytes(uint64(size)) }

func printBackup(out io.Writer, b backupReport, asJSON bool) error {
	if asJSON {
		return printJSON(out, b)
	}
	return printFields(out, [][2]string{
		{"Backup", b.Name}, {"Kind", b.Kind}, {"Taken", formatTime(b.TakenAt)}, {"Size", formatBytes(b.Bytes)}, {"Stored", formatBytes(b.StoredBytes)},
	})
}
