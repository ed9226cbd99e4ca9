package servers

import (
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/testkit/process"
)

// Redis is one Redis server, which asks for a password. It saves only on the command SAVE.
type Redis struct {
	URL string

	daemon
	port, busPort string
	line          []string
}

// StartRedis takes further arguments for the server.
func StartRedis(args ...string) (r *Redis, err error) {
	program, err := find("redis-server", "redis-server")
	if err != nil {
		return nil, err
	}
	r = &Redis{}
	if r.dir, err = os.MkdirTemp("", "jaunt-redis-"); err != nil {
		return nil, err
	}
	// Another program may take a free port first.
	for range 3 {
		if r.port, err = FreePort(); err == nil {
			r.busPort, err = FreePort()
		}
		if err != nil {
			break
		}
		r.line = append([]string{
			program, "--bind", "127.0.0.1", "--port", r.port, "--cluster-port", r.busPort, "--dir", r.dir, "--save", "", "--requirepass", password,
		}, args...)
		if err = r.Resume(); err == nil {
			r.URL = (&url.URL{Scheme: "redis", User: url.UserPassword("", password), Host: "127.0.0.1:" + r.port}).String()
			return r, nil
		}
		r.Crash()
	}
	r.Stop()
	return nil, fmt.Errorf("start Redis: %w", err)
}

// OwnRedis runs a server until the test ends. A plain run skips the test.
func OwnRedis(t *testing.T, args ...string) *Redis {
	t.Helper()
	skipUnlessAskedFor(t, "redis")
	r, err := StartRedis(args...)
	checkStart(t, err)
	t.Cleanup(r.Stop)
	return r
}

// OwnRedisCluster is like OwnRedis, for three shards without replicas. Any one's URL leads to all.
func OwnRedisCluster(t *testing.T) (shards []*Redis) {
	t.Helper()
	const count, slots = 3, 16384
	for i := range count {
		r := OwnRedis(t, "--cluster-enabled", "yes")
		shards = append(shards, r)
		_, err := r.Do("CLUSTER", "ADDSLOTSRANGE", strconv.Itoa(i*slots/count), strconv.Itoa((i+1)*slots/count-1))
		checkStart(t, err)
		for _, other := range shards[:i] {
			_, err := r.Do("CLUSTER", "MEET", "127.0.0.1", other.port, other.busPort)
			checkStart(t, err)
		}
	}
	for _, r := range shards {
		checkStart(t, process.Poll(t.Context(), 100*time.Millisecond, func() (bool, error) {
			info, err := r.Do("CLUSTER", "INFO")
			return strings.Contains(info, "cluster_state:ok"), err
		}))
	}
	return shards
}

// Do runs a command with redis-cli, and returns what that prints.
func (r *Redis) Do(command ...string) (string, error) {
	cmd := exec.Command("redis-cli", append([]string{"-e", "-h", "127.0.0.1", "-p", r.port}, command...)...)
	cmd.Env = append(os.Environ(), "REDISCLI_AUTH="+password)
	output, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w: %s", command[0], err, output)
	}
	return strings.TrimSpace(string(output)), nil
}

// Resume starts the server again after Crash, on the same port, with what it last saved.
func (r *Redis) Resume() error {
	return r.run(tiedCommand(r.line...), func(log []byte) bool { return strings.Contains(string(log), "Ready to accept connections") })
}
