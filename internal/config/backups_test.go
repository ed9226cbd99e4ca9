package config

import (
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

func TestBackupSettingsThatCannotWorkAreRefused(t *testing.T) {
	for line, want := range map[string]string{
		"--backup-every 1d":                                    "without backup-to",
		"--backup-to /b --backup-every never":                  "--backup-every",
		"--backup-to /b --backup-keep 6m":                      "minimum of 1d",
		"--backup-to /data/b --data /data":                     "outside the data folder",
		"--backup-to s3://key:hidden@bucket?endpoint=host:900": "http or https",
		"--backup-to /b --database postgres://db/jaunt --warehouse clickhouse://clicks/jaunt": "own tools",
	} {
		flags := pflag.NewFlagSet("", pflag.ContinueOnError)
		AddFlags(flags)
		if err := flags.Parse(strings.Fields(line)); err != nil {
			t.Fatal(err)
		}
		if _, err := Load(flags, nil); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hidden") {
			t.Errorf("%s gives %v, want %q", line, err, want)
		}
	}
}
