package sheet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"os"
	"strconv"
)

// maxShared bounds the disk that a small upload can take.
const maxShared = 1 << 30

// sharedStrings reads a workbook's table of texts as far as it is asked for, and keeps most of it on disk.
type sharedStrings struct {
	next func() (string, error, bool)
	stop func()
	// ends has 0, and then where each of the texts ends, in eight bytes.
	texts, ends overflow
	count       int64
}

func (b *workbook) sharedStrings() *sharedStrings {
	s := &sharedStrings{texts: overflow{folder: b.folder}, ends: overflow{folder: b.folder, tail: make([]byte, 8)}}
	s.next, s.stop = iter.Pull2(func(yield func(string, error) bool) {
		err := b.each(b.stringsPart, new(Meter), func(x *XML, e Element) error {
			if e.Name.Local != "si" {
				return nil
			}
			text, _, err := readValue(x)
			if err == nil && !yield(text, nil) {
				return errEnough
			}
			return err
		})
		if err != nil && !errors.Is(err, errEnough) {
			yield("", err)
		}
	})
	return s
}

func (s *sharedStrings) get(number string) (string, error) {
	index, err := strconv.ParseUint(number, 10, 32)
	for err == nil && s.count <= int64(index) {
		text, failure, more := s.next()
		if !more {
			return "", fmt.Errorf("its text %d is missing", index)
		}
		if s.count++; s.texts.size()+s.ends.size() > maxShared {
			return "", unreadable("the workbook's texts take more than 1 GiB; save the sheet as CSV")
		}
		err = errors.Join(failure, s.texts.add([]byte(text)), s.ends.add(binary.LittleEndian.AppendUint64(nil, uint64(s.texts.size()))))
	}
	if err != nil {
		return "", err
	}
	span, err := s.ends.read(int64(index)*8, int64(index)*8+16)
	if err != nil {
		return "", err
	}
	text, err := s.texts.read(int64(binary.LittleEndian.Uint64(span)), int64(binary.LittleEndian.Uint64(span[8:])))
	return string(text), err
}

func (s *sharedStrings) close() {
	s.stop()
	s.texts.close()
	s.ends.close()
}

// overflow is a run of bytes whose end is in memory, and the rest in a file.
type overflow struct {
	folder  string
	file    *os.File
	written int64
	tail    []byte
}

func (o *overflow) size() int64 { return o.written + int64(len(o.tail)) }

func (o *overflow) add(p []byte) (err error) {
	const inMemory = 1 << 20
	if o.tail = append(o.tail, p...); len(o.tail) < inMemory {
		return nil
	}
	if o.file == nil {
		if o.file, err = os.CreateTemp(o.folder, "strings"); err != nil {
			return err
		}
	}
	_, err = o.file.Write(o.tail)
	o.written, o.tail = o.size(), o.tail[:0]
	return err
}

func (o *overflow) read(from, to int64) ([]byte, error) {
	if from >= o.written {
		return o.tail[from-o.written : to-o.written], nil
	}
	p := make([]byte, min(to, o.written)-from)
	_, err := o.file.ReadAt(p, from)
	return append(p, o.tail[:max(0, to-o.written)]...), err
}

func (o *overflow) close() {
	if o.file != nil {
		o.file.Close()
		_ = os.Remove(o.file.Name()) // It goes with the upload's folder otherwise.
	}
}
