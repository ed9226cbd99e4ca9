package test

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/internal/testkit"
	"github.com/jaunt/jaunt/internal/testkit/process"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

const aroundExample = `daemon off; master_process off; pid nginx.pid;
events {}
http {
  client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;
  access_log off;
  %s
}`

func freeAddress(t *testing.T) string {
	t.Helper()
	port, err := servers.FreePort()
	check(t, err)
	return "127.0.0.1:" + port
}

// startExampleProxy runs nginx with the example in docs/cluster.md, before the nodes of each role. It returns its URL.
func startExampleProxy(t *testing.T, redirect, api []string) string {
	t.Helper()
	program, err := exec.LookPath("nginx")
	if err != nil {
		if program, err = exec.LookPath("/usr/sbin/nginx"); err != nil {
			testkit.Missing(t, "nginx is not installed; on Debian it is in the package nginx-light")
		}
	}
	page, err := os.ReadFile(filepath.Join(testkit.Root(t), "docs", "cluster.md"))
	check(t, err)
	example, address := string(regexp.MustCompile("(?s)```nginx\n(.*?)```").FindSubmatch(page)[1]), freeAddress(t)
	example = strings.Replace(example, "listen 80;", "listen "+address+";", 1)
	for subnet, nodes := range map[string][]string{`10\.0\.0\.1`: redirect, `10\.0\.0\.2`: api} {
		var lines string
		for _, node := range nodes {
			lines += "server " + strings.TrimPrefix(node, "http://") + "$1\n"
		}
		example = regexp.MustCompile(`(?:server `+subnet+`\d:8080(.*)\s*)+`).ReplaceAllString(example, lines)
	}
	for _, place := range regexp.MustCompile(`(?m)^\s*(?:server|listen) ([^{\s]+)`).FindAllStringSubmatch(example, -1) {
		if !strings.HasPrefix(place[1], "127.0.0.1:") {
			t.Fatalf("the example names %s, which this test does not replace", place[1])
		}
	}

	dir := t.TempDir()
	config := filepath.Join(dir, "nginx.conf")
	check(t, os.WriteFile(config, fmt.Appendf(nil, aroundExample, example), 0o600))
	var output bytes.Buffer
	cmd := exec.Command(program, "-p", dir, "-c", config, "-e", "stderr")
	cmd.Stderr = &output
	process.EndWithParent(cmd)
	check(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		if t.Failed() {
			t.Logf("nginx, without its refused connections:\n%.4000s", regexp.MustCompile(`.*Connection refused.*\n`).ReplaceAll(output.Bytes(), nil))
		}
	})
	testkit.Until(t, "nginx listens", func() bool {
		c, err := net.Dial("tcp", address)
		return err == nil && c.Close() == nil
	})
	return "http://" + address
}
