package cli

import (
	"fmt"
	"io"
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/jaunt/jaunt/internal/testkit"
)

func openTerminal(t *testing.T) (keyboard, terminal *os.File) {
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		testkit.Missing(t, "there are no pseudo-terminals: "+err.Error())
	}
	t.Cleanup(func() { keyboard.Close() })
	number, err := unix.IoctlGetInt(int(keyboard.Fd()), unix.TIOCGPTN)
	if err == nil {
		err = unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0)
	}
	if err == nil {
		terminal, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { terminal.Close() })
	return keyboard, terminal
}

func TestQRAsksOnATerminal(t *testing.T) {
	sh, _ := start(t)
	sh.run("shorten", "example.com", "--code", "spring").succeeds()
	keyboard, terminal := openTerminal(t)
	for _, turn := range []struct{ typed, expiry string }{{"", "2"}, {"Y", "never"}} {
		fmt.Fprintln(keyboard, turn.typed)
		program := Program{Environ: sh.environ, Stdin: terminal, Stdout: io.Discard, Stderr: terminal}
		if status := program.Run(t.Context(), []string{"qr", "spring"}); status != exitSuccess {
			t.Errorf("answering %q gives status %d", turn.typed, status)
		}
		sh.run("links", "show", "spring").want(exitSuccess, "Expires +"+turn.expiry, "")
	}
}
