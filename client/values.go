package client

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"unicode/utf8"
)

// Optional is a field that is absent (the zero value), [Null], or [Set] to a value.
type Optional[T any] struct {
	value   T
	present bool
	null    bool
}

// Set returns a field that has the value.
func Set[T any](value T) Optional[T] { return Optional[T]{value: value, present: true} }

// Null returns a field that is sent as null: it clears a text or a list, and means "never" for an expiry.
func Null[T any]() Optional[T] { return Optional[T]{present: true, null: true} }

// IsZero reports whether the field is absent.
func (o Optional[T]) IsZero() bool { return !o.present }

// MarshalJSON writes the value, or null if there is none.
func (o Optional[T]) MarshalJSON() ([]byte, error) {
	if o.null || !o.present {
		return []byte("null"), nil
	}
	return json.Marshal(o.value)
}

// checkUTF8 refuses what the JSON encoder would silently alter. It walks the whole value, so no field is forgotten.
func checkUTF8[T any](body T) error { return checkTexts(reflect.ValueOf(body)) }

func checkTexts(value reflect.Value) (err error) {
	switch value.Kind() {
	case reflect.String:
		return checkText(value.String())
	case reflect.Slice:
		if value.Type() == reflect.TypeFor[json.RawMessage]() {
			return checkText(string(value.Bytes()))
		}
		for i := 0; i < value.Len() && err == nil; i++ {
			err = checkTexts(value.Index(i))
		}
	case reflect.Map:
		for entry := value.MapRange(); err == nil && entry.Next(); {
			err = cmp.Or(checkTexts(entry.Key()), checkTexts(entry.Value()))
		}
	case reflect.Struct:
		for i := 0; i < value.NumField() && err == nil; i++ {
			err = checkTexts(value.Field(i))
		}
	}
	return err
}

func checkText(text string) error {
	if !utf8.ValidString(text) {
		return fmt.Errorf("the text %.80q is not valid UTF-8", text)
	}
	return nil
}
