package merge

import (
	"fmt"
	"maps"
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
		if err := json.Unmarshal([]byte(encoded), &value, verbatim); err != nil {
			panic(fmt.Errorf("read a field: %w", err))
		}
	}
	return value
}

// orderOf names the field that lists an object's members as they were written, unless that is how gather would.
func orderOf(field string) string { return "order of " + field }

// spreadInOrder is spread for an object that its owner gets back byte for byte.
func spreadInOrder(v region.Values, field string) {
	object := v[field]
	spread(v, field)
	sorted := maps.Clone(v)
	if gather(sorted, field); sorted[field] == object {
		return
	}
	names, reader := []jsontext.Value{}, jsontext.NewDecoder(strings.NewReader(object), verbatim)
	_, _ = reader.ReadToken() // spread has read the whole object.
	for reader.PeekKind() == '"' {
		name, _ := reader.ReadValue()
		names = append(names, name.Clone())
		_ = reader.SkipValue()
	}
	v[orderOf(field)] = encode(&names)
}

// gatherInOrder puts last the members that other regions have added meanwhile.
func gatherInOrder(v region.Values, field string) {
	var members []string
	for _, written := range decode[[]jsontext.Value](v[orderOf(field)]) {
		if name := member(field, decode[string](string(written))); v[name] != "" {
			members = append(members, string(written)+":"+v[name])
			delete(v, name)
		}
	}
	if gather(v, field); v[field] != "" {
		members = append(members, v[field][1:len(v[field])-1])
	}
	if len(members) > 0 {
		v[field] = "{" + strings.Join(members, ",") + "}"
	}
}
