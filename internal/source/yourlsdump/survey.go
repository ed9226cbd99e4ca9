package yourlsdump

import (
	"context"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/text"
)

// maxTables bounds the tables whose names end as those of YOURLS do.
const maxTables = 2000

// surveyor finds where the tables lie.
type surveyor struct {
	walker
	tables []*table
	// decoded says that the caller chose the encoding, so that the dump's own word on it does not count.
	decoded bool
}

// survey checks that the dump is whole, and finds its one installation. The log may be nil.
func (d *dump) survey(ctx context.Context) (links, log *table, err error) {
	file := io.NewSectionReader(d.file, 0, d.file.Size())
	content, err := openContent(file, d.encoding, 0)
	if err != nil {
		return nil, nil, err
	}
	s := &surveyor{decoded: d.encoding != nil}
	s.walker = walker{lexer: newLexer(ctx, content, position{line: 1}), onCreate: s.noteTable, onInsert: s.noteRows}
	s.onRead = func(int64) {
		offset, _ := file.Seek(0, io.SeekCurrent)
		d.report(surveyShare * float64(offset) / float64(max(1, file.Size())))
	}
	if err := s.walk(math.MaxInt64); err != nil {
		return nil, nil, err
	}
	if s.unrestored {
		return nil, nil, truncated("it lacks the closing lines that restore the settings of its first lines")
	}
	return s.choose()
}

func (s *surveyor) table(name tableName) (*table, error) {
	if i := slices.IndexFunc(s.tables, func(t *table) bool { return t.name == name }); i >= 0 {
		return s.tables[i], nil
	}
	if len(s.tables) == maxTables {
		return nil, spoiled("invalid_dump", "the dump has too many tables; dump only the url and log tables of YOURLS")
	}
	t := &table{name: name, role: roleOf(name), zoned: roleOf(name) == linkRole}
	s.tables = append(s.tables, t)
	return t, nil
}

func (s *surveyor) noteTable(name tableName) error {
	if roleOf(name) == nil {
		return nil
	}
	t, err := s.table(name)
	if err != nil {
		return err
	}
	if t.hasRows {
		return spoiled("several_installations", "line %d makes the table %s a second time, so the file holds two dumps; import each by itself",
			s.position().line, name)
	}
	return t.define(s.lexer)
}

var readableCharsets = []string{"", "utf8mb4", "utf8mb3", "utf8", "latin1", "ascii", "binary", "default"}

func (s *surveyor) noteRows(name tableName, columns []string) error {
	t, err := s.table(name)
	if err != nil {
		return err
	}
	if columns == nil && t.layout == nil && !t.unclear {
		if err := s.guessLayout(t); err != nil {
			return err
		}
	}
	if !t.role.fits(t.layoutFor(columns)) {
		return nil
	}
	if !s.decoded && !slices.Contains(readableCharsets, s.charset) {
		return spoiled("invalid_dump", "the dump is in the character set %s; name it with --encoding, or dump again with "+
			"--default-character-set=utf8mb4", text.Excerpt(s.charset))
	}
	if !t.hasRows {
		t.hasRows, t.first, t.session = true, s.start, s.session
	}
	s.skipStatement()
	t.last, t.stop = s.start.offset, s.position().offset
	return nil
}

// guessLayout takes the columns to be those of YOURLS, if the first row has as many, and a time in its place.
func (s *surveyor) guessLayout(t *table) error {
	if s.next() != '(' {
		return s.unexpected("a row")
	}
	usual := t.role.layoutOf(t.role.columns)
	first := row{table: t}
	count, err := first.read(s.lexer, usual)
	if _, valid := parseTime(string(first.values[t.role.time].bytes), time.UTC); valid && count == len(usual) {
		t.layout = usual
	}
	t.unclear = t.layout == nil
	return err
}

func (s *surveyor) choose() (links, log *table, err error) {
	for _, t := range s.tables {
		if t.role != linkRole || !t.hasRows {
			continue
		}
		if links != nil {
			return nil, nil, spoiled("several_installations", "the dump holds more than one installation of YOURLS, in the tables %s and %s; "+
				"dump each by itself, as in: mariadb-dump DATABASE %s %s", links.name, t.name,
				text.Excerpt(links.name.table), text.Excerpt(logOf(links)))
		}
		links = t
	}
	if links == nil {
		return nil, nil, s.explainAbsence()
	}
	for _, t := range s.tables {
		switch {
		case t.name.database != links.name.database || !strings.EqualFold(t.name.table, logOf(links)):
		case t.unclear:
			return nil, nil, unclearColumns(t)
		case t.hasRows:
			log = t
		}
	}
	if links.unclear {
		return nil, nil, unclearColumns(links)
	}
	return links, log, nil
}

func logOf(links *table) string {
	return links.name.table[:len(links.name.table)-len(linkRole.suffix)] + logRole.suffix
}

func (s *surveyor) explainAbsence() error {
	for _, t := range s.tables {
		switch {
		case t.role != linkRole:
		case t.unclear:
			return unclearColumns(t)
		case linkRole.fits(t.layout):
			return spoiled("invalid_dump", "the table %s has no rows in the dump; dump its data as well as its structure", t.name)
		}
	}
	return spoiled("invalid_dump", "the dump has no table of YOURLS links, such as yourls_url with the columns keyword and url")
}

func unclearColumns(t *table) error {
	return spoiled("invalid_dump", "the rows of %s are not as YOURLS makes them, and the dump does not name their columns; "+
		"dump again without --no-create-info, or with --complete-insert", t.name)
}
