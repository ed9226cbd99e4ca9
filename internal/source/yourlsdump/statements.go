package yourlsdump

import (
	"slices"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/text"
)

// maxColumns is MySQL's limit.
const maxColumns = 4096

// session is what earlier statements have set.
type session struct {
	database, charset string
	// zone is that of TIMESTAMP columns, if the dump names one.
	zone *time.Location
}

type tableName struct{ database, table string }

func (n tableName) String() string {
	return text.Excerpt(strings.TrimPrefix(n.database+"."+n.table, "."))
}

// walker goes through statements, and hands on those about tables. A handler may stop anywhere in its statement.
type walker struct {
	*lexer
	session
	// start is just before the current statement.
	start position
	// unrestored says that the dump has saved settings which it puts back at its end, and has not yet done so.
	unrestored bool

	onCreate func(tableName) error
	// onInsert is called at VALUES. It has no columns if the statement lists none.
	onInsert func(name tableName, columns []string) error
}

// walk reads the statements that start before the offset.
func (w *walker) walk(until int64) error {
	for w.start = w.position(); w.start.offset < until && w.next() != end; w.start = w.position() {
		var err error
		switch {
		case w.skipChatter():
			continue
		case w.is("DELIMITER"):
			if err := w.skipRoutines(); err != nil {
				return err
			}
			continue
		case w.accept("USE"):
			w.database = w.name()
		case w.accept("SET"):
			err = w.set()
		case w.accept("CREATE"):
			err = w.create()
		case w.accept("INSERT"), w.accept("REPLACE"):
			err = w.insert()
		}
		if err != nil {
			return err
		}
		if w.skipStatement(); w.kind == end {
			return w.unexpected("")
		}
	}
	if w.unclosed {
		return w.unexpected("")
	}
	return w.err
}

// skipRoutines passes triggers and procedures, whose statements are not rows. They stand between two DELIMITER lines.
func (w *walker) skipRoutines() error {
	for !w.ahead(" ;\n") && !w.ahead(" ;\r") && (w.has(3) || !w.ahead(" ;")) {
		if !w.skipPast("\nDELIMITER") {
			w.kind = end
			return w.unexpected("")
		}
	}
	w.skipPast("\n")
	return nil
}

func (w *walker) set() error {
	if w.accept("NAMES") {
		w.charset = strings.ToLower(w.name())
		return nil
	}
	w.accept("SESSION")
	variable := strings.ToUpper(w.name())
	if w.kind != word || w.next() != '=' {
		return nil
	}
	w.next()
	switch {
	case variable == "@OLD_SQL_MODE", variable == "@OLD_CHARACTER_SET_CLIENT":
		w.unrestored = true
	case w.is("@OLD_SQL_MODE"):
		w.unrestored = false
	case w.is("@OLD_CHARACTER_SET_CLIENT"):
		w.unrestored, w.charset = false, ""
	case strings.TrimPrefix(variable, "@@") == "TIME_ZONE":
		return w.setZone()
	}
	return nil
}

func (w *walker) setZone() (err error) {
	name := w.name()
	if w.zone = nil; w.kind != quoted || strings.EqualFold(name, "SYSTEM") {
		return nil
	}
	if len(name) == len("+2:00") && name[2] == ':' {
		name = name[:1] + "0" + name[1:]
	}
	if at, err := time.Parse("-07:00", name); err == nil {
		_, offset := at.Zone()
		w.zone = time.FixedZone("", offset)
		return nil
	}
	if w.zone, err = time.LoadLocation(name); err != nil {
		return spoiled("invalid_dump", "line %d of the dump sets the time zone %q, which is not known", w.position().line, text.Excerpt(name))
	}
	return nil
}

func (w *walker) create() error {
	w.acceptAny("OR", "REPLACE")
	if !w.accept("TABLE") {
		return nil
	}
	w.acceptAny("IF", "NOT", "EXISTS")
	if name := w.tableName(); w.kind == '(' && w.onCreate != nil {
		return w.onCreate(name)
	}
	return nil
}

func (w *walker) insert() error {
	w.acceptAny("LOW_PRIORITY", "HIGH_PRIORITY", "DELAYED", "IGNORE", "INTO")
	name := w.tableName()
	if roleOf(name) == nil {
		return nil
	}
	var columns []string
	if w.kind == '(' {
		for w.next(); w.isName() && len(columns) < maxColumns; {
			columns = append(columns, strings.ToLower(w.name()))
			if w.next() == ',' {
				w.next()
			}
		}
		if w.kind != ')' {
			return w.unexpected("the name of a column")
		}
		w.next()
	}
	if !w.is("VALUES") && !w.is("VALUE") {
		return w.unexpected("VALUES")
	}
	return w.onInsert(name, columns)
}

func (w *walker) acceptAny(keywords ...string) {
	for slices.ContainsFunc(keywords, w.is) {
		w.next()
	}
}

func (w *walker) tableName() tableName {
	if !w.isName() {
		return tableName{}
	}
	name := tableName{w.database, w.name()}
	if w.next() == '.' {
		if w.next(); !w.isName() {
			return tableName{}
		}
		name = tableName{name.table, w.name()}
		w.next()
	}
	return name
}
