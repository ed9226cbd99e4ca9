package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/text"
)

func unreadable(detail string) error { return fault.New(fault.Invalid, "unreadable_file", detail) }

// malformed leaves refusals and failures of the disk as they are.
func malformed(language string, line int64, err error) error {
	_, refusal := errors.AsType[*fault.Error](err)
	if _, disk := errors.AsType[*fs.PathError](err); refusal || disk {
		return err
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return unreadable(fmt.Sprintf("the %s ends too early, on line %d; the file has been cut off", language, line))
	}
	return unreadable(fmt.Sprintf("the %s is broken on line %d: %s", language, line, cause(err)))
}

// cause drops what a JSON error says of the place, which may be as long as the file.
func cause(err error) string {
	if syntax, is := errors.AsType[*jsontext.SyntacticError](err); is && syntax.Err != nil {
		err = syntax.Err
	}
	return text.Shorten(err.Error(), 200)
}
