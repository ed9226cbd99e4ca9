package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestWebhooksAndAudit(t *testing.T) {
	t.Parallel()
	sh, _ := start(t)
	// It stays paused, so nothing is called.
	sh.run("webhooks", "create", "https://example.com/hooks", "--events", "link.*,click.batch", "--paused").
		want(exitSuccess, `^whsec_\S{44}\n$`, "^Made the webhook 1")
	sh.run("webhooks", "create", "https://example.com/hooks").want(exitUsage, "^$", "needs --events")
	sh.run("webhooks", "show", "whsec_a").want(exitUsage, "^$", "takes IDs")
	sh.run("webhooks", "edit", "1", "--events", "domain.*").want(exitSuccess, `Events +domain\.\*\nStatus +paused`, "^$")
	sh.run("webhooks", "test", "1").want(exitSuccess, "^$", "^Queued the delivery 1")
	sh.run("webhooks", "replay", "1", "1", "--json").want(exitSuccess, `^\{"id":2,.*"payload":\{"type":"webhook.test"`, "^$")
	sh.run("webhooks", "deliveries", "1", "--status", "pending").want(exitSuccess, `\n2 .* webhook.test +pending +0.*\n1 `, "^$")
	sh.run("webhooks").want(exitSuccess, `\n1 +1 \(@?main\) +paused +2 +domain\.\* +https://example.com/hooks\n$`, "^$")
	sh.run("webhooks", "rotate", "1").want(exitSuccess, `^whsec_\S{44}\n$`, "signs too until")
	sh.run("webhooks", "show", "1").want(exitSuccess, "Old secret until", "^$")
	sh.run("webhooks", "rotate", "1", "--grace", "0").want(exitSuccess, "^whsec_", "no longer signs")
	sh.run("webhooks", "delete", "1").want(exitSuccess, "^$", "^Deleted")
	sh.run("webhooks", "pause", "1").want(exitFailure, "^$", "no webhook 1")

	sh.run("audit", "--kind", "webhook.*", "--actor", "10000").
		want(exitSuccess, `^TIME .*\n.* webhook.deleted .*\n(.* webhook.edited .* secret\n){2}.* webhook.edited +1 .* events\n.* webhook.created .*\n$`, "^$")
	sh.run("audit", "--kind", "webhook.*", "--actor", "0").want(exitSuccess, "^$", "^No entries")
	sh.run("audit", "export", "--kind", "webhook.edited").want(exitSuccess, "^id,at,.*\n(.*,secret\n)*.*,webhook.edited,1,,1,,events\n(.*,secret\n)*$", "^$")
	path := filepath.Join(t.TempDir(), "audit.jsonl")
	sh.run("audit", "export", "--output", path).want(exitSuccess, "^$", "^Wrote ")
	if file, err := os.ReadFile(path); !strings.HasPrefix(string(file), `{"id":`) {
		t.Errorf("the file is %.20q, with %v", file, err)
	}
}
