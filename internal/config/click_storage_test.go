package config

import (
	"strings"
	"testing"
)

func TestClickStorageRefusalsHideTheSecret(t *testing.T) {
	const place = "s3://key:hunter2@clicks/old?endpoint=http://127.0.0.1"
	for flags, want := range map[string]string{
		"https://key:hunter2@clicks":                     "not a bucket's URL",
		place + "&colour=red":                            `"colour" is unknown`,
		place + " --demo":                                "cannot go with --demo",
		place + " --warehouse clickhouse://localhost/db": "cannot go with --warehouse",
	} {
		_, err := given{flags: "--click-storage " + flags}.load(t)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gave %v, want %s", flags, err, want)
		}
	}
}
