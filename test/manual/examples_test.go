package manual

import (
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/internal/testkit"
	"github.com/jaunt/jaunt/internal/testkit/process"
)

const (
	spring = "jaunt shorten https://example.com/spring --code spring --tag spring --tag print\n"
	acme   = "jaunt spaces create acme\n"
	ada    = "jaunt accounts create ada\n"
)

// given is what each page takes its reader to have already.
var given = map[string]string{
	"docs/analytics.md":   spring,
	"docs/audit.md":       acme + ada,
	"docs/campaigns.md":   `printf 'id,url\n7,https://example.com/7\n' > people.csv`,
	"docs/cli.md":         "echo https://example.com/ > urls.txt",
	"docs/domains.md":     acme + "echo {} > aasa.json; echo [] > assetlinks.json",
	"docs/erasure.md":     acme + ada,
	"docs/import.md":      `printf 'code,url\nsale,https://example.com/\n' > links.csv`,
	"docs/limits.md":      acme,
	"docs/public-page.md": acme + "for code in spring jobs; do jaunt shorten example.com/$code --code $code --space acme; done",
	"docs/qr.md":          spring,
	"docs/sign-in.md":     ada,
	"docs/smart-links.md": "jaunt shorten example.com --code shop",
	"docs/webhooks.md":    acme,
}

// adapted replaces what would ask a person or another host.
func adapted(server, receiver string) *strings.Replacer {
	return strings.NewReplacer(
		"go install ./cmd/jaunt\n", "",
		"https://example.com/hooks", receiver,
		"https://sho.example", server, "https://s.example/rest", server+"/rest", "$KEY", "$JAUNT_KEY",
		"--domain go.example.com", "--domain "+strings.TrimPrefix(server, "http://"),
		"domains prove", "domains approve",
		"spaces delete acme  ", "spaces delete acme --yes ", "accounts delete ada", "accounts delete ada --yes",
		"jaunt clicks follow spring", "timeout --preserve-status --signal INT 1 jaunt clicks follow spring",
		"jaunt links restore spring 3", "jaunt links edit spring --title a; jaunt links edit spring --title b; jaunt links restore spring 2",
	)
}

// elsewhere marks the examples that need what one fresh server lacks. Their subjects have tests of their own.
var elsewhere = []string{
	"jaunt serve", "jaunt migrate", "jaunt shards", "jaunt regions", "--regions", "jaunt restore", "jaunt rollback", "s3://", "--from shlink",
	"--database", "--warehouse", "--server", "JAUNT_URL=",
	"jaunt review show", "jaunt blocklist accept", "/var/", "/etc/", "/mnt/",
}

func runsHere(t *testing.T, block string) bool {
	for _, words := range calls(t, block) {
		local := words[0] != "curl" || slices.ContainsFunc(words, func(word string) bool {
			return strings.HasPrefix(word, "$JAUNT_URL") || strings.HasPrefix(word, "http://127.0.0.1:") && !strings.Contains(word, ":8080")
		})
		if !local || !slices.Contains([]string{"jaunt", "curl", "jq", "base64", "paste", "timeout"}, words[0]) {
			return false
		}
	}
	return !slices.ContainsFunc(elsewhere, func(mark string) bool { return strings.Contains(block, mark) })
}

// Each page's examples run in their order, against a server of its own.
func TestExamplesRun(t *testing.T) {
	testkit.Slow(t)
	binary, err := process.Build()
	check(t, err)
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(receiver.Close)
	for name, page := range pages(t) {
		script := func(server string) (script string) {
			for _, block := range examples(page) {
				if block = adapted(server, receiver.URL).Replace(block); runsHere(t, block) {
					script += block
				}
			}
			return script
		}
		if name == "docs/commands.md" || script("http://127.0.0.1:1") == "" {
			if given[name] != "" || name == "README.md" {
				t.Errorf("none of the examples in %s is run", name)
			}
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server, err := process.Start(t.Context(), process.Options{Args: []string{"--outbound-allow", "loopback", "--dns-resolver", "none", "--memory", "128MiB"}})
			check(t, err)
			defer server.Kill()
			folder := t.TempDir()
			logo, err := os.Create(filepath.Join(folder, "logo.png"))
			check(t, err)
			check(t, png.Encode(logo, image.NewGray(image.Rect(0, 0, 64, 64))))
			check(t, logo.Close())
			check(t, os.Symlink(binary, filepath.Join(folder, "jaunt")))

			const strict = "set -euxo pipefail\ncurl() { command curl --silent --show-error --fail-with-body \"$@\"; }\n"
			shell := exec.CommandContext(t.Context(), "bash", "-c", strict+given[name]+"\n"+script(server.URL))
			shell.Dir, shell.Env = folder, []string{"PATH=" + folder + ":" + os.Getenv("PATH"), "JAUNT_URL=" + server.URL, "JAUNT_KEY=" + server.Key}
			if output, err := shell.CombinedOutput(); err != nil {
				t.Errorf("%v, after\n%s", err, output[max(0, len(output)-1000):])
			}
		})
	}
}
