package packages

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func directive(t *testing.T, unit, name string) string {
	t.Helper()
	line := regexp.MustCompile(`(?m)^` + name + `=(.*)$`).FindStringSubmatch(read(t, unit))
	if line == nil {
		t.Fatalf("%s has no %s", unit, name)
	}
	return line[1]
}

// serviceIn prepares the unit's own ExecStart line, with its paths moved below root, on a free port.
func serviceIn(t *testing.T, root, unit string) (cmd *exec.Cmd, data string) {
	t.Helper()
	line := strings.Fields(directive(t, unit, "ExecStart"))
	for i, word := range line {
		if filepath.IsAbs(word) {
			line[i] = filepath.Join(root, word)
		}
	}
	data = loadSettings(t, line[1:], nil).Data
	if writable := "/var/lib/" + directive(t, unit, "StateDirectory"); data != writable {
		t.Fatalf("the data folder is %s, but the unit can write only to %s", data, writable)
	}
	data = filepath.Join(root, data)
	return command([]string{"JAUNT_DATA=" + data, "JAUNT_LISTEN=127.0.0.1:0"}, line...), data
}

func TestUnitIsValidAndHardened(t *testing.T) {
	t.Parallel()
	analyze := program(t, "systemd-analyze", "Debian's systemd")
	unit := filepath.Join(t.TempDir(), "jaunt.service")
	// Verifying wants the program to be there.
	text := strings.Replace(read(t, source(t, "deploy/systemd/jaunt.service")), "=/usr/bin/jaunt ", "=/bin/true ", 1)
	check(t, os.WriteFile(unit, []byte(text), 0o644))
	// An unknown directive is only a warning.
	if said, err := command(nil, analyze, "verify", "--man=no", unit).CombinedOutput(); err != nil || strings.Contains(string(said), "jaunt.service") {
		t.Errorf("verifying gave %v: %s", err, said)
	}
	output(t, command(nil, analyze, "security", "--offline=true", "--threshold=17", unit))
}

func TestSuggestedSettingsAreValid(t *testing.T) {
	t.Parallel()
	for paragraph := range strings.SplitSeq(read(t, source(t, "deploy/systemd/jaunt.toml")), "\n\n") {
		file := filepath.Join(t.TempDir(), "jaunt.toml")
		check(t, os.WriteFile(file, regexp.MustCompile(`(?m)^#(\w)`).ReplaceAll([]byte(paragraph), []byte("$1")), 0o600))
		loadSettings(t, []string{"serve", "--config", file}, nil)
	}
}
