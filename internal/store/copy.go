package store

import (
	"context"
	"errors"
	"fmt"
)

// While this setting is there, the database is a copy that no server may use. It holds the secrets of its source.
const copySetting = "unfinished copy"

var errUnfinishedCopy = errors.New("the database is an unfinished copy; run jaunt migrate again to finish it")

// Copy brings every record of an SQLite file to a database server, reads it back, and returns each table's number of
// rows. It goes on where an earlier call stopped. No server starts on the copy until FinishCopy.
func Copy(ctx context.Context, from, to Options, progress func(table string, rows int64)) (copied map[string]int64, err error) {
	err = withEngine(ctx, from, func(source *engine) error {
		return withEngine(ctx, to, func(target *engine) error {
			if err := beginCopy(ctx, source, target); err != nil {
				return err
			}
			tables, err := describeTables(ctx, source)
			copied = map[string]int64{}
			for i := 0; i < len(tables) && err == nil; i++ {
				t := &tables[i]
				if copied[t.name], err = t.copy(ctx, source, target, func(rows int64) { progress(t.name, rows) }); err != nil {
					return fmt.Errorf("copy the table %s: %w", t.name, err)
				}
			}
			return err
		})
	})
	return copied, err
}

// FinishCopy lets servers start on a copy of the installation. Its source must be out of use for good by then.
func FinishCopy(ctx context.Context, to Options, installation string) error {
	return withEngine(ctx, to, func(target *engine) error {
		secrets, found, err := readRow(ctx, target, settingRows, key1(secretsSetting))
		if err != nil {
			return err
		}
		if !found || secrets.secrets.Installation() != installation {
			return errors.New("the database is not the one that this data folder was used with")
		}
		_, err = target.writes.ExecContext(ctx, target.bind("DELETE FROM settings WHERE name = ?"), copySetting)
		return err
	})
}

func withEngine(ctx context.Context, o Options, work func(*engine) error) error {
	e, name, err := connect(ctx, &o)
	if err != nil {
		return fmt.Errorf("open the database %s: %w", name, err)
	}
	if err = e.migrate(ctx, o.Log); err != nil {
		err = fmt.Errorf("open the database %s: %w", name, err)
	} else {
		err = work(e)
	}
	return errors.Join(err, e.close())
}

func beginCopy(ctx context.Context, source, target *engine) error {
	ours, found, err := readRow(ctx, source, settingRows, key1(secretsSetting))
	if err != nil {
		return err
	} else if !found {
		return errors.New("the data folder holds no installation")
	}
	theirs, err := selectRows(ctx, target, settingRows, "")
	if err != nil {
		return err
	}
	for _, row := range theirs {
		if row.name == copySetting && row.secrets.Installation() == ours.secrets.Installation() {
			return nil
		}
	}
	if len(theirs) > 0 {
		return errors.New("the database holds an installation already, and is left unchanged; name an empty one")
	}
	secrets, err := asJSON(&ours.secrets).Value()
	if err == nil {
		_, err = target.writes.ExecContext(ctx, target.bind("INSERT INTO settings (name, value) VALUES (?, ?)"), copySetting, secrets)
	}
	return err
}
