package sheet

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"

	"github.com/jaunt/jaunt/internal/fault"
)

// ErrBytes refuses a row of which Decoded gives invalid UTF-8.
var ErrBytes = fault.Field("encoding", "the row has bytes that are not text in the file's encoding; mend them, or name another with --encoding")

// Decoded is a file of text whose encoding is known.
type Decoded struct {
	file *io.SectionReader
	// from is nil for UTF-8.
	from encoding.Encoding
	mark int64
	// plain is ASCII without a mark, and wide is UTF-16 or UTF-32.
	plain, wide bool
	// Guessed names the encoding if it has been judged by the look of the text.
	Guessed string
}

// Decode finds the encoding, unless it is named. A byte order mark outranks the name.
func Decode(file *io.SectionReader, name string) (*Decoded, error) {
	start := make([]byte, 4096)
	n, err := file.ReadAt(start, 0)
	if err != nil && err != io.EOF {
		return nil, err
	}
	start = start[:n]
	d := &Decoded{file: file}
	if name != "" {
		if d.from, err = named(name); err != nil {
			return nil, err
		}
		d.wide = strings.HasPrefix(Name(name), "utf16")
	}
	little, big := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	for _, marked := range []struct {
		mark string
		from encoding.Encoding
	}{
		{"\xef\xbb\xbf\xef\xbb\xbf", nil}, {"\xef\xbb\xbf", nil}, {"\xff\xfe\x00\x00", utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)},
		{"\x00\x00\xfe\xff", utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)}, {"\xff\xfe", little}, {"\xfe\xff", big},
	} {
		if bytes.HasPrefix(start, []byte(marked.mark)) {
			d.from, d.mark, d.wide = marked.from, int64(len(marked.mark)), marked.from != nil
			return d, nil
		}
	}
	if name != "" {
		return d, nil
	}
	// In UTF-16 each character of ASCII has a zero byte on the same side.
	var zeros [2]int
	for i, b := range start {
		if b == 0 {
			zeros[i%2]++
		}
	}
	switch {
	case zeros[1] > n/16 && zeros[1] > 8*zeros[0]:
		d.from, d.wide = little, true
	case zeros[0] > n/16 && zeros[0] > 8*zeros[1]:
		d.from, d.wide = big, true
	case zeros[0]+zeros[1] > n/16:
		return nil, unreadable("the file is not text; save it as CSV or .xlsx")
	default:
		return d, d.survey()
	}
	return d, nil
}

func named(name string) (encoding.Encoding, error) {
	switch Name(name) {
	case "utf8", "utf8sig":
		return nil, nil
	case "cp437":
		return charmap.CodePage437, nil
	case "cp850":
		return charmap.CodePage850, nil
	}
	from, err := htmlindex.Get(name)
	if err != nil || from == encoding.Replacement {
		return nil, fault.Field("encoding", fmt.Sprintf("--encoding does not know %s; it takes names such as %s", Quote(name), commonEncodings))
	}
	return from, nil
}

const commonEncodings = "utf-8, utf-16le, windows-1252, windows-1250, windows-1251, macintosh, gbk, big5, shift_jis or euc-kr"

// survey reads the whole file, since its only accent may be in the last line.
func (d *Decoded) survey() error {
	var (
		good, bad int
		firstBad  int64
		sample    []byte
	)
	lines := NewLines(io.NewSectionReader(d.file, 0, d.file.Size()))
	for number := int64(1); lines.scanner.Scan(); number++ {
		switch line := lines.scanner.Bytes(); {
		case !utf8.Valid(line):
			if bad++; bad == 1 {
				firstBad = number
			}
			if len(sample) < headBytes {
				sample = append(append(sample, line...), '\n')
			}
		case utf8.RuneCount(line) < len(line):
			good++
		}
	}
	if d.plain = good+bad == 0; lines.Err() != nil || bad == 0 || good > 4*bad {
		return lines.Err()
	}
	// A short word in GBK is now and then valid UTF-8, but one in Windows-1252 hardly ever.
	if d.from = guess(sample); d.from == nil || good*10 > bad || good > 0 && d.from == charmap.Windows1252 {
		return fault.Field("encoding", fmt.Sprintf("line %d is not UTF-8, and the file's encoding is uncertain; name it with --encoding, such as %s",
			firstBad, commonEncodings))
	}
	d.Guessed, _ = htmlindex.Name(d.from) // It knows all that guess returns.
	return nil
}

// Reader starts at the top each time. It gives UTF-8, which is invalid where the file is.
func (d *Decoded) Reader(progress *Meter) io.Reader {
	size := d.file.Size() - d.mark
	raw := progress.watch(io.NewSectionReader(d.file, d.mark, size), size)
	switch {
	case d.from == nil:
		return raw
	case d.wide:
		return transform.NewReader(raw, d.from.NewDecoder())
	}
	return transform.NewReader(raw, strict{d.from.NewDecoder()})
}

// strict turns the U+FFFD that a decoder gives for bad bytes into invalid UTF-8, so that they are noticed.
type strict struct{ transform.Transformer }

func (s strict) Transform(to, from []byte, atEnd bool) (written, read int, err error) {
	written, read, err = s.Transformer.Transform(to, from, atEnd)
	for rest := to[:written]; ; {
		at := bytes.Index(rest, []byte("\uFFFD"))
		if at < 0 {
			return written, read, err
		}
		rest[at], rest = 0xff, rest[at+1:]
	}
}
