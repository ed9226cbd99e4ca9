package servers

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/internal/testkit"
)

// The server picks its own port and says which, so no other program can take it in between.
var natsReady = regexp.MustCompile(`(?s)client connections on 127\.0\.0\.1:(\d+).*Server is ready`)

// NATS is one NATS server with JetStream, which asks for a password.
type NATS struct {
	URL string

	daemon
	program, port string
}

// StartNATS takes further lines for the server's configuration file.
func StartNATS(settings ...string) (n *NATS, err error) {
	n = &NATS{port: "-1"}
	if n.program, err = find("nats-server", "nats-server", "/usr/sbin"); err != nil {
		return nil, err
	}
	if n.dir, err = os.MkdirTemp("", "jaunt-nats-"); err != nil {
		return nil, err
	}
	// Each stream reserves its limit, so the room must not depend on the free disk.
	file := fmt.Sprintf("authorization { user: jaunt, password: %q }\njetstream { store_dir: %q, max_file_store: 64GB }\n%s\n",
		password, n.dir, strings.Join(settings, "\n"))
	if err = os.WriteFile(filepath.Join(n.dir, "nats.conf"), []byte(file), 0o600); err == nil {
		err = n.Resume()
	}
	if err != nil {
		n.Stop()
		return nil, fmt.Errorf("start NATS: %w", err)
	}
	n.URL = (&url.URL{Scheme: "nats", User: url.UserPassword("jaunt", password), Host: "127.0.0.1:" + n.port}).String()
	return n, nil
}

// OwnNATS runs a server until the test ends. It skips the test unless a variable asks for NATS, which keeps a plain
// run short.
func OwnNATS(t *testing.T, settings ...string) *NATS {
	t.Helper()
	if os.Getenv("JAUNT_TEST_ALL") != "1" && !slices.Contains(strings.Split(os.Getenv("JAUNT_TEST_ENGINES"), ","), "nats") {
		t.Skip("set JAUNT_TEST_ENGINES=nats or JAUNT_TEST_ALL=1 to test with NATS")
	}
	n, err := StartNATS(settings...)
	if errors.Is(err, ErrMissing) {
		testkit.Missing(t, err.Error())
	} else if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(n.Stop)
	return n
}

// PostgresDatabase is for a test that needs a database for several nodes, whichever engines are asked for.
func PostgresDatabase(t *testing.T) string {
	t.Helper()
	return newDatabase(t, Postgres)
}

// Resume starts the server again after Crash, on the same data and port.
func (n *NATS) Resume() error {
	cmd := tiedCommand(n.program, "--config", filepath.Join(n.dir, "nats.conf"), "--addr", "127.0.0.1", "--port", n.port)
	return n.run(cmd, func(log []byte) bool {
		ready := natsReady.FindSubmatch(log)
		if ready != nil {
			n.port = string(ready[1])
		}
		return ready != nil
	})
}
