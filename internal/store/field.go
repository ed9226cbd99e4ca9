package store

import (
	"bytes"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
)

// micros stores a time as microseconds since 1970, and the zero time as 0.
type micros time.Time

func toMicros(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMicro()
}

func (m *micros) Value() (driver.Value, error) { return toMicros(time.Time(*m)), nil }

func (m *micros) Scan(stored any) error {
	n, err := scanNumber(stored)
	if *m = (micros{}); n != 0 {
		*m = micros(time.UnixMicro(n).UTC())
	}
	return err
}

func scanNumber(stored any) (int64, error) {
	if n, ok := stored.(int64); ok {
		return n, nil
	}
	var n sql.NullInt64
	err := n.Scan(stored)
	return n.Int64, err
}

// jsonText stores a value as JSON, and an empty one as no text at all.
type jsonText[T any] struct{ value *T }

func asJSON[T any](value *T) jsonText[T] { return jsonText[T]{value} }

func (j jsonText[T]) Value() (driver.Value, error) {
	encoded, err := json.Marshal(j.value, json.Deterministic(true))
	if string(encoded) == "{}" || string(encoded) == "[]" {
		return "", nil
	}
	return string(encoded), err
}

func (j jsonText[T]) Scan(stored any) error {
	encoded, err := scanText(stored)
	if err != nil {
		return err
	}
	if *j.value = *new(T); len(encoded) == 0 {
		return nil
	}
	return json.Unmarshal(encoded, j.value)
}

// scanText returns bytes that may belong to the driver.
func scanText(stored any) ([]byte, error) {
	switch s := stored.(type) {
	case string:
		return []byte(s), nil
	case []byte:
		return s, nil
	}
	return nil, fmt.Errorf("expected text, not %T", stored)
}

// rawText stores bytes that are UTF-8 as text.
type rawText []byte

func (r *rawText) Value() (driver.Value, error) { return string(*r), nil }

func (r *rawText) Scan(stored any) error {
	text, err := scanText(stored)
	*r = append(rawText(nil), text...)
	return err
}

// numberList stores numbers between spaces.
type numberList []int64

func (l *numberList) Value() (driver.Value, error) {
	text := make([]byte, 0, 32)
	for i, n := range *l {
		if i > 0 {
			text = append(text, ' ')
		}
		text = strconv.AppendInt(text, n, 10)
	}
	return string(text), nil
}

func (l *numberList) Scan(stored any) error {
	text, err := scanText(stored)
	*l = nil
	for digits := range bytes.FieldsSeq(text) {
		n, err := strconv.ParseInt(string(digits), 10, 64)
		if err != nil {
			return err
		}
		*l = append(*l, n)
	}
	return err
}

// argument turns a pointer to a field into its value, sparing database/sql the reflection.
func argument(field any) (driver.Value, error) {
	switch f := field.(type) {
	case *int64:
		return *f, nil
	case *string:
		return *f, nil
	case *[]byte:
		return *f, nil
	case *bool:
		if *f {
			return int64(1), nil
		}
		return int64(0), nil
	case driver.Valuer:
		return f.Value()
	}
	return nil, fmt.Errorf("no column can hold a %T", field)
}

func argumentBytes(value driver.Value) int {
	switch v := value.(type) {
	case string:
		return len(v)
	case []byte:
		return len(v)
	}
	return 0
}
