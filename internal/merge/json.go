package merge

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/jaunt/jaunt/internal/region"
)

// Members keep their bytes, since an application's attributes come back as they were given.
var verbatim = json.JoinOptions(jsontext.PreserveRawStrings(true), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// spread replaces a field that holds a JSON object by one for each member, so that they merge one by one.
func spread(v region.Values, field string) {
	object := v[field]
	if delete(v, field); object == "" {
		return
	}
	var members map[string]jsontext.Value
	if err := json.Unmarshal([]byte(object), &members, verbatim); err != nil {
		panic(fmt.Errorf("the stored %s is no JSON object: %w", field, err))
	}
	for name, value := range members {
		v[member(field, name)] = string(value)
	}
}

func member(field, name string) string { return field + "[" + name + "]" }

// gather undoes spread.
func gather(v region.Values, field string) {
	members := map[string]jsontext.Value{}
	for name, value := range v {
		if rest, is := strings.CutPrefix(name, field+"["); is && strings.HasSuffix(rest, "]") {
			if delete(v, name); value != "" {
				members[rest[:len(rest)-1]] = jsontext.Value(value)
			}
		}
	}
	if len(members) > 0 {
		v[field] = encode(&members)
	}
}

// encode and decode panic, which undoes the write, and parks a record that came from elsewhere.
func encode[T any](value *T) string {
	encoded, err := json.Marshal(value, verbatim, json.Deterministic(true))
	if err != nil {
		panic(fmt.Errorf("encode a field: %w", err))
	}
	return string(encoded)
}

func decode[T any](encoded string) (value T) {
	if encoded != "" {
		if err := json.Unmarshal([]byte(encoded), &value); err != nil {
			panic(fmt.Errorf("read a field: %w", err))
		}
	}
	return value
}
