// Package sheet reads tables as people save them, and writes them so that spreadsheets open them rightly. Memory does
// not grow with the file. What a file leaves open is a *fault.Error that names the flag which settles it.
package sheet

import (
	"bytes"
	"io"
	"iter"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/jaunt/jaunt/internal/fault"
)

const (
	// MaxRow is the most bytes of one row.
	MaxRow = 1 << 20
	// maxCells is Excel's own limit.
	maxCells = 16384
	// The head of a sheet ends with whichever of these comes first.
	headRows, headBytes = 200, 256 << 10
)

// Options are each found by themselves if they are empty.
type Options struct{ Encoding, Delimiter, Worksheet string }

// Form is how a sheet is written. The zero Form is plain CSV in UTF-8.
type Form struct {
	// Workbook is xlsx, to which only Worksheet applies.
	Workbook  bool
	Worksheet string
	// Delimiter is a comma if it is zero.
	Delimiter byte
	// UTF16 always has a byte order mark.
	BOM, UTF16, CRLF bool
	// SepLine is Excel's first line that names the delimiter.
	SepLine bool
}

// Kind is the type of a workbook's cell.
type Kind uint8

const (
	Text Kind = iota
	// Number is written with a decimal point, and without groups or an exponent.
	Number
	// Date is written as 2006-01-02, or as 2006-01-02 15:04:05 with any fraction.
	Date
	// Boolean is TRUE or FALSE.
	Boolean
)

// Row is the caller's to keep.
type Row struct {
	// Line is where the row starts, from 1.
	Line int64
	// Cells are as the file has them. Rows differ in length.
	Cells []string
	// Kinds has an entry for each cell of a workbook, and is nil otherwise.
	Kinds []Kind
	// Refusal is a *fault.Error if the row is broken. Cells is then good only for copying.
	Refusal error
	// Unended marks a last row that has no line break, as in a file that has been cut off.
	Unended bool
}

// Cell is empty where the row has none.
func (r Row) Cell(column int) string {
	if column < 0 || column >= len(r.Cells) {
		return ""
	}
	return r.Cells[column]
}

// Text is a cell without the apostrophe of Guard, of which a workbook has no need.
func (r Row) Text(column int) string {
	if r.Kinds != nil {
		return r.Cell(column)
	}
	return Unguard(r.Cell(column))
}

func (r Row) Kind(column int) Kind {
	if column < 0 || column >= len(r.Kinds) {
		return Text
	}
	return r.Kinds[column]
}

// Width counts the cells up to the last that holds more than spaces.
func (r Row) Width() int {
	width := len(r.Cells)
	for width > 0 && strings.TrimSpace(r.Cells[width-1]) == "" {
		width--
	}
	return width
}

func (r Row) Blank() bool { return r.Refusal == nil && r.Width() == 0 }

// Sheet is a CSV or TSV file, or one worksheet of a workbook. It holds nothing that needs closing.
type Sheet struct {
	// Form writes the sheet back as it came, but always in Unicode, marked where Excel needs that.
	Form Form
	// Head has the first rows that are not blank.
	Head []Row
	// Guessed is as in Decoded.
	Guessed string

	rows     func(*Meter, func(Row) bool) error
	progress Meter
}

func Open(file *io.SectionReader, options Options) (*Sheet, error) {
	start := make([]byte, 8)
	n, _ := file.ReadAt(start, 0) // Reading the rest reports a failure.
	open := openDelimited
	switch start = start[:n]; {
	case bytes.HasPrefix(start, []byte("PK\x03\x04")):
		open = openWorkbook
	case bytes.HasPrefix(start, []byte("\xd0\xcf\x11\xe0")):
		return nil, unreadable("the file is an old Excel workbook (.xls) or one with a password; save it as .xlsx or CSV without a password")
	case bytes.HasPrefix(start, []byte("\x1f\x8b")):
		return nil, unreadable("the file is compressed with gzip; unpack it first")
	}
	s, err := open(file, options)
	if err != nil {
		return nil, err
	}
	if s.Head, err = head(s.rows); err != nil {
		return nil, err
	}
	if len(s.Head) == 0 {
		return nil, unreadable("the file is empty")
	}
	return s, nil
}

func head(rows func(*Meter, func(Row) bool) error) (first []Row, err error) {
	size := 0
	err = rows(new(Meter), func(row Row) bool {
		if !row.Blank() {
			first = append(first, row)
			for _, cell := range row.Cells {
				size += len(cell) + 1
			}
		}
		return len(first) < headRows && size < headBytes
	})
	return slices.Clip(first), err
}

// Rows starts at the top each time, and gives title rows and blank rows too. An error is the last thing that it gives.
func (s *Sheet) Rows() iter.Seq2[Row, error] { return s.Pass(&s.progress) }

// Pass is Rows with a meter of its own, so that two can run at once.
func (s *Sheet) Pass(progress *Meter) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		if err := s.rows(progress, func(row Row) bool { return yield(row, nil) }); err != nil {
			yield(Row{}, err)
		}
	}
}

// Progress is how far Rows has come, from 0 to 1. It may be called meanwhile.
func (s *Sheet) Progress() float64 { return s.progress.Share() }

// Meter counts what has been read of one stream.
type Meter struct{ read, size atomic.Int64 }

func (m *Meter) watch(from io.Reader, size int64) io.Reader {
	m.read.Store(0)
	m.size.Store(size)
	return metered{from, m}
}

// Share is from 0 to 1. It may be called during the reading.
func (m *Meter) Share() float64 { return min(1, float64(m.read.Load())/float64(max(1, m.size.Load()))) }

type metered struct {
	from  io.Reader
	meter *Meter
}

func (m metered) Read(p []byte) (int, error) {
	n, err := m.from.Read(p)
	m.meter.read.Add(int64(n))
	return n, err
}

func unreadable(detail string) error { return fault.New(fault.Invalid, "unreadable_file", detail) }

// Broken is the refusal of a row that cannot be taken apart.
func Broken(detail string) error { return fault.New(fault.Invalid, "unreadable_row", detail) }
