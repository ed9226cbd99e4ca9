package backup

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"
)

const week = 7 * 24 * time.Hour

// folder is a data folder in memory, and the place of its backups.
type folder struct {
	*testing.T
	files map[string][]byte
	now   time.Time
	place Place
}

func newFolder(t *testing.T) *folder {
	f := &folder{T: t, files: map[string][]byte{"db": noise(1, 100_000)}, now: time.Now()}
	var err error
	f.place, err = Open(t.TempDir())
	f.check(err)
	return f
}

func noise(seed byte, size int) []byte {
	content := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(content)
	return content
}

func (f *folder) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *folder) snapshot(installation string) *bytes.Buffer {
	c, stream := Contents{Format: format, Installation: installation, TakenAt: f.now}, &bytes.Buffer{}
	for _, name := range slices.Sorted(maps.Keys(f.files)) {
		c.Files = append(c.Files, File{Name: name, Size: int64(len(f.files[name]))})
	}
	f.check(json.NewEncoder(stream).Encode(c))
	for _, file := range c.Files {
		stream.Write(f.files[file.Name])
	}
	return stream
}

func (f *folder) save() *Manifest {
	f.Helper()
	m, err := f.place.save(f.Context(), f.snapshot("ours"), week)
	f.check(err)
	return m
}

func (f *folder) take() Taken {
	f.Helper()
	taken, err := f.place.Take(f.Context(), func(context.Context) (io.ReadCloser, error) { return io.NopCloser(f.snapshot("ours")), nil }, week)
	f.check(err)
	return taken
}

func (f *folder) path(m *Manifest, name string) string {
	return filepath.Join(f.place.String(), m.Name, name)
}

func (f *folder) wantRestored(name string, want map[string][]byte) {
	f.Helper()
	m, err := f.place.Choose(f.Context(), name)
	f.check(err)
	f.check(f.place.Verify(f.Context(), m))
	into := f.TempDir()
	f.check(f.place.Extract(f.Context(), m, into))
	got := map[string][]byte{}
	f.check(filepath.WalkDir(into, func(path string, entry os.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			got[filepath.ToSlash(path[len(into)+1:])], err = os.ReadFile(path)
		}
		return err
	}))
	if !maps.EqualFunc(got, want, bytes.Equal) {
		f.Errorf("the backup %q restores other files than it took", name)
	}
}

func (f *folder) wantKept(want ...int64) {
	f.Helper()
	folders, err := os.ReadDir(f.place.String())
	f.check(err)
	var got []int64
	for _, e := range folders {
		got = append(got, parseName(e.Name()).number)
	}
	if !slices.Equal(got, want) {
		f.Errorf("the place holds the backups %v, want %v", got, want)
	}
}

func TestEachBackupOfAChainRestoresItsOwnMoment(t *testing.T) {
	f, random := newFolder(t), rand.New(rand.NewPCG(1, 2))
	moments := map[string]map[string][]byte{}
	for round := range 25 {
		for range 3 {
			name := []string{"a", "archive/x", "db", "db.wal", "z"}[random.IntN(5)]
			content := slices.Clone(f.files[name])
			switch random.IntN(5) {
			case 0:
				delete(f.files, name)
				continue
			case 1:
				content = content[:random.IntN(len(content)+1)]
			case 2:
				copy(content[len(content)/2:], "changed")
			default:
				content = append(content, noise(byte(round), random.IntN(5*blockBytes))...)
			}
			f.files[name] = content
		}
		m := f.save()
		if moments[m.Name] = maps.Clone(f.files); len(m.Chain) != round {
			t.Fatalf("backup %d builds on %v", round, m.Chain)
		}
	}
	for name, files := range moments {
		f.wantRestored(name, files)
	}
	f.wantRestored("", f.files)
}

func TestAnIncrementalBackupHoldsOnlyWhatChanged(t *testing.T) {
	f := newFolder(t)
	f.files["archive/gone"], f.files["db"] = noise(3, 50_000), noise(2, partBytes+partBytes/4)
	full := f.save()
	delete(f.files, "archive/gone")
	for i := range 20 {
		f.files["db"][i*500_000]++
	}
	next := f.save()
	if len(full.Data) != 2 || next.Stored() > 20*blockBytes+full.Stored()/400 {
		t.Errorf("20 changed bytes took %d, after a full backup of %d in %d files", next.Stored(), full.Stored(), len(full.Data))
	}
	f.wantRestored("2", f.files)
}

func TestDamageIsNamed(t *testing.T) {
	f := newFolder(t)
	full := f.save()
	f.files["db"][7]++
	next := f.save()
	verify := func() error {
		m, err := f.place.Choose(t.Context(), "")
		if err != nil {
			return err
		}
		return f.place.Verify(t.Context(), m)
	}
	for _, path := range []string{f.path(full, manifestFile), f.path(full, full.Data[0].Name), f.path(next, manifestFile), f.path(next, next.Data[0].Name)} {
		sound, err := os.ReadFile(path)
		f.check(err)
		flipped := slices.Clone(sound)
		flipped[len(flipped)/2]++
		for _, content := range [][]byte{flipped, sound[:len(sound)-1], nil} {
			want := path + " is damaged"
			if f.check(os.WriteFile(path, content, 0o600)); content == nil {
				f.check(os.Remove(path))
				want = path + " is missing"
			}
			if err := verify(); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
		f.check(os.WriteFile(path, sound, 0o600))
	}
	f.check(verify())

	f.check(os.WriteFile(f.path(next, next.Sums[0].Name), []byte("rot"), 0o600))
	f.files["db"][9000]++
	f.wantRestored(f.save().Name, f.files)
	f.check(os.Remove(f.path(full, full.Data[0].Name)))
	if m := f.take(); !m.Full() || !errors.Is(m.Damage, errMissing) {
		t.Errorf("a backup builds on %v, which lacks a file, and found %v", m.Chain, m.Damage)
	}
}

func TestRotIsFoundWithinADay(t *testing.T) {
	for name, rot := range map[string]func(path string, size int) error{
		"changed":    func(path string, size int) error { return os.WriteFile(path, noise(9, size), 0o600) },
		"unreadable": func(path string, _ int) error { return errors.Join(os.Remove(path), os.Symlink(".", path)) },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t)
			f.now = f.now.Add(-24 * time.Hour)
			full := f.save()
			if m := f.take(); m.Full() || m.Damage != nil {
				t.Fatalf("a sound chain was given up for %v", m.Damage)
			}
			path := f.path(full, full.Data[0].Name)
			f.check(rot(path, int(full.Data[0].Size)))
			m := f.take()
			if !m.Full() || m.Damage == nil || !strings.Contains(m.Damage.Error(), path) {
				t.Errorf("the backup builds on %v, and found %v", m.Chain, m.Damage)
			}
			f.wantRestored(m.Name, f.files)
		})
	}
}

func TestAChainThatWasNotInspectedIsNotBuiltOn(t *testing.T) {
	f := newFolder(t)
	// By the server's clock no full backup is due, but by this one's it is.
	f.now = f.now.Add(-2 * week)
	full := f.save()
	f.check(os.Remove(f.path(full, full.Data[0].Name)))
	f.wantRestored(f.take().Name, f.files)
}

func TestAMistakenPlaceIsNamed(t *testing.T) {
	f := newFolder(t)
	m := f.save()
	for text, want := range map[string]string{
		"s3:/bucket": "neither a folder nor an s3:// URL", f.path(m, ""): "is one backup", f.path(m, manifestFile): manifestFile + ": not a directory",
	} {
		place, err := Open(text)
		if err == nil {
			_, err = place.Choose(t.Context(), "")
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestWhatCannotBeSavedLeavesNothing(t *testing.T) {
	f := newFolder(t)
	f.save()
	for want, snapshot := range map[string]io.Reader{
		"cut short in db":      io.LimitReader(f.snapshot("ours"), 50_000),
		"another installation": f.snapshot("theirs"),
		"another data folder":  strings.NewReader(`{"format": 1, "installation": "ours", "folder": "restored"}` + "\n"),
		"newer release":        strings.NewReader(`{"format": 2}` + "\n"),
		`"../db" wrongly`:      strings.NewReader(`{"format": 1, "files": [{"name": "../db"}]}` + "\n"),
	} {
		if _, err := f.place.save(t.Context(), snapshot, week); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	f.wantKept(1)
}

func TestPruningKeepsWhatThePeriodNeeds(t *testing.T) {
	f := newFolder(t)
	// The first and the fifth are full.
	for _, daysAgo := range []time.Duration{15, 13, 11, 9, 7, 5, 3, 1} {
		f.now = time.Now().Add(-daysAgo * 24 * time.Hour)
		f.files["db"][daysAgo]++
		f.save()
	}
	prune := func(days time.Duration, want ...int64) {
		t.Helper()
		_, err := f.place.Prune(t.Context(), days*24*time.Hour, time.Now())
		f.check(err)
		f.wantKept(want...)
		f.wantRestored("", f.files)
	}
	prune(8, 1, 2, 3, 4, 5, 6, 7, 8)
	prune(6, 5, 6, 7, 8)
	prune(0, 5, 6, 7, 8)
	if m := f.save(); m.Stored() > 1000 {
		t.Errorf("after a pruning, a backup of no change takes %d bytes", m.Stored())
	}
	// A clock that was set back starts a new chain, which is the newest all the same.
	f.now, f.files["db"] = f.now.Add(-5*week), noise(9, 10)
	f.save()
	prune(0, 10)
}

// hook runs when a stream has been read up to it.
type hook func()

func (h hook) Read([]byte) (int, error) {
	h()
	return 0, io.EOF
}

func TestPruningSparesARunningBackupAndClearsACrashedOne(t *testing.T) {
	f := newFolder(t)
	f.save()
	slow, crash := f.snapshot("ours"), errors.New("crash")
	running, err := f.place.save(t.Context(), io.MultiReader(io.LimitReader(slow, 50_000), hook(func() {
		_, err := f.place.save(t.Context(), f.snapshot("ours"), 0)
		f.check(err)
		_, err = f.place.Prune(t.Context(), 0, time.Now())
		f.check(err)
	}), slow), week)
	f.check(err)
	f.wantRestored(running.Name, f.files)

	// A copy of the place from the middle of a backup is what a kill leaves.
	left := t.TempDir()
	if _, err := f.place.save(t.Context(), io.MultiReader(io.LimitReader(f.snapshot("ours"), 50_000),
		hook(func() { f.check(os.CopyFS(left, os.DirFS(f.place.String()))) }), iotest.ErrReader(crash)), week); !errors.Is(err, crash) {
		t.Fatal(err)
	}
	f.place, err = Open(left)
	f.check(err)
	f.wantKept(1, 2, 3, 4)
	f.wantRestored("", f.files)
	_, err = f.place.Prune(t.Context(), 0, time.Now().Add(2*abandonedAfter))
	f.check(err)
	f.wantKept(3)
}
