package main

import (
	"fmt"
	"slices"
	"strings"
)

// topics has the commands and settings that each page explains. A setting's name may be cut short after a hyphen.
var topics = map[string]string{
	"analytics":    "stats clicks shares --click-retention --click-storage --query-timeout",
	"anonymous":    "--anonymous",
	"audit":        "audit --audit",
	"backups":      "backup restore skip-ids --backup",
	"check":        "check",
	"housekeeping": "--archive",
	"proxies":      "--trusted-proxies",
	"upgrades":     "rollback --upgrade-copy",
	"blocklists":   "blocklist --allow-only --blocklist --reserved-words --offensive-words",
	"checkups":     "misses --fetch-titles --check-links --outbound-allow",
	"clickhouse":   "--warehouse",
	"cluster":      "--role --drain-time --max-connections --max-calls",
	"dashboard":    "--demo",
	"databases":    "--database",
	"deploy":       "serve --admin-key --base-url",
	"domains":      "domains --domains --https --acme --dns-resolver",
	"failover":     "--database-replicas",
	"import":       "import export --import-limit",
	"limits":       "quotas --space-quotas --account-quotas --key-rate --address-rate --wrong-key-rate --miss",
	"links":        "shorten links bulk --default-expiry --max-expiry --schemes",
	"metrics":      "--metrics --pprof-listen --trace --log",
	"migrate":      "migrate",
	"names":        "sequences namespaces names --open-sequences",
	"nats":         "--nats",
	"public-page":  "page",
	"qr":           "qr",
	"records":      "records",
	"redis":        "--redis",
	"regions":      "regions --region",
	"review":       "review --hold --new-account-period --review-url --report-rate",
	"sharding":     "shards",
	"sign-in":      "recover invitations --registration --session-lifetime --wrong-password-rate --sign-up-rate --smtp --mail-from --oidc",
	"spaces":       "spaces members keys accounts identities --space-cache",
	"tcp":          "--rpc",
	"webhooks":     "webhooks",
	"yourls":       "yourls-tokens",

	"region-clicks": "--region-clicks",
}

// about links to the page that explains a command or a setting, if one does.
func about(name string) string {
	for ; strings.Trim(name, "-") != ""; name = name[:max(0, strings.LastIndex(name, "-"))] {
		for page, names := range topics {
			if slices.Contains(strings.Fields(names), name) {
				return fmt.Sprintf("[%s](%[1]s.md)", page)
			}
		}
	}
	return ""
}
