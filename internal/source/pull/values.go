package pull

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/optional"
)

// These keep a small answer from growing large when it is decoded.
const (
	maxRows     = 16000
	maxRowBytes = 256 << 10
)

// rows are the members of an array or an object, in order. Each is decoded by itself, so that a bad one spoils no other.
type rows []json.RawMessage

func (r *rows) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	opening, err := decoder.Token()
	if err != nil || opening == nil {
		return err
	}
	if _, nested := opening.(json.Delim); !nested {
		return errors.New("not a list")
	}
	for *r = (rows{}); decoder.More(); {
		if len(*r) == maxRows {
			return errors.New("too many rows")
		}
		if opening == json.Delim('{') {
			if _, err := decoder.Token(); err != nil {
				return err
			}
		}
		var row json.RawMessage
		if err := decoder.Decode(&row); err != nil {
			return err
		}
		*r = append(*r, row)
	}
	return nil
}

// decodeRow gives what it could read, also with a refusal.
func decodeRow[T any](row []byte) (decoded T, refusal error) {
	if len(row) > maxRowBytes {
		return decoded, badRow(fmt.Sprintf("the source gave a row of more than %d KiB", maxRowBytes>>10))
	}
	err := json.Unmarshal(row, &decoded)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		return decoded, badRow("the source gave a value of the wrong type for " + mismatch.Field)
	} else if err != nil {
		return decoded, badRow("the source gave a row that is not a JSON object")
	}
	return decoded, nil
}

func badRow(detail string) error { return fault.New(fault.Invalid, "invalid_row", detail) }

// count is a number or, as PHP and PostgreSQL's driver give it, a string. It is negative if it is neither.
type count int64

func (c *count) UnmarshalJSON(data []byte) error {
	if n, err := strconv.ParseUint(strings.Trim(string(data), `"`), 10, 53); err == nil {
		*c = count(n)
	} else if string(data) != "null" {
		*c = -1
	}
	return nil
}

// checker converts a row's values, and keeps the first refusal.
type checker struct{ refusal error }

func (c *checker) refuse(detail string) {
	if c.refusal == nil {
		c.refusal = badRow(detail)
	}
}

func (c *checker) count(field string, n count) int64 {
	if n < 0 {
		c.refuse("the source's " + field + " is not a count")
	}
	return int64(max(0, n))
}

// time reads one without an offset as UTC. It gives zero for none.
func (c *checker) time(field, written string) time.Time {
	if written == "" || strings.HasPrefix(written, "0000-00-00") {
		return time.Time{}
	}
	for _, layout := range []string{time.RFC3339, time.DateTime, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05"} {
		if at, err := time.Parse(layout, written); err == nil {
			return at.UTC()
		}
	}
	c.refuse("the source's " + field + " is not a time")
	return time.Time{}
}

func unlessZero[T comparable](value T) optional.Value[T] {
	var zero T
	return optional.Value[T]{Given: value != zero, Value: value}
}
