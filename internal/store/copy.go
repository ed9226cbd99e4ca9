package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
)

// While a setting's name starts with this, the database is a copy that no server may use. The rest of the name is the
// copy's token, and the value has the secrets of its source.
const copyMark = "unfinished copy "

var (
	errUnfinishedCopy = errors.New("the database is an unfinished copy; run jaunt migrate again to finish it")
	// ErrNoInstallation says that there is nothing to copy.
	ErrNoInstallation = errors.New("the database holds no installation")
)

// Copied is a copy that has been read back. Its token tells it from all others.
type Copied struct {
	Token string
	Rows  map[string]int64
}

// Copy brings every record of an SQLite file to a database server, and goes on where an earlier call stopped. No server
// starts on the copy until FinishCopy.
func Copy(ctx context.Context, from, to Options, progress func(table string, rows int64)) (copied Copied, err error) {
	err = withEngine(ctx, from, func(source *engine) error {
		ours, found, err := readRow(ctx, source, settingRows, key1(secretsSetting))
		if err != nil || !found {
			return cmp.Or(err, ErrNoInstallation)
		}
		return withEngine(ctx, to, func(target *engine) (err error) {
			if copied.Token, err = beginCopy(ctx, target, ours); err != nil {
				return err
			}
			tables, err := describeTables(ctx, source)
			copied.Rows = map[string]int64{}
			for i := 0; i < len(tables) && err == nil; i++ {
				t := &tables[i]
				if copied.Rows[t.name], err = t.copy(ctx, source, target, func(rows int64) { progress(t.name, rows) }); err != nil {
					return fmt.Errorf("copy the table %s: %w", t.name, err)
				}
			}
			return err
		})
	})
	return copied, err
}

// FinishCopy lets servers start on the copy that has the token. Its source must be out of use for good by then.
func FinishCopy(ctx context.Context, to Options, installation, token string) error {
	return withEngine(ctx, to, func(target *engine) error {
		settings, err := selectRows(ctx, target, settingRows, "")
		if err != nil {
			return err
		}
		if len(settings) == 0 || settings[0].secrets.Installation() != installation {
			return errors.New("the database is not the one that this data folder was used with")
		}
		if held, unfinished := copyToken(settings); unfinished && held != token {
			return errors.New("the database is a copy that was given up, and the records have moved to another since; never serve it")
		}
		_, err = target.writes.ExecContext(ctx, target.bind("DELETE FROM settings WHERE name = ?"), copyMark+token)
		return err
	})
}

func copyToken(settings []secretsRow) (token string, unfinished bool) {
	for _, row := range settings {
		if token, unfinished = strings.CutPrefix(row.name, copyMark); unfinished {
			return token, true
		}
	}
	return "", false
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

func beginCopy(ctx context.Context, target *engine, ours secretsRow) (token string, err error) {
	theirs, err := selectRows(ctx, target, settingRows, "")
	if err != nil {
		return "", err
	}
	if token, unfinished := copyToken(theirs); unfinished && theirs[0].secrets.Installation() == ours.secrets.Installation() {
		return token, nil
	}
	if len(theirs) > 0 {
		return "", errors.New("the database holds an installation already, and is left unchanged; name an empty one")
	}
	token = rand.Text()
	secrets, err := asJSON(&ours.secrets).Value()
	if err == nil {
		_, err = target.writes.ExecContext(ctx, target.bind("INSERT INTO settings (name, value) VALUES (?, ?)"), copyMark+token, secrets)
	}
	return token, err
}
