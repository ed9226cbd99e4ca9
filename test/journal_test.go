package test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/internal/testkit"
	"github.com/jaunt/jaunt/internal/testkit/process"
)

func TestTornJournalTailIsDroppedAndLogged(t *testing.T) {
	server := start(t, process.Options{})
	link := create(t, server, "https://example.com/poster")
	clickTimes(t, server, link, 0, 50)
	wantClicks(t, server, link.Code, 50)
	// The counters are saved only now and then, so after a kill the journal must be read again up to the tear.
	server.Kill()

	segments, err := filepath.Glob(filepath.Join(server.Data, "journal", "*.v*"))
	check(t, err)
	if len(segments) == 0 {
		t.Fatal("the journal has no segment to tear")
	}
	last := segments[len(segments)-1]
	content, err := os.ReadFile(last)
	check(t, err)
	// A block's head and the start of its first record are what a power cut leaves of a write.
	const tornBytes = 30
	if len(content) <= tornBytes {
		t.Fatalf("%s holds only %d bytes", last, len(content))
	}
	check(t, os.WriteFile(last, append(content, content[:tornBytes]...), 0o600))

	server = start(t, server.Options)
	wantClicks(t, server, link.Code, 50)
	eventually(t, "the tear to be logged", func() (bool, error) {
		return strings.Contains(server.Output(), "torn") && strings.Contains(server.Output(), filepath.Base(last)), nil
	})
	clickTimes(t, server, link, 50, 10)
	wantClicks(t, server, link.Code, 60)
	wantClicks(t, restart(t, server), link.Code, 60)
}

func TestATornEndOfTheWarehousesLogIsCutOff(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	server := start(t, process.Options{})
	link := create(t, server, "https://example.com/poster")
	clickTimes(t, server, link, 0, 50)
	wantClicks(t, server, link.Code, 50)
	server.Kill()

	// A power cut may keep a file's new size without all of its new bytes.
	log := filepath.Join(server.Data, "clicks.duckdb.wal")
	content, err := os.ReadFile(log)
	check(t, err)
	clear(content[len(content)-512:])
	check(t, os.WriteFile(log, content, 0o600))

	server = start(t, server.Options)
	wantClicks(t, server, link.Code, 50)
	if !strings.Contains(server.Output(), log+".damaged") {
		t.Error("the log does not name the copy")
	}
}
