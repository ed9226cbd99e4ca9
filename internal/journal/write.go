package journal

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/jaunt/jaunt/internal/wake"
)

// writeStripes moves the buffered records to the page cache, where they survive a kill.
func (j *Journal) writeStripes() (first error) {
	j.writing.Lock()
	defer j.writing.Unlock()
	for i := range j.stripes {
		block, records := j.stripes[i].take(j.spare)
		if records == 0 {
			continue
		}
		if kept, err := j.writeBlock(block, records); err != nil {
			j.drop(records-kept, err)
			first = cmp.Or(first, err)
		}
		j.spare = block[:blockHeaderBytes]
	}
	if overflow := j.overflow.Load(); overflow > j.noticed {
		j.noticed = overflow
		j.drop(0, errSlow)
	}
	return first
}

// writeBlock writes as many of the block's records as the size limit allows.
func (j *Journal) writeBlock(block []byte, records int64) (kept int64, err error) {
	j.mu.Lock()
	room := max(j.options.MaxBytes-j.bytes, 0)
	j.mu.Unlock()
	var full error
	if int64(len(block)) > room {
		var end int
		if records, end = eachRecord(0, block[:room], func(uint64, []byte) {}); records == 0 {
			return 0, ErrFull
		}
		block, full = block[:end], ErrFull
	}
	s, err := j.activeSegment()
	if err != nil {
		return 0, fmt.Errorf("create a journal segment: %w", err)
	}
	finishBlock(j.seed, s.position(s.size), block)
	if _, err := s.file.WriteAt(block, s.size); err != nil {
		_ = s.file.Truncate(s.size) // what stays is overwritten by the next block, or read as a torn tail
		return 0, fmt.Errorf("write the journal: %w", err)
	}
	j.mu.Lock()
	s.size += int64(len(block))
	s.unsyncedRecords += records
	j.bytes += int64(len(block))
	j.trouble = full
	j.mu.Unlock()
	wake.Up(j.written)
	return records, full
}

func (j *Journal) activeSegment() (*segment, error) {
	// Room comes back a segment at a time, so a small journal needs small segments.
	if j.active != nil && j.active.size < min(maxSegmentBytes, j.options.MaxBytes/8) {
		return j.active, nil
	}
	s := &segment{number: j.next, path: segmentPath(j.options.Dir, j.id, j.next)}
	var err error
	if s.file, err = j.create(s.path); err != nil {
		return nil, err
	}
	j.active, j.next = s, j.next+1
	j.mu.Lock()
	j.segments = append(j.segments, s)
	j.mu.Unlock()
	return s, nil
}

// syncSegments makes what has been written durable, and only then readable.
func (j *Journal) syncSegments() (first error) {
	j.syncing.Lock()
	defer j.syncing.Unlock()

	// One snapshot for all segments, so that End never passes bytes that are still to be synced.
	type written struct {
		segment       *segment
		size, records int64
		finished      bool
	}
	var open []written
	j.writing.Lock()
	j.mu.Lock()
	for _, s := range j.segments {
		if s.file != nil {
			open = append(open, written{s, s.size, s.unsyncedRecords, s != j.active})
		}
	}
	j.mu.Unlock()
	j.writing.Unlock()

	for _, w := range open {
		if err := j.syncSegment(w.segment, w.size, w.records); err != nil {
			j.abandon(w.segment, err)
			first, w.finished = cmp.Or(first, err), true
		}
		if w.finished {
			_ = w.segment.file.Close() // nothing in it is unsynced
			w.segment.file = nil
		}
	}
	return first
}

func (j *Journal) syncSegment(s *segment, size, records int64) error {
	if size == s.synced {
		return nil
	}
	err := s.file.Sync()
	if err == nil && s.synced == 0 {
		err = syncDir(j.options.Dir)
	}
	if err != nil {
		return fmt.Errorf("sync the journal: %w", err)
	}
	j.mu.Lock()
	s.synced, j.end = size, s.position(size)
	s.unsyncedRecords -= records
	for _, listener := range j.listeners {
		wake.Up(listener)
	}
	j.mu.Unlock()
	return nil
}

// abandon gives up a segment's unsynced bytes. After a failed fsync the kernel may have forgotten them, and a
// second one would succeed without writing anything.
func (j *Journal) abandon(s *segment, cause error) {
	j.writing.Lock()
	defer j.writing.Unlock()
	if j.active == s {
		j.active = nil
	}
	_ = s.file.Truncate(s.synced) // if they stay, they lie beyond what this run reads
	j.mu.Lock()
	lost := s.unsyncedRecords
	j.bytes -= s.size - s.synced
	s.size, s.unsyncedRecords = s.synced, 0
	j.mu.Unlock()
	j.drop(lost, cause)
}

// Release deletes the segments that end at or before the position. If the position lies in the active segment, that
// one is ended, so that a later Release can delete it however slowly records come.
func (j *Journal) Release(position uint64) error {
	j.syncing.Lock()
	defer j.syncing.Unlock()

	j.writing.Lock()
	if j.active != nil && position > j.active.position(0) {
		j.active = nil
	}
	j.mu.Lock()
	var consumed []*segment
	for _, s := range j.segments {
		if s != j.active && s.size == s.synced && s.position(s.size) <= position {
			consumed = append(consumed, s)
		}
	}
	newest := uint32(j.end >> 32)
	j.mu.Unlock()
	j.writing.Unlock()

	for _, s := range consumed {
		if err := j.discard(s, s.number >= newest); err != nil {
			return fmt.Errorf("delete a journal segment: %w", err)
		}
	}
	return nil
}

// discard deletes a segment. The newest is emptied instead: its name carries the ID and the numbering to the next run.
func (j *Journal) discard(s *segment, newest bool) (err error) {
	if s.file != nil {
		_ = s.file.Close() // nothing in it is unsynced
		s.file = nil
	}
	if newest {
		err = os.Truncate(s.path, 0)
	} else {
		err = os.Remove(s.path)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.bytes -= s.size
	s.size, s.synced = 0, 0
	if !newest {
		j.segments = slices.DeleteFunc(j.segments, func(other *segment) bool { return other == s })
	}
	if errors.Is(j.trouble, ErrFull) && j.bytes < j.options.MaxBytes/2 {
		j.trouble = nil
	}
	return nil
}
