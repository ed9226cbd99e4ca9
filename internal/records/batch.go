package records

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/fault"
)

// record is one line of a file.
type record interface {
	clean(access.Caller) error
	// subject names the record in a report, and tells it from every other.
	subject() string
	// related lists the other keys that place looks for in the batch's marks.
	related() []string
	want(Prefetch)
	// place stores the record unless it is there. It writes nothing if it refuses.
	place(*batch) (verdict, error)
}

// verdict is about a record that was not refused.
type verdict struct {
	added bool
	// differs names the fields in which the stored record is not like the line.
	differs []string
	note    string
}

var added = verdict{added: true}

func (v *verdict) compare(field string, same bool) {
	if !same {
		v.differs = append(v.differs, field)
	}
}

// mark is what a run remembers of a key: the line that had it, negated if that was refused, and a digest of the line.
type mark [2]int64

// entry is a line on its way through a batch.
type entry struct {
	line, digest int64
	// record is nil for a line of no known kind.
	record  record
	invalid error

	verdict verdict
	refusal error
}

// batch is one try at the transaction of some lines.
type batch struct {
	Tx
	*Import
	now time.Time
	// earlier holds the marks of past batches that matter to this one, and marks its own.
	earlier, marks map[string]mark
	line           int64
}

var errDryRun = errors.New("a dry run stores nothing")

func (b *batch) markOf(key string) (m mark, found bool) {
	if m, found = b.marks[key]; !found {
		m, found = b.earlier[key]
	}
	return m, found
}

func (b *batch) settle(e *entry) {
	if e.verdict, e.refusal = (verdict{}), e.invalid; e.record == nil {
		return
	}
	key := e.record.subject()
	if m, _ := b.markOf(key); m[0] > 0 {
		if e.refusal == nil && m[1] != e.digest {
			e.refusal = fault.New(fault.Conflict, "repeated", fmt.Sprintf("line %d has it too, with other fields", m[0]))
		}
		return
	}
	if b.line = e.line; e.refusal == nil {
		e.verdict, e.refusal = e.record.place(b)
	}
	if b.marks[key] = (mark{e.line, e.digest}); e.refusal != nil {
		b.marks[key] = mark{-e.line}
	}
}

// need checks a record that the line names. If the file's was refused, the one that has its ID here is another.
func (b *batch) need(subject string, stored bool) error {
	kind, _, _ := strings.Cut(subject, " ")
	switch m, found := b.markOf(subject); {
	case m[0] < 0:
		return fault.New(fault.Conflict, kind+"_refused", fmt.Sprintf("%s was refused on line %d", subject, -m[0]))
	case !found && !stored:
		return fault.New(fault.NotFound, kind+"_not_found", fmt.Sprintf("there is no %s, on this server or on an earlier line", subject))
	}
	return nil
}

func (b *batch) needAccount(id int64) error {
	_, stored := b.Account(id)
	return b.need(accountSubject(id), stored)
}

// hold remembers something that a record takes, such as a handle. Only a dry run needs that, since it stores nothing.
func (b *batch) hold(key string) {
	if b.DryRun {
		b.marks[key] = mark{b.line}
	}
}

func (b *batch) held(key string) bool {
	_, found := b.markOf(key)
	return found
}

func errTaken(what, written string) error {
	return fault.New(fault.Conflict, what+"_taken", fmt.Sprintf("the %s %q is taken", what, written))
}

func errIDTaken(format string, args ...any) error {
	return fault.New(fault.Conflict, "id_taken", "the ID belongs to "+fmt.Sprintf(format, args...))
}

var errIDReleased = fault.New(fault.Conflict, "id_released", "the ID was given up on this server, and is never used again")

// isSame tells whether a line is about the stored record with its ID. The time of its making never changes, so that
// decides. A line without one must be alike in its name.
func isSame(lineMade, storedMade time.Time, alike bool) bool {
	if lineMade.IsZero() {
		return alike
	}
	return lineMade.Equal(storedMade)
}

func formatTime(t time.Time) string { return t.Format(time.RFC3339) }
