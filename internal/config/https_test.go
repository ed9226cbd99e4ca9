package config

import (
	"regexp"
	"strings"
	"testing"
)

func TestBadHTTPSSettingsAreNamed(t *testing.T) {
	const listen = "--https-listen :1 "
	for pattern, flags := range map[string]string{
		`^--https-listen: "443" is not a host and port`: "--https-listen 443",
		`https-cert and https-key go together`:          listen + "--https-cert https.go",
		`https-key are set, but https-listen is not`:    "--https-cert https.go --https-key https.go",
		`acme-ca is set, but https-listen is not`:       "--acme-email ops@example.com",
		`only if acme-directory is set`:                 listen + "--https-cert https.go --https-key https.go --acme-email ops@example.com",
		`^https-key: .*absent.pem`:                      listen + "--https-cert https.go --https-key absent.pem",
		`^https-cert and https-key must be .* PEM`:      listen + "--https-cert https.go --https-key https.go",
		`^--acme-directory: .*https://`:                 listen + "--acme-directory http://ca.example/hush",
		`^--acme-email: "ops"`:                          listen + "--acme-email ops",
		`^acme-ca: https.go holds no certificate`:       listen + "--acme-ca https.go",
		`^--dns-resolver: "dns.example:53"`:             "--dns-resolver dns.example:53",
	} {
		if _, err := (given{flags: flags}).load(t); err == nil || !regexp.MustCompile(pattern).MatchString(err.Error()) || strings.Contains(err.Error(), "hush") {
			t.Errorf("%s: got %v, want %s", flags, err, pattern)
		}
	}
}

func TestResolvers(t *testing.T) {
	for written, want := range map[string]string{"none": "", "system": SystemResolver, "::1": "[::1]:53", "192.0.2.1:5353": "192.0.2.1:5353"} {
		if got, err := (given{flags: "--dns-resolver " + written}).load(t); err != nil || got.DNSResolver != want {
			t.Errorf("%s: got %q, %v; want %q", written, got.DNSResolver, err, want)
		}
	}
	if defaults := Defaults(); defaults.UsesACME() {
		t.Errorf("a server would call out although its operator did not ask for that: %+v", defaults.HTTPS)
	}
}
