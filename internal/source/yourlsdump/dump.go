// Package yourlsdump reads the links and the click log of YOURLS from a dump of its database, without running any SQL.
package yourlsdump

import (
	"context"
	"fmt"
	"io"
	"math"
	"sync/atomic"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/source"
	"github.com/jaunt/jaunt/internal/text"
)

// Format is the name of this kind of source.
const Format = "yourls-sql"

const (
	// headBytes is how far the first statement may lie from the start.
	headBytes = 256 << 10
	// surveyShare is the survey's part of the progress. It is quick, since it stores nothing.
	surveyShare = 0.1
)

// Recognises reports whether the file starts as an SQL dump does. The tables of YOURLS can lie anywhere in it, so only
// Read can tell that they are missing.
func Recognises(file *io.SectionReader) bool {
	content, err := openContent(io.NewSectionReader(file, 0, file.Size()), nil, 0)
	if err != nil {
		return false
	}
	l := newLexer(context.Background(), io.LimitReader(content, headBytes), position{line: 1})
	for l.next(); l.kind == ';' || l.skipChatter(); {
		l.next()
	}
	switch {
	case l.accept("SET"):
		return l.is("NAMES") || l.kind == word && l.next() == '='
	case l.accept("CREATE"), l.accept("DROP"):
		return l.is("TABLE") || l.is("DATABASE") || l.is("SCHEMA") || l.accept("OR") && l.is("REPLACE")
	case l.accept("INSERT"), l.accept("REPLACE"):
		return l.is("INTO") || l.is("IGNORE") || l.is("DELAYED")
	case l.accept("USE"):
		return l.isName() && l.next() == ';'
	}
	return l.accept("LOCK") && l.is("TABLES") || l.accept("START") && l.is("TRANSACTION")
}

// Open checks the options, of which Encoding and Zone apply. The file may be compressed with gzip.
func Open(file *io.SectionReader, options source.Options) (source.Source, error) {
	d := &dump{file: file, zone: options.Zone}
	if d.zone == nil {
		d.zone = time.UTC
	}
	if options.Encoding != "" {
		var err error
		if d.encoding, err = htmlindex.Get(options.Encoding); err != nil {
			return nil, fault.Field("encoding", fmt.Sprintf("--encoding %q is not known; one such is windows-1252", text.Excerpt(options.Encoding)))
		}
	}
	if len(options.Columns) > 0 {
		return nil, fault.Field("columns", "an SQL dump names its own columns, so none can be mapped")
	}
	return d, nil
}

type dump struct {
	file *io.SectionReader
	// encoding is nil unless the caller chose one.
	encoding encoding.Encoding
	zone     *time.Location
	progress atomic.Uint64
}

func (*dump) Format() string { return Format }

func (*dump) HasClicks() bool { return true }

func (d *dump) Progress() float64 { return math.Float64frombits(d.progress.Load()) }

func (d *dump) report(progress float64) { d.progress.Store(math.Float64bits(progress)) }

// Read goes through the whole file first, so that nothing is given of a dump that is cut off or holds two
// installations. Then it returns to the links, and last to the log, which dumps put before them.
func (d *dump) Read(ctx context.Context, each func(source.Item) error) error {
	links, log, err := d.survey(ctx)
	if err != nil {
		return err
	}
	total, done := float64(links.size()+log.size()), int64(0)
	for _, t := range []*table{links, log} {
		if t == nil {
			continue
		}
		err := d.readTable(ctx, t, each, func(offset int64) {
			d.report(surveyShare + (1-surveyShare)*float64(done+min(offset-t.first.offset, t.size()))/total)
		})
		if err != nil {
			return err
		}
		done += t.size()
	}
	d.report(1)
	return nil
}

func spoiled(code, format string, values ...any) error {
	return fault.New(fault.Invalid, code, fmt.Sprintf(format, values...))
}

func truncated(how string) error {
	return spoiled("truncated_dump", "the dump is cut off: %s; make or copy it again", how)
}
