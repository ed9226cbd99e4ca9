// Package packages checks what deploy/ and the Dockerfile give to operators.
package packages

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/spf13/pflag"

	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/testkit"
	"github.com/jaunt/jaunt/internal/testkit/process"
)

const destination = "https://example.com/spring-sale?a=1&b=%2F"

func TestMain(m *testing.M) {
	defer process.Cleanup()
	m.Run()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// source returns a path in the checkout. It also lists what is there, which stops `go test` from reusing a cached pass
// after a change to a file that only a child process reads.
func source(t *testing.T, path string) string {
	t.Helper()
	path = filepath.Join(testkit.Root(t), path)
	check(t, filepath.Walk(path, func(_ string, _ os.FileInfo, err error) error { return err }))
	return path
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	check(t, err)
	return string(content)
}

func builtBinary(t *testing.T) string {
	t.Helper()
	source(t, "internal")
	binary, err := process.Build()
	check(t, err)
	return binary
}

func program(t *testing.T, name, from string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		if path, err = exec.LookPath("/usr/sbin/" + name); err != nil {
			testkit.Missing(t, name+" is not installed; it is in "+from)
		}
	}
	return path
}

// command sees none of the caller's own Jaunt settings.
func command(variables []string, line ...string) *exec.Cmd {
	cmd := exec.Command(line[0], line[1:]...)
	cmd.Dir = "/"
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "JAUNT_") })
	cmd.Env = append(cmd.Env, variables...)
	process.EndWithParent(cmd)
	return cmd
}

// output runs a command that must succeed.
func output(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	var messages bytes.Buffer
	cmd.Stderr = &messages
	result, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, result, &messages)
	}
	return string(result)
}

func wantRefusal(t *testing.T, cmd *exec.Cmd, cause string) {
	t.Helper()
	if said, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(said), cause) {
		t.Errorf("%s gave %v and said %q, want a failure that says %q", cmd, err, said, cause)
	}
}

// daemon runs a command until the test ends, or until stop, which wants it to exit with 0 on SIGTERM.
func daemon(t *testing.T, cmd *exec.Cmd, ready func() bool) (stop func() (log string)) {
	t.Helper()
	var log bytes.Buffer
	cmd.Stdout, cmd.Stderr = &log, &log
	check(t, cmd.Start())
	exited := make(chan struct{})
	var exit error
	go func() {
		exit = cmd.Wait()
		close(exited)
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		<-exited
		if t.Failed() {
			t.Logf("output of %s:\n%.4000s", cmd, &log)
		}
	})
	testkit.Until(t, cmd.Path+" is ready", func() bool {
		select {
		case <-exited:
			t.Fatalf("%s exited: %v", cmd, exit)
		default:
		}
		return ready()
	})
	return func() string {
		t.Helper()
		check(t, cmd.Process.Signal(syscall.SIGTERM))
		<-exited
		check(t, exit)
		return log.String()
	}
}

// serve runs a `jaunt serve` on the data folder.
func serve(t *testing.T, cmd *exec.Cmd, data string) (client *process.Client, stop func() (log string)) {
	t.Helper()
	var url []byte
	stop = daemon(t, cmd, func() bool {
		url, _ = os.ReadFile(filepath.Join(data, "server.url"))
		return len(url) > 0
	})
	return process.NewClient(strings.TrimSpace(string(url)), ""), stop
}

// shortenAndRedirect returns the code of a new link that works.
func shortenAndRedirect(t *testing.T, binary, data string, server *process.Client) string {
	t.Helper()
	short := strings.TrimSpace(output(t, command(nil, binary, "shorten", "--data", data, destination)))
	code, found := strings.CutPrefix(short, server.URL+"/")
	if !found {
		t.Fatalf("shorten printed %q, want a link on %s", short, server.URL)
	}
	check(t, server.CheckRedirect(code, destination))
	return code
}

// loadSettings reads arguments and variables as `jaunt` does.
func loadSettings(t *testing.T, args, variables []string) config.Settings {
	t.Helper()
	flags := pflag.NewFlagSet("jaunt", pflag.ContinueOnError)
	config.AddFlags(flags)
	check(t, flags.Parse(args))
	if !slices.Equal(flags.Args(), []string{"serve"}) {
		t.Fatalf("the arguments %q are not those of serve", args)
	}
	settings, err := config.Load(flags, variables)
	check(t, err)
	return settings
}
