package test

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/internal/testkit"
	"github.com/jaunt/jaunt/internal/testkit/process"
)

func TestTheScriptRunsALocalCluster(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	dependOnSource(t)
	binary, err := process.Build()
	check(t, err)
	// PostgreSQL's own user must be able to reach it.
	folder, err := os.MkdirTemp("", "jaunt it's-")
	check(t, err)
	t.Cleanup(func() { os.RemoveAll(folder) })
	check(t, os.Chmod(folder, 0o755))
	check(t, os.Symlink(binary, filepath.Join(folder, "jaunt")))

	// No other test takes a port in this range.
	port := 15_000 + 8*rand.IntN(500)
	script := exec.Command(filepath.Join(testkit.Root(t), "deploy", "local-cluster"), filepath.Join(folder, "data"), fmt.Sprint(port))
	script.Env = append(os.Environ(), "PATH="+folder+":"+os.Getenv("PATH"))
	script.Stderr = t.Output()
	process.EndWithParent(script)
	output, err := script.StdoutPipe()
	check(t, err)
	check(t, script.Start())
	t.Cleanup(func() { _ = script.Process.Kill() })
	if line, err := bufio.NewReader(output).ReadString('\n'); !strings.Contains(line, "is ready") {
		t.Fatalf("it said %q, %v", line, err)
	}

	key, err := os.ReadFile(filepath.Join(folder, "data", "secret"))
	check(t, err)
	front := process.NewClient(fmt.Sprint("http://127.0.0.1:", port), string(key))
	link, err := front.Create("", process.Draft{URL: "https://example.com/"})
	check(t, err)
	for visitor := range int64(6) {
		check(t, click(front, link, visitor))
	}
	eventually(t, "the clicks of all nodes", func() (bool, error) {
		stats, err := front.Stats(link.Code)
		return stats.Visitors == 6, err
	})

	check(t, script.Process.Signal(os.Interrupt))
	check(t, script.Wait())
	for i := range 8 {
		if conn, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", port+i)); err == nil {
			conn.Close()
			t.Errorf("port %d is still served", port+i)
		}
	}
}
