package jsonl

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/source"
	"github.com/jaunt/jaunt/internal/text"
)

const (
	// maxLineBytes is above the largest link, with all of its text escaped.
	maxLineBytes = 4 << 20
	maxCount     = 1 << 53
)

// decoded follows a byte order mark, since PowerShell saves a command's output as UTF-16.
func decoded(file io.Reader) io.Reader {
	return transform.NewReader(file, unicode.BOMOverride(transform.Nop))
}

// first looks at the file's first object, even in an array. Another reader would drop its password in silence.
func first(file *io.SectionReader) (own, oneLine bool) {
	values := jsontext.NewDecoder(decoded(io.NewSectionReader(file, 0, maxLineBytes)), jsontext.AllowInvalidUTF8(true))
	inArray := values.PeekKind() == '['
	if inArray {
		_, _ = values.ReadToken() // It has been peeked at.
	}
	var head struct {
		Version jsontext.Value `json:"jaunt"`
	}
	value, err := values.ReadValue()
	own = err == nil && json.Unmarshal(value, &head, jsontext.AllowInvalidUTF8(true)) == nil && head.Version.Kind() == '0'
	return own, !inArray && !bytes.ContainsRune(value, '\n')
}

func Recognises(file *io.SectionReader) bool {
	own, _ := first(file)
	return own
}

type reader struct {
	file *io.SectionReader
	read atomic.Int64
}

func Open(file *io.SectionReader) (source.Source, error) {
	if own, oneLine := first(file); own && !oneLine {
		return nil, fault.New(fault.Unreadable, "unreadable_file",
			"the file is an export of Jaunt's that has been laid out anew; it needs one link on each line, as jq -c writes them")
	}
	return &reader{file: file}, nil
}

func (*reader) Format() string  { return Format }
func (*reader) HasClicks() bool { return false }

func (r *reader) Progress() float64 { return float64(r.read.Load()) / float64(max(r.file.Size(), 1)) }

func (r *reader) Read(ctx context.Context, each func(source.Item) error) error {
	file := io.NewSectionReader(r.file, 0, r.file.Size())
	lines := bufio.NewReaderSize(decoded(file), maxLineBytes)
	for number := int64(1); ctx.Err() == nil; number++ {
		line, err := lines.ReadSlice('\n')
		item := source.Item{Line: number}
		for ; errors.Is(err, bufio.ErrBufferFull); _, err = lines.ReadSlice('\n') {
			item.Refusal = refuse("the line is longer than 4 MiB")
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if item.Refusal == nil && len(bytes.TrimSpace(line)) > 0 {
			item.Link, item.Refusal = parse(line)
		}
		if item.Link != nil || item.Refusal != nil {
			if err := each(item); err != nil {
				return err
			}
		}
		at, _ := file.Seek(0, io.SeekCurrent) // A section's position is always known.
		if r.read.Store(at); errors.Is(err, io.EOF) {
			return nil
		}
	}
	return ctx.Err()
}

func parse(written []byte) (*source.Link, error) {
	var line Line
	err := json.Unmarshal(written, &line, json.RejectUnknownMembers(true))
	wrong, understood := errors.AsType[*json.SemanticError](err)
	switch {
	case line.Version > version:
		return nil, refuse("the line is from a newer Jaunt, which this one cannot read")
	case understood && wrong.JSONPointer != "":
		field := text.Excerpt(strings.ReplaceAll(string(wrong.JSONPointer)[1:], "/", "."))
		if errors.Is(err, json.ErrUnknownName) {
			return nil, refuse(fmt.Sprintf("a link has no field %q", field))
		}
		return nil, refuse(fmt.Sprintf("the field %q has a value of the wrong kind", field))
	case err != nil:
		return nil, refuse("the line is not one whole JSON object in UTF-8")
	case min(line.Clicks, line.Bots, line.ClicksSpent) < 0 || max(line.Clicks, line.Bots, line.ClicksSpent) >= maxCount:
		return line.link(), refuse("clicks, bots and clicks_spent must be from 0, and below 2^53")
	}
	return line.link(), nil
}

func refuse(detail string) error { return fault.New(fault.Unreadable, "unreadable_row", detail) }
