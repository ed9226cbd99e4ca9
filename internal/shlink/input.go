package shlink

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/shlinkrule"
	"github.com/jaunt/jaunt/internal/text"
)

// maxBodyBytes is several times the largest link.
const maxBodyBytes = 1 << 20

// input reads the fields of a query or a body as loosely as PHP does, and gathers the names of those that are wrong.
// A field that is null is given, as its zero.
type input struct {
	fields          map[string]jsontext.Value
	invalid, causes []string
}

// queryInput takes the last of repeated parameters, and makes lists of name[] and name[0].
func queryInput(query url.Values) *input {
	in := &input{fields: map[string]jsontext.Value{}}
	lists := map[string][]string{}
	for _, key := range slices.Sorted(maps.Keys(query)) {
		if name, _, indexed := strings.Cut(key, "["); indexed {
			lists[name] = append(lists[name], query[key]...)
		} else {
			in.fields[key] = encoded(in, key, query[key][len(query[key])-1])
		}
	}
	for name, values := range lists {
		in.fields[name] = encoded(in, name, values)
	}
	return in
}

func encoded[T string | []string](in *input, name string, value T) jsontext.Value {
	raw, err := json.Marshal(value)
	if err != nil {
		in.reject(text.Excerpt(name), "is not valid UTF-8")
		raw, _ = json.Marshal(value, lenient)
	}
	return raw
}

func (c *call) body() (*input, error) {
	raw, err := io.ReadAll(io.LimitReader(c.r.Body, maxBodyBytes+1))
	switch {
	case len(raw) > maxBodyBytes:
		return nil, fault.New(fault.TooLarge, "body_too_large", "the body is larger than the limit of 1 MiB")
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, malformedBody("the body arrived too slowly")
	case err != nil:
		return nil, malformedBody("the body cannot be read: " + err.Error())
	}
	return bodyInput(raw)
}

func bodyInput(raw []byte) (*input, error) {
	in := &input{}
	// PHP writes an empty object as [].
	if raw = bytes.TrimSpace(raw); len(raw) == 0 || string(raw) == "[]" {
		return in, nil
	}
	if raw[0] != '{' {
		return nil, malformedBody("the body must be a JSON object")
	}
	if err := json.Unmarshal(raw, &in.fields, jsontext.AllowDuplicateNames(true)); err != nil {
		return nil, malformedBody("the body is not valid JSON: " + text.Shorten(strings.TrimPrefix(err.Error(), "jsontext: "), 200))
	}
	return in, nil
}

func (in *input) reject(name, cause string) {
	if !slices.Contains(in.invalid, name) {
		in.invalid, in.causes = append(in.invalid, name), append(in.causes, name+" "+cause)
	}
}

func (in *input) err() error {
	if len(in.invalid) == 0 {
		return nil
	}
	return invalidData(strings.Join(in.causes, "; "), in.invalid...)
}

func (in *input) has(name string) bool   { return in.fields[name] != nil }
func (in *input) isSet(name string) bool { return in.has(name) && in.fields[name].Kind() != 'n' }

// text also takes a number or a boolean, as it was written.
func (in *input) text(name string) (value string) {
	switch raw := in.fields[name]; raw.Kind() {
	case '"':
		_ = json.Unmarshal(raw, &value) // It has been parsed before.
	case '0', 't', 'f':
		value = string(raw)
	case '[', '{':
		in.reject(name, "must be a single value")
	}
	return value
}

func (in *input) trimmed(name string) string { return strings.TrimSpace(in.text(name)) }

func (in *input) required(name string) string {
	value := in.trimmed(name)
	if value == "" {
		in.reject(name, "is required")
	}
	return value
}

func (in *input) list(name string) (values []string) {
	if in.isSet(name) && json.Unmarshal(in.fields[name], &values) != nil {
		in.reject(name, "must be a list of texts")
	}
	return values
}

// number is 0 if the field is absent or empty.
func (in *input) number(name string, least int64) int64 {
	written := in.trimmed(name)
	value, err := strconv.ParseInt(written, 10, 64)
	if written != "" && (err != nil || value < least) {
		in.reject(name, fmt.Sprintf("must be a whole number from %d, not %q", least, text.Excerpt(written)))
		return 0
	}
	return value
}

func (in *input) flag(name string) optional.Value[bool] {
	switch written := strings.ToLower(in.trimmed(name)); written {
	case "true", "1":
		return optional.Of(true)
	case "false", "0":
		return optional.Of(false)
	case "":
	default:
		in.reject(name, fmt.Sprintf("must be true or false, not %q", text.Excerpt(written)))
	}
	return optional.Value[bool]{}
}

// choice is empty if the field is.
func (in *input) choice(name string, choices ...string) string {
	value := in.text(name)
	if value != "" && !slices.Contains(choices, value) {
		in.reject(name, fmt.Sprintf("must be one of %s, not %q", strings.Join(choices, ", "), text.Excerpt(value)))
	}
	return value
}

// date is zero if the field is absent or empty.
func (in *input) date(name string) time.Time {
	written := in.trimmed(name)
	if written == "" {
		return time.Time{}
	}
	// The + of an offset arrives as a space when the query was typed by hand.
	if day, clock, found := strings.Cut(written, "T"); found {
		written = day + "T" + strings.Replace(clock, " ", "+", 1)
	}
	at, err := shlinkrule.ParseDate(written)
	if err != nil {
		in.reject(name, "is wrong: "+err.Error())
		return time.Time{}
	}
	return *at
}

// period ends after the whole second of endDate, since dates are shown without fractions.
func (in *input) period() (from, to time.Time) {
	if from, to = in.date("startDate"), in.date("endDate"); !to.IsZero() {
		to = to.Truncate(time.Second).Add(time.Second)
	}
	return from, to
}

// order reads "field", "field-ASC" or "field-DESC".
func (in *input) order() (field string, descending bool) {
	field, direction, _ := strings.Cut(in.text("orderBy"), "-")
	if direction != "" && direction != "ASC" && direction != "DESC" {
		in.reject("orderBy", fmt.Sprintf("must end in -ASC or -DESC, not in %q", text.Excerpt(direction)))
	}
	return field, direction == "DESC"
}
