package yourlsdump

import (
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"errors"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// openContent gives the SQL in a file from an offset in that SQL. Without an encoding or a byte order mark of UTF-16,
// the bytes pass as they are.
func openContent(file *io.SectionReader, chosen encoding.Encoding, offset int64) (io.Reader, error) {
	content, plain := bufio.NewReaderSize(file, bufferBytes), true
	if startsWith(content, "\x1f\x8b") {
		unpacked, err := gzip.NewReader(content)
		if err != nil {
			return nil, readFailure(err)
		}
		content, plain = bufio.NewReader(unpacked), false
	}
	if startsWith(content, "\xff\xfe") || startsWith(content, "\xfe\xff") {
		chosen = unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM)
	}
	// The decoder of UTF-8 would hide bad bytes.
	if chosen != nil && chosen != unicode.UTF8 {
		content, plain = bufio.NewReader(transform.NewReader(content, chosen.NewDecoder())), false
	}
	if startsWith(content, byteOrderMark) {
		offset += int64(len(byteOrderMark))
	}
	if plain {
		_, err := file.Seek(offset, io.SeekStart)
		return file, err
	}
	if _, err := io.CopyN(io.Discard, content, offset); err != nil {
		return nil, readFailure(err)
	}
	return content, nil
}

const byteOrderMark = "\xef\xbb\xbf"

func startsWith(r *bufio.Reader, prefix string) bool {
	head, _ := r.Peek(len(prefix))
	return bytes.Equal(head, []byte(prefix))
}

// readFailure tells what is wrong with the file from what is wrong with the disk.
func readFailure(err error) error {
	_, corrupt := errors.AsType[flate.CorruptInputError](err)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return truncated("its compressed data ends too early")
	case corrupt, errors.Is(err, gzip.ErrChecksum), errors.Is(err, gzip.ErrHeader):
		return spoiled("invalid_dump", "the dump's compressed data is damaged; make or copy it again")
	}
	return err
}
