package config

import (
	"regexp"
	"strings"
	"testing"
	"time"
)

const (
	onDatabase  = " --database postgres://jaunt:hunter2@db/jaunt "
	onWarehouse = " --warehouse clickhouse://jaunt:hunter2@clicks/jaunt "
	inCluster   = onDatabase + onWarehouse + "--base-url https://go.example.com "
)

func TestClusterSettings(t *testing.T) {
	for flags, want := range map[string]Cluster{
		onDatabase:                                              {Roles: AllRoles},
		onDatabase + "--click-retention 1y":                     {Roles: AllRoles},
		onWarehouse:                                             {Roles: AllRoles},
		onDatabase + onWarehouse:                                {Roles: AllRoles},
		"--role worker,api,redirect":                            {Roles: AllRoles},
		"--role api,all --drain-time 0":                         {Roles: AllRoles},
		inCluster + "--role Redirect --drain-time 1m30s":        {Roles: Roles{Redirect: true}, DrainTime: 90 * time.Second},
		inCluster + "--role api --role worker --rpc-listen :90": {Roles: Roles{API: true, Worker: true}},
		"--max-connections 400 --max-calls 100":                 {Roles: AllRoles, MaxConnections: 400, MaxCalls: 100},
	} {
		if got, err := (given{flags: flags}).load(t); err != nil || got.Cluster != want {
			t.Errorf("%s gave %+v, %v", flags, got.Cluster, err)
		}
	}
}

func TestUnsafeClusterSettingsSayWhy(t *testing.T) {
	for flags, pattern := range map[string]string{
		"--role api":                 `^--role: .* api needs --database.*\n.*needs --warehouse.*\n.*needs --base-url`,
		onDatabase + "--role worker": `^--role: .* worker needs --warehouse, since clicks`,
		"--role dashboard":           `^--role: "dashboard" is not a role`,
		"--role ,":                   `^--role: a node needs a role`,
		"--drain-time 2h":            `^--drain-time: .*limit of 1h`,
		"--drain-time never":         `^--drain-time: "never"`,
		"--max-connections 10":       `^--max-connections: "10" is not a whole number from 64`,
		"--max-calls 0":              `^--max-calls: "0"`,
		"--demo --role api":          `^--role cannot go with --demo`,
		"--demo" + onWarehouse:       `^--warehouse cannot go with --demo`,

		"--max-connections 400 --max-calls 101":        `^--max-calls: 101 is more than a quarter of --max-connections`,
		inCluster + "--role redirect --rpc-listen :90": `^--rpc-listen: .*needs the role api`,
		onWarehouse + "--click-retention 1y":           `^--click-retention cannot go with --warehouse`,
	} {
		_, err := given{flags: flags}.load(t)
		if err == nil || !regexp.MustCompile(pattern).MatchString(err.Error()) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gave %v, want %s", flags, err, pattern)
		}
	}
}
