// Package disksort sorts more records than memory holds.
package disksort

import (
	"bufio"
	"cmp"
	"container/heap"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"slices"
)

// Key is compared from its first number on. Records with the same key keep their order.
type Key [3]int64

func (k *Key) compare(other *Key) int { return slices.Compare(k[:], other[:]) }

const (
	// A record on disk is its key, its data's size (4) and its data.
	headBytes      = 3*8 + 4
	entryBytes     = 32
	minBufferBytes = 4 << 10
)

// Sorter writes sorted runs to one scratch file, and merges them. After an error it can only be closed.
type Sorter struct {
	file   *os.File
	memory int
	// runEnds has the position after each run.
	runEnds []int64
	written int64
	entries []entry
	data    []byte
}

type entry struct {
	key        Key
	start, end uint32
}

// New makes a scratch file in the folder. The sorter holds about memory bytes of records at a time.
func New(folder string, memory int) (*Sorter, error) {
	file, err := os.CreateTemp(folder, "sorted")
	if err != nil {
		return nil, err
	}
	return &Sorter{file: file, memory: memory}, nil
}

func (s *Sorter) Close() error { return errors.Join(s.file.Close(), os.Remove(s.file.Name())) }

// Add copies the data.
func (s *Sorter) Add(key Key, data []byte) error {
	start := len(s.data)
	s.data = append(s.data, data...)
	s.entries = append(s.entries, entry{key, uint32(start), uint32(len(s.data))})
	if len(s.data)+len(s.entries)*entryBytes < s.memory {
		return nil
	}
	return s.writeRun()
}

func (s *Sorter) writeRun() error {
	if len(s.entries) == 0 {
		return nil
	}
	slices.SortFunc(s.entries, func(a, b entry) int {
		return cmp.Or(a.key.compare(&b.key), cmp.Compare(a.start, b.start), cmp.Compare(a.end, b.end))
	})
	out, head := bufio.NewWriterSize(s.file, 64<<10), make([]byte, 0, headBytes)
	for _, e := range s.entries {
		head = head[:0]
		for _, number := range e.key {
			head = binary.LittleEndian.AppendUint64(head, uint64(number))
		}
		// Flush reports the first failure.
		_, _ = out.Write(binary.LittleEndian.AppendUint32(head, e.end-e.start))
		_, _ = out.Write(s.data[e.start:e.end])
	}
	s.written += int64(len(s.entries)*headBytes + len(s.data))
	s.runEnds, s.entries, s.data = append(s.runEnds, s.written), s.entries[:0], s.data[:0]
	return out.Flush()
}

// Each visits all records in order. The data is valid only during the visit.
func (s *Sorter) Each(visit func(Key, []byte) error) error {
	if err := s.writeRun(); err != nil {
		return err
	}
	s.entries, s.data = nil, nil
	var open runs
	var start int64
	for number, end := range s.runEnds {
		buffer := max(s.memory/2/len(s.runEnds), minBufferBytes)
		r := &run{number: number, in: bufio.NewReaderSize(io.NewSectionReader(s.file, start, end-start), buffer)}
		if err := r.next(); err != nil {
			return err
		}
		open, start = append(open, r), end
	}
	for heap.Init(&open); len(open) > 0; {
		first := open[0]
		if err := visit(first.key, first.data); err != nil {
			return err
		}
		switch err := first.next(); {
		case err == nil:
			heap.Fix(&open, 0)
		case errors.Is(err, io.EOF):
			heap.Pop(&open)
		default:
			return err
		}
	}
	return nil
}

// A run is read one record at a time.
type run struct {
	number int
	in     *bufio.Reader
	head   [headBytes]byte
	key    Key
	data   []byte
}

func (r *run) next() error {
	if _, err := io.ReadFull(r.in, r.head[:]); err != nil {
		return err
	}
	for i := range r.key {
		r.key[i] = int64(binary.LittleEndian.Uint64(r.head[8*i:]))
	}
	size := int(binary.LittleEndian.Uint32(r.head[8*len(r.key):]))
	r.data = slices.Grow(r.data[:0], size)[:size]
	_, err := io.ReadFull(r.in, r.data)
	return err
}

// runs is a heap.
type runs []*run

func (h runs) Len() int      { return len(h) }
func (h runs) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h runs) Less(i, j int) bool {
	return cmp.Or(h[i].key.compare(&h[j].key), h[i].number-h[j].number) < 0
}
func (h *runs) Push(r any) { *h = append(*h, r.(*run)) }
func (h *runs) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
