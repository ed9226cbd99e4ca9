package journal

import (
	"os"
	"testing"
)

func TestABookmarkOutlastsARestartUnlessItIsDamaged(t *testing.T) {
	r := newRig(t, 1<<20)
	r.put("first")
	saved := r.End()
	must(t, r.SaveBookmark("reader", saved))
	r.reopen()
	if got := r.Bookmark("reader"); got != saved || r.Bookmark("other") != 0 {
		t.Errorf("the bookmarks are at %d and %d, want %d and 0", got, r.Bookmark("other"), saved)
	}
	for _, line := range []string{"", r.ID(), r.ID() + " 42", "\x00\x00\n", "00000000-0000-0000-0000-000000000000 42\n"} {
		must(t, os.WriteFile(r.bookmarkPath("reader"), []byte(line), 0o600))
		if got := r.Bookmark("reader"); got != 0 {
			t.Errorf("%q is read as %d", line, got)
		}
	}
}

func TestSurplusIsTheOldestWholeSegments(t *testing.T) {
	r := newRig(t, 1<<20)
	var ends []uint64
	for _, record := range numbered(3) {
		r.put(record)
		ends = append(ends, r.End())
		r.reopen()
	}
	each := r.Stats().Bytes / 3
	for _, c := range []struct {
		keepBytes   int64
		until, want uint64
	}{
		{3 * each, ends[2], 0},
		{3*each - 1, ends[2], ends[0]},
		{each, ends[2], ends[1]},
		{0, ends[1] - 1, ends[0]},
		{0, 0, 0},
	} {
		if got := r.Surplus(c.keepBytes, c.until); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}
