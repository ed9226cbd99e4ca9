// Package process builds the real jaunt binary and runs it as a child process, for end-to-end tests and benchmarks.
package process

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
)

const mainPackage = "github.com/jaunt/jaunt/cmd/jaunt"

// workspace holds the binary and every temporary folder, so that Cleanup has one thing to remove.
var workspace = sync.OnceValues(func() (string, error) { return os.MkdirTemp("", "jaunt-") })

var binary = sync.OnceValues(func() (string, error) {
	if built := os.Getenv("JAUNT_TEST_BINARY"); built != "" {
		return filepath.Abs(built)
	}
	dir, err := workspace()
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "jaunt")
	if output, err := exec.Command("go", "build", "-buildvcs=false", "-o", path, mainPackage).CombinedOutput(); err != nil {
		return "", fmt.Errorf("build jaunt: %w\n%s", err, output)
	}
	return path, nil
})

// Build compiles the binary on its first call, which must come from within the checkout, and returns its path.
// JAUNT_TEST_BINARY names one to use instead.
func Build() (string, error) { return binary() }

// TempDir makes a folder that lasts until Cleanup.
func TempDir() (string, error) {
	dir, err := workspace()
	if err != nil {
		return "", err
	}
	return os.MkdirTemp(dir, "")
}

// Cleanup removes the binary and the temporary folders. Call it last, from main or TestMain.
func Cleanup() {
	if dir, err := workspace(); err == nil {
		_ = os.RemoveAll(dir)
	}
}

// Command prepares a run of the binary that sees none of the caller's own Jaunt settings.
func Command(args ...string) (*exec.Cmd, error) { return wrappedCommand(nil, args) }

func wrappedCommand(wrapper, args []string) (*exec.Cmd, error) {
	path, err := Build()
	if err != nil {
		return nil, err
	}
	dir, err := workspace()
	if err != nil {
		return nil, err
	}
	line := append(append(append([]string{}, wrapper...), path), args...)
	cmd := exec.Command(line[0], line[1:]...)
	cmd.Dir = dir
	for _, variable := range os.Environ() {
		if !strings.HasPrefix(variable, "JAUNT_") {
			cmd.Env = append(cmd.Env, variable)
		}
	}
	EndWithParent(cmd)
	return cmd, nil
}
