package store

import (
	"context"

	"github.com/jaunt/jaunt/internal/install"
)

const secretsSetting = "secrets"

type secretsRow struct {
	name    string
	secrets install.Secrets
}

var settingRows = newTable("settings", "name", "value",
	func(r *secretsRow) one[string] { return key1(r.name) },
	func(r *secretsRow, f []any) []any { return append(f, &r.name, asJSON(&r.secrets)) })

func (s *Store) Secrets(ctx context.Context) (install.Secrets, bool, error) {
	settings, err := selectRows(ctx, s.engine, settingRows, "")
	if _, unfinished := copyToken(settings); unfinished {
		return install.Secrets{}, false, errUnfinishedCopy
	}
	for _, row := range settings {
		if row.name == secretsSetting {
			return row.secrets, true, err
		}
	}
	return install.Secrets{}, false, err
}

func (s *Store) WriteInstallation(ctx context.Context, apply func(install.Tx) error) error {
	return s.write(ctx, nil, func(tx *Tx) error { return apply(tx) })
}

func (tx *Tx) Secrets() (install.Secrets, bool) {
	row, found := settingRows.in(tx).get(key1(secretsSetting))
	return row.secrets, found
}

func (tx *Tx) PutSecrets(s install.Secrets) { settingRows.in(tx).put(secretsRow{secretsSetting, s}) }
