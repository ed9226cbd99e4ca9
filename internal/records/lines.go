package records

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/sequence"
	"github.com/jaunt/jaunt/internal/text"
)

const (
	maxLineBytes = 1 << 20
	// maxOwnID leaves Jaunt's own sequences room above what an import brings, since they can never move back.
	maxOwnID = 9_000_000_000_000_000
	kinds    = "sequence, namespace, name, account, identity, space or member"
)

var errLongLine = fault.New(fault.TooLarge, "line_too_long", "the line is longer than 1 MiB; each record needs a line of its own")

// eachLine visits the lines that are not blank. A line that is too long is nil.
func eachLine(file io.Reader, visit func(number int64, line []byte) error) error {
	// PowerShell saves a command's output as UTF-16.
	in := bufio.NewReaderSize(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxLineBytes)
	for number := int64(1); ; number++ {
		line, err := in.ReadSlice('\n')
		line = bytes.TrimSpace(line)
		blank := len(line) == 0
		for errors.Is(err, bufio.ErrBufferFull) {
			_, err = in.ReadSlice('\n')
			line, blank = nil, false
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if !blank {
			if err := visit(number, line); err != nil {
				return err
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
	}
}

// parse may return a record with its refusal, whose subject is then as much as could be read.
func parse(line []byte, caller access.Caller) (r record, err error) {
	if line == nil {
		return nil, errLongLine
	}
	var head struct {
		Kind string         `json:"kind"`
		ID   jsontext.Value `json:"id"`
	}
	// Others must not be tied to whoever has the ID here, so even a broken line is read as far as it goes.
	if err := json.Unmarshal(line, &head, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)); err != nil && head.Kind == "" {
		return nil, explain(err)
	}
	var id int64
	_ = json.Unmarshal(head.ID, &id, json.StringifyNumbers(head.ID.Kind() == '"'))
	switch head.Kind {
	case "sequence":
		r = new(sequenceLine)
	case "namespace":
		r = new(namespaceLine)
	case "name":
		r = new(nameLine)
	case "account":
		r = &accountLine{ID: id}
	case "identity":
		r = new(identityLine)
	case "space":
		r = &spaceLine{ID: id}
	case "member":
		r = new(memberLine)
	case "":
		return nil, fault.Field("kind", "kind is required: "+kinds)
	default:
		return nil, fault.Field("kind", fmt.Sprintf("kind must be %s, not %q", kinds, text.Excerpt(head.Kind)))
	}
	if err := json.Unmarshal(line, r, json.RejectUnknownMembers(true)); err != nil {
		return r, explain(err)
	}
	return r, r.clean(caller)
}

func explain(err error) error {
	mistyped, found := errors.AsType[*json.SemanticError](err)
	if broken, isBroken := errors.AsType[*jsontext.SyntacticError](err); isBroken {
		return fault.New(fault.Unreadable, "unreadable_json", fmt.Sprintf("the line is not valid JSON at byte %d: %s; each record needs one whole line",
			broken.ByteOffset, text.Excerpt(broken.Err.Error())))
	}
	if !found || mistyped.JSONPointer == "" {
		return fault.New(fault.Unreadable, "unreadable_json", "the line must be one JSON object")
	}
	field := text.Excerpt(string(mistyped.JSONPointer[1:]))
	if errors.Is(err, json.ErrUnknownName) {
		return fault.New(fault.Invalid, "unknown_field", fmt.Sprintf("there is no field %q", field))
	}
	return fault.New(fault.Invalid, "wrong_type", field+" must be "+describe(mistyped.GoType))
}

func describe(t reflect.Type) string {
	switch {
	case t == nil:
		return "of another type"
	case t == reflect.TypeFor[time.Time]():
		return "an RFC 3339 time with its zone, such as 2027-01-31T09:00:00Z"
	case t.Kind() == reflect.Int64:
		return "a whole number, without quotes"
	case t.Kind() == reflect.Bool:
		return "true or false"
	case t.Kind() == reflect.Slice:
		return "a list"
	}
	return "a string"
}

// cleanTime makes a time as the store keeps it. The zero time is one that was left out.
func cleanTime(field string, t *time.Time) error {
	if *t = t.UTC().Truncate(time.Microsecond); !t.IsZero() && (t.Unix() <= 0 || t.Year() > 9999) {
		return fault.Field(field, field+" must lie after the start of 1970 and before the year 10000")
	}
	return nil
}

func checkID(field string, id int64) error {
	if id < 1 || id > maxOwnID {
		return fault.Field(field, fmt.Sprintf("%s is required, and must be from 1 to %d", field, int64(maxOwnID)))
	}
	return nil
}

func checkNext(field string, next int64) error {
	if next < 0 || next > sequence.MaxID+1 {
		return fault.Field(field, fmt.Sprintf("%s must be from 0 to %d, not %d", field, int64(sequence.MaxID+1), next))
	}
	return nil
}
