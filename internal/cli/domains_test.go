package cli

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/testkit/dnstest"
)

func TestDomainCommands(t *testing.T) {
	dns := dnstest.Start(t)
	sh, _ := start(t, func(s *config.Settings) { s.DNSResolver = dns.UDP })
	sh.run("spaces", "create", "acme").succeeds()
	sh.run("domains", "claim", "go.example", "--space", "acme").
		want(exitSuccess, `TXT name +_jaunt.go.example\nTXT value +jaunt-proof=\w+\n`, "jaunt domains prove go.example --space")
	sh.run("domains", "prove", "go.example").want(exitFailure, "^$", "name that space")
	sh.run("domains", "prove", "go.example", "--space", "acme").want(exitFailure, "^$", "no TXT record")
	claim := decoded[client.Domain](t, sh.run("domains", "show", "go.example", "--space", "acme", "--json").succeeds().stdout)
	dns.Publish(claim.Record.Name, claim.Record.Value)
	sh.run("domains", "prove", "go.example", "--space", "acme").want(exitSuccess, `Status +active\nProof +dns\n`, "^$")
	sh.run("shorten", "example.com", "--code", "a", "--space", "acme", "--domain", "go.example").want(exitSuccess, "^http://go.example/a\n$", "")

	file := filepath.Join(t.TempDir(), "assetlinks.json")
	if err := os.WriteFile(file, []byte("[]\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	sh.run("domains", "edit", "go.example", "--root-url", "example.com", "--expired-title", "Over\u202e", "--expired-text", "Sorry", "--assetlinks", file).
		want(exitSuccess, `Root +https://example.com\nExpired +Over\\u202e: Sorry\nFiles +assetlinks.json\n$`, "^$")
	sh.run("domains", "edit", "go.example", "--root-url", "", "--assetlinks", "").want(exitSuccess, `Proof +dns\nExpired .*\n$`, "^$")
	sh.run("domains", "edit", "go.example").want(exitUsage, "^$", "nothing to change")
	sh.run("domains", "edit", "go.example", "--assetlinks", file+".absent").want(exitUsage, "^$", "--assetlinks.*no such file")

	sh.run("domains", "claim", "main.example").succeeds()
	sh.run("domains", "approve", "main.example").want(exitSuccess, `Proof +approval`, "^$")
	sh.run("domains").want(exitSuccess, `\(default\) +active +-\ngo.example .*acme.* active +-\nmain.example .*main.* active +-\n$`, "^$")
	sh.run("domains", "remove", "go.example").want(exitSuccess, "^$", "go on working")
	sh.run("domains", "--space", "acme").want(exitSuccess, `\(default\) +active +-\n$`, "^$")
}
