package journal

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestConcurrentRecordsAreReadOnceWhileSegmentsAreReleased(t *testing.T) {
	const writers, each = 12, 3000
	r := newRig(t, 1<<30)
	var group sync.WaitGroup
	for writer := range writers {
		group.Go(func() {
			for i := range each {
				r.Append(uint32(writer), fmt.Appendf(nil, "%d/%d/", writer, i), []byte(strings.Repeat("x", i%200)))
				if i%1000 == 0 {
					if err := r.Sync(); err != nil {
						t.Error(err)
					}
				}
			}
		})
	}
	finished := make(chan struct{})
	go func() { group.Wait(); close(finished) }()

	seen, reader, grown := map[string]int{}, r.NewReader(500, 1<<20), r.Listen()
	var from, previous uint64
	for last := false; !last; {
		select {
		case <-grown:
		case <-finished:
			must(t, r.Close())
			last = true
		}
		for from < r.End() {
			var err error
			from, err = reader.Read(from, r.End(), func(position uint64, record []byte) {
				if position <= previous {
					t.Fatalf("position %x follows %x", position, previous)
				}
				previous = position
				seen[string(record)]++
			})
			must(t, errors.Join(err, r.Release(from)))
		}
	}
	for writer := range writers {
		for i := range each {
			if record := fmt.Sprintf("%d/%d/%s", writer, i, strings.Repeat("x", i%200)); seen[record] != 1 {
				t.Fatalf("%q was read %d times", record, seen[record])
			}
		}
	}
	if stats := r.Stats(); len(seen) != writers*each || stats != (Stats{Appended: writers * each}) {
		t.Errorf("read %d records, with %+v", len(seen), stats)
	}
}

// The clock is simulated, so this checks the schedule and not the machine's speed.
func TestRecordsAreWrittenIn100msAndSyncedInASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, 1<<20)
		const step, block = 10 * time.Millisecond, blockHeaderBytes + recordHeaderBytes + 1
		var writtenAt []int64
		for i := range 300 {
			r.Append(uint32(i), []byte("x"))
			time.Sleep(step)
			synctest.Wait()
			// Successive records take different stripes, so each is a block.
			writtenAt = append(writtenAt, int64(i+1)*block)
			if i >= 9 && r.disk.written.Load() < writtenAt[i-9] {
				t.Fatalf("record %d is still in memory after 100 ms", i-9)
			}
			if i >= 99 && r.disk.synced.Load() < writtenAt[i-99] {
				t.Fatalf("record %d is not synced after a second", i-99)
			}
			if readable := int64(len(r.readFrom(0))) * block; readable > r.disk.synced.Load() {
				t.Fatalf("%d bytes are readable, but only %d synced", readable, r.disk.synced.Load())
			}
		}
	})
}

func TestRecordSizes(t *testing.T) {
	r := newRig(t, 1<<30)
	longest := strings.Repeat("x", MaxRecordBytes)
	want := append([]string{""}, slices.Repeat([]string{longest}, 70)...) // more than two read windows
	for _, record := range want {
		r.Append(0, []byte(record))
	}
	r.Append(0, []byte(longest), []byte("x"))
	must(t, r.Sync())
	got := r.readFrom(0)
	if slices.Sort(got); !slices.Equal(got, want) || r.Stats().Dropped != 1 {
		t.Errorf("read %d of %d records, with %+v", len(got), len(want), r.Stats())
	}
}

func TestCloseKeepsEarlierRecordsAndCountsLaterOnes(t *testing.T) {
	r := newRig(t, 1<<20)
	r.Append(0, []byte("early"))
	must(t, r.Close())
	r.Append(0, []byte("late"))
	if stats := r.Stats(); stats.Appended != 2 || stats.Dropped != 1 {
		t.Errorf("got %+v", stats)
	}
	r.reopen()
	r.expect("early")
}

func TestAFullJournalDropsAndCountsUntilReleased(t *testing.T) {
	const limit = 8 << 10
	r := newRig(t, limit)
	records := numbered(200)
	for part := range slices.Chunk(records, 7) {
		for _, record := range part {
			r.Append(0, []byte(record))
		}
		_ = r.Sync() // a worker may have met the limit first
	}
	stats := r.Stats()
	_, size := r.files()
	if !errors.Is(stats.Err, ErrFull) || size != stats.Bytes || size > limit || size < limit-200 {
		t.Fatalf("%d bytes on disk, with %+v", size, stats)
	}
	r.expect(records[:stats.Appended-stats.Dropped]...)
	if n := strings.Count(r.log.String(), "dropping records"); n != 1 {
		t.Errorf("logged the drops %d times, want once", n)
	}

	must(t, r.Release(r.End()))
	if err := r.Stats().Err; err != nil {
		t.Errorf("an emptied journal reports %v", err)
	}
	r.put("again")
	r.expect("again")
}

func TestReleaseDeletesOnlyConsumedSegments(t *testing.T) {
	r := newRig(t, 8<<10)
	records := numbered(40)
	r.put(records[:25]...)
	middle := r.End()
	r.put(records[25:]...)
	before, _ := r.files()

	must(t, r.Release(middle))
	if after, _ := r.files(); len(after) >= len(before) {
		t.Errorf("%d of %d segments are left", len(after), len(before))
	}
	if got := r.readFrom(middle); !slices.Equal(got, records[25:]) {
		t.Errorf("%d records follow the released position, want 15", len(got))
	}
	if got, want := r.BytesAfter(middle), int64(15*(blockHeaderBytes+recordHeaderBytes+100)); got != want {
		t.Errorf("%d bytes follow the released position, want %d", got, want)
	}

	id, end := r.ID(), r.End()
	must(t, r.Release(end))
	if paths, size := r.files(); len(paths) != 1 || size != 0 {
		t.Errorf("%d bytes are left in %q", size, paths)
	}
	r.reopen()
	r.put("next run")
	if got := r.readFrom(end); r.ID() != id || !slices.Equal(got, []string{"next run"}) {
		t.Errorf("journal %s became %s, and continues with %q", id, r.ID(), got)
	}
}

func TestAnEmptiedFolderBeginsANewJournal(t *testing.T) {
	r := newRig(t, 1<<20)
	r.put("a")
	id := r.ID()
	must(t, errors.Join(r.Close(), os.RemoveAll(r.dir)))
	r.open()
	if r.ID() == id {
		t.Error("positions start over under the same ID")
	}
}

func TestReconcileMovesPastASavedPosition(t *testing.T) {
	r := newRig(t, 1<<20)
	const saved = 7<<32 | 500
	r.Reconcile(saved)
	r.put("new")
	if got := r.readFrom(saved); !slices.Equal(got, []string{"new"}) {
		t.Errorf("%q follows the saved position", got)
	}
}

func TestOpenRefusesForeignSegments(t *testing.T) {
	const id = "00000000-0000-4000-8000-00000000000"
	for want, names := range map[string][]string{
		"newer release":      {"0000000001_" + id + "1.v2"},
		"mixes the journals": {"0000000001_" + id + "1.v1", "0000000002_" + id + "2.v1"},
	} {
		dir := t.TempDir()
		for _, name := range names {
			must(t, os.WriteFile(dir+"/"+name, nil, 0o600))
		}
		if _, err := Open(Options{Dir: dir, MaxBytes: 1}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error about %q", err, want)
		}
	}
}
