package packages

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/internal/testkit/servers"
)

const aroundNginx = `daemon off; master_process off; pid nginx.pid;
events {}
http {
  client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;
  access_log off;
  %s
}`

const beforeCaddy = `{
	admin off
	auto_https off
	default_bind 127.0.0.1
}
`

// recipe reads a file, and replaces each of its places, which must be there, with the test's own.
func recipe(t *testing.T, path string, replacements ...string) string {
	t.Helper()
	text := read(t, source(t, path))
	for i := 0; i < len(replacements); i += 2 {
		if !strings.Contains(text, replacements[i]) {
			t.Fatalf("%s no longer has %q", path, replacements[i])
		}
	}
	return strings.NewReplacer(replacements...).Replace(text)
}

func freeAddress(t *testing.T) string {
	t.Helper()
	port, err := servers.FreePort()
	check(t, err)
	return "127.0.0.1:" + port
}

func listens(address string) func() bool {
	return func() bool {
		c, err := net.Dial("tcp", address)
		return err == nil && c.Close() == nil
	}
}

// startNginx returns the URL of the recipe's HTTPS port, which shows the certificate of another server.
func startNginx(t *testing.T, jaunt string, lender *httptest.Server) string {
	t.Helper()
	nginx, folder, address := program(t, "nginx", "Debian's nginx-light"), t.TempDir(), freeAddress(t)
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	check(t, err)
	config := recipe(t, "deploy/proxies/nginx.conf", "127.0.0.1:8080", jaunt, "/etc/ssl/jaunt", folder,
		"listen 80;", "", "listen [::]:80;", "", "listen 443", "listen "+address, "listen [::]:443 ssl;", "")
	if ports := regexp.MustCompile(`(?m)^\s*listen `).FindAllString(config, -1); len(ports) != 1 {
		t.Fatal("the recipe has a port that this test does not replace")
	}
	for name, content := range map[string][]byte{
		"nginx.conf":    fmt.Appendf(nil, aroundNginx, config),
		"fullchain.pem": pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}),
		"key.pem":       pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}),
	} {
		check(t, os.WriteFile(filepath.Join(folder, name), content, 0o600))
	}
	daemon(t, command(nil, nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"), listens(address))
	return "https://" + address
}

func startCaddy(t *testing.T, address, config string) string {
	t.Helper()
	caddy, folder := program(t, "caddy", "Debian's caddy"), t.TempDir()
	file := filepath.Join(folder, "Caddyfile")
	check(t, os.WriteFile(file, []byte(beforeCaddy+config), 0o600))
	variables := []string{"HOME=" + folder, "XDG_CONFIG_HOME=" + folder, "XDG_DATA_HOME=" + folder, "BASE_URL=http://" + address}
	daemon(t, command(variables, caddy, "run", "--config", file), listens(address))
	return "http://" + address
}

func startCaddyRecipe(t *testing.T, jaunt string) string {
	t.Helper()
	address := freeAddress(t)
	_, port, _ := net.SplitHostPort(address)
	return startCaddy(t, address, recipe(t, "deploy/proxies/Caddyfile", "127.0.0.1:8080", jaunt, "go.example.com {", "http://:"+port+" {"))
}

// startComposeBalancer gives the balancer one node that runs, between two that do not.
func startComposeBalancer(t *testing.T, jaunt string) string {
	t.Helper()
	return startCaddy(t, freeAddress(t), recipe(t, "deploy/compose/cluster/Caddyfile",
		"node1:8080", freeAddress(t), "node2:8080", jaunt, "node3:8080", freeAddress(t)))
}
