package warehouse

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/uuid"

	"github.com/jaunt/jaunt/internal/click"
)

const clicksOfManyGroups = 400_010

// withManyRowGroups makes a file with as much metadata as that of 25 million clicks, most of which opening does not read.
func withManyRowGroups(t *testing.T) (path string) {
	t.Helper()
	d := openIn(t, t.TempDir())
	must(t, d.Append(t.Context(), batchOf(uuid.NewString(), 0, 10)))
	d.mustRun(t, "DETACH warehouse; ATTACH "+quoted(d.options.Path)+" AS warehouse (ROW_GROUP_SIZE 2048)")
	d.mustRun(t, "INSERT INTO warehouse.clicks SELECT c.* REPLACE (hash(n) AS visitor_hash) FROM range(40000) r(n), warehouse.clicks c")
	must(t, d.Close())
	return d.options.Path
}

func interruptCheckpoint(t *testing.T, path string) {
	t.Helper()
	d := openIn(t, filepath.Dir(path))
	d.mustRun(t, "SET debug_checkpoint_abort = 'after_free_list_write'; SET checkpoint_threshold = '1B'")
	if d.Append(t.Context(), batchOf(uuid.NewString(), 0, 10)) == nil || !wasInCheckpoint(path) {
		t.Fatal("no checkpoint was interrupted")
	}
	must(t, d.Close())
}

func metadataOf(t *testing.T, path string) (offsets []int64) {
	t.Helper()
	must(t, look(t.Context(), path, func(tx transaction) (err error) {
		offsets, err = tx.metadataBlocks()
		return err
	}))
	if len(offsets) < 3 {
		t.Fatalf("the file has only %d blocks of metadata", len(offsets))
	}
	return offsets
}

// spoil changes the last byte of each block, which no slot of metadata uses, and returns the whole file.
func spoil(t *testing.T, path string, offsets ...int64) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	for _, offset := range offsets {
		content[offset+blockBytes-1]++
	}
	must(t, os.WriteFile(path, content, 0o600))
	return content
}

func TestEveryBlockThatACheckpointToreIsMended(t *testing.T) {
	path := withManyRowGroups(t)
	interruptCheckpoint(t, path)
	spoil(t, path, metadataOf(t, path)...)
	d := openIn(t, filepath.Dir(path))
	expectClicks(t, d, click.Country, clicksOfManyGroups+10)
	must(t, d.Append(t.Context(), batchOf(uuid.NewString(), 0, 10)))
	d.mustRun(t, "CHECKPOINT warehouse")
}

func TestOtherDamageKeepsItsChecksum(t *testing.T) {
	expectUnmended := func(path string, offsets ...int64) {
		t.Helper()
		spoiled := spoil(t, path, offsets...)
		must(t, Mend(t.Context(), path, nil))
		if now, err := os.ReadFile(path); err != nil || !bytes.Equal(now, spoiled) {
			t.Errorf("the file changed, or %v", err)
		}
	}
	path := withManyRowGroups(t)
	expectUnmended(path, metadataOf(t, path)...)

	path = withManyRowGroups(t)
	interruptCheckpoint(t, path)
	ofClicks, metadata := int64(headerBytes+3*blockBytes), metadataOf(t, path)
	for slices.Contains(metadata, ofClicks) {
		ofClicks += blockBytes
	}
	expectUnmended(path, ofClicks)
}
