package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/jaunt/jaunt/internal/testkit/process"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

// nginxConfig takes the map's entries and the address. The log holds the facts of a click.
const nginxConfig = `
daemon off;
master_process off;
pid nginx.pid;
events { worker_connections 4096; }
http {
  client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;
  map_hash_max_size 4194304;
  map_hash_bucket_size 256;
  map $uri $destination {
%s  }
  log_format click '$msec $host $request_uri $http_x_forwarded_for "$http_user_agent" "$http_referer" "$http_accept_language"';
  access_log access.log click buffer=256k flush=100ms;
  keepalive_requests 1000000000;
  server {
    listen %s backlog=4096;
    if ($destination = "") { return 404; }
    add_header Cache-Control no-store;
    return 302 $destination;
  }
}
`

// nginx is the baseline: one worker with the links in a static map.
type nginx struct {
	*process.Client
	cmd *exec.Cmd
	log string
}

func findNginx() (string, error) {
	for _, name := range []string{"nginx", "/usr/sbin/nginx"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("install nginx first")
}

func startNginx(ctx context.Context, program string, pin, codes []string) (*nginx, error) {
	dir, err := process.TempDir()
	if err != nil {
		return nil, err
	}
	address, err := servers.FreeAddress()
	if err != nil {
		return nil, err
	}
	config := filepath.Join(dir, "nginx.conf")
	if err := os.WriteFile(config, fmt.Appendf(nil, nginxConfig, mapEntries(codes), address), 0o600); err != nil {
		return nil, err
	}
	line := slices.Concat(pin, []string{program, "-p", dir, "-c", config, "-e", "stderr"})
	n := &nginx{Client: process.NewClient("http://"+address, ""), cmd: exec.Command(line[0], line[1:]...), log: filepath.Join(dir, "access.log")}
	n.cmd.Stderr = os.Stderr
	process.EndWithParent(n.cmd)
	if err := n.cmd.Start(); err != nil {
		return nil, err
	}
	// nginx writes this file once the port is its own.
	err = process.Poll(ctx, 20*time.Millisecond, func() (bool, error) {
		_, err := os.Stat(filepath.Join(dir, "nginx.pid"))
		return err == nil, nil
	})
	if err == nil {
		err = checkSample(n.Client, codes[:min(len(codes), 100)]) // too few to hold twins; see mapEntries
	}
	if err != nil {
		n.stop()
		return nil, fmt.Errorf("start nginx: %w", err)
	}
	return n, nil
}

// mapEntries leaves out a code that differs from an earlier one only in case, because nginx's map ignores case and
// refuses the pair. That code then leads to its twin's destination, at the same cost.
func mapEntries(codes []string) string {
	var entries strings.Builder
	seen := make(map[string]bool, len(codes))
	for number, code := range codes {
		if folded := strings.ToLower(code); !seen[folded] {
			seen[folded] = true
			fmt.Fprintf(&entries, "    /%s %q;\n", code, destination(number))
		}
	}
	return entries.String()
}

func (n *nginx) stop() {
	_ = n.cmd.Process.Signal(syscall.SIGTERM)
	_ = n.cmd.Wait()
}

func (n *nginx) round(ctx context.Context, load *wrk, m mix, codes []string) (r redirectRound, err error) {
	if err := load.warm(ctx, n.URL, http.MethodGet, m, codes); err != nil {
		return r, err
	}
	before, err := cpuWhenIdle(ctx, n.cmd.Process.Pid)
	if err != nil {
		return r, err
	}
	if err := os.Truncate(n.log, 0); err != nil {
		return r, err
	}
	if r.wrkResult, err = load.measure(ctx, n.URL, m, codes); err != nil {
		return r, err
	}
	after, err := cpuWhenIdle(ctx, n.cmd.Process.Pid)
	if err != nil {
		return r, err
	}
	r.cpu = after - before
	logged, err := countLines(n.log)
	if err != nil {
		return r, err
	}
	// Emptying the log spares the next round the kernel's writing it out.
	return r, errors.Join(checkRecorded("log lines", logged, r.answers), os.Truncate(n.log, 0))
}

type lineCounter int64

func (c *lineCounter) Write(p []byte) (int, error) {
	*c += lineCounter(bytes.Count(p, []byte{'\n'}))
	return len(p), nil
}

func countLines(path string) (int64, error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	var lines lineCounter
	_, err = io.Copy(&lines, file)
	return int64(lines), err
}
