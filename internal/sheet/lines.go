package sheet

import (
	"bufio"
	"bytes"
	"io"
)

// Line is a line of text, with the LF, CRLF or CR that ends it.
type Line struct {
	Text, End string
	Number    int64
	// TooLong says that the line had more than MaxRow bytes, of which Text has none.
	TooLong bool
}

// Lines reads lines in bounded memory.
type Lines struct {
	scanner *bufio.Scanner
	line    Line
}

func NewLines(text io.Reader) *Lines {
	l := &Lines{scanner: bufio.NewScanner(text)}
	l.scanner.Buffer(make([]byte, 64<<10), 2*MaxRow)
	l.scanner.Split(l.split)
	return l
}

// Next is false at the end, and then Err says whether reading failed.
func (l *Lines) Next() (Line, bool) {
	l.line = Line{Number: l.line.Number + 1}
	if !l.scanner.Scan() {
		return Line{}, false
	}
	if l.line.TooLong = l.line.TooLong || len(l.scanner.Bytes()) > MaxRow; !l.line.TooLong {
		l.line.Text = l.scanner.Text()
	}
	return l.line, true
}

func (l *Lines) Err() error { return l.scanner.Err() }

func (l *Lines) split(data []byte, atEnd bool) (advance int, text []byte, err error) {
	end := lineEnd(data)
	// What follows a CR decides what it is.
	open := end < 0 || !atEnd && data[end] == '\r' && len(data)-end < 3 && !bytes.HasPrefix(data[end:], []byte("\r\n"))
	switch {
	case open && atEnd && len(data) > 0:
		return len(data), data, nil
	case open && len(data) > MaxRow+3:
		l.line.TooLong = true
		return len(data) - 3, nil, nil
	case open:
		return 0, nil, nil
	}
	// CR CR LF is what CRLF becomes when a program on Windows writes it as text.
	for _, l.line.End = range [...]string{"\n", "\r\n", "\r\r\n", "\r"} {
		if bytes.HasPrefix(data[end:], []byte(l.line.End)) {
			break
		}
	}
	return end + len(l.line.End), data[:end], nil
}

// lineEnd looks at short stretches, so that a file without any LF is not searched to the buffer's end for each line.
func lineEnd(data []byte) int {
	const stretch = 512
	for start := 0; start < len(data); start += stretch {
		part := data[start:min(len(data), start+stretch)]
		lf := bytes.IndexByte(part, '\n')
		if lf >= 0 {
			part = part[:lf]
		}
		if cr := bytes.IndexByte(part, '\r'); cr >= 0 {
			return start + cr
		}
		if lf >= 0 {
			return start + lf
		}
	}
	return -1
}
