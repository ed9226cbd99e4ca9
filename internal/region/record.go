package region

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// The end of a field's name may choose how it merges.
const (
	// A flag is On or empty, and raising it wins over any lowering that had not seen that.
	flagMark = "!"
	// A counter is a number that only grows.
	counterMark = "+"
	// FirstMark is for a field whose earliest write counts, such as a claim that two regions both made.
	FirstMark = "<"

	On = "1"
)

// Ref names a record.
type Ref struct{ Kind, Key string }

// Values are a thing's fields. One that is absent is empty, and so is the number 0.
type Values map[string]string

// Record is all that the regions know of one thing.
type Record struct {
	Ref
	Fields map[string]Field
	// Sealed says that the thing was erased, and that the fields are what may stay of it.
	Sealed bool
	// FromRow says that no record is kept, and that this one was read from a row that predates the regions.
	FromRow bool
}

type Field struct {
	Stamp
	// Amends counts corrections, which replace the value but not its place among other writes.
	Amends int64
	Value  string
}

// yieldsTo orders the versions of the field with a name.
func (f Field) yieldsTo(other Field, name string) bool {
	byStamp := f.Compare(other.Stamp)
	if strings.HasSuffix(name, FirstMark) {
		byStamp = -byStamp
	}
	return cmp.Or(byStamp, cmp.Compare(f.Amends, other.Amends), cmp.Compare(f.Value, other.Value)) < 0
}

func (r *Record) IsEmpty() bool { return len(r.Fields) == 0 && !r.Sealed }

// Clone returns a record that may be changed.
func (r *Record) Clone() Record {
	clone := *r
	clone.Fields = make(map[string]Field, len(r.Fields))
	maps.Copy(clone.Fields, r.Fields)
	return clone
}

func (r *Record) Equal(other *Record) bool {
	return r.Sealed == other.Sealed && maps.Equal(r.Fields, other.Fields)
}

// Merge is commutative, associative and idempotent, and changes neither record.
func Merge(a, b Record) Record {
	// A kept record began as a copy of the row, so where they differ the row was damaged.
	switch order := cmp.Compare(a.standing(), b.standing()); {
	case order > 0:
		return a
	case order < 0:
		return b
	}
	merged := a.Clone()
	for name, field := range b.Fields {
		if own, found := merged.Fields[name]; !found || own.yieldsTo(field, name) {
			merged.Fields[name] = field
		}
	}
	return merged
}

func (r *Record) standing() int {
	switch {
	case r.Sealed:
		return 3
	case r.IsEmpty():
		return 0
	case r.FromRow:
		return 1
	}
	return 2
}

func (r *Record) Values() Values {
	values := make(Values, len(r.Fields))
	for name, field := range r.Fields {
		if field.Value != "" {
			values[withoutSlot(name)] = field.Value
		}
	}
	return values
}

// withoutSlot gives the flag that a field is one region's slot of, and any other name as it is.
func withoutSlot(name string) string {
	if flag := strings.TrimRight(name, "0123456789"); strings.HasSuffix(flag, flagMark) {
		return flag
	}
	return name
}

// Set writes a field. A name that holds a user's text must end in something else, so that it chooses no way to merge.
func (r *Record) Set(name, value string, at Stamp) {
	switch {
	case strings.HasSuffix(name, counterMark):
		if count, _ := strconv.ParseInt(value, 10, 64); count > r.Fields[name].Amends {
			r.Fields[name] = Field{Amends: count, Value: value}
		}
	case !strings.HasSuffix(name, flagMark):
		r.Fields[name] = Field{Stamp: at, Value: value}
	case value != "":
		r.Fields[name+strconv.FormatInt(int64(at.Region), 10)] = Field{Stamp: at, Value: On}
	default:
		for slot, field := range r.Fields {
			if withoutSlot(slot) == name && field.Value != "" {
				r.Amend(slot, "")
			}
		}
	}
}

// SetChanged writes the fields that differ between two states of the thing.
func (r *Record) SetChanged(before, after Values, at Stamp) {
	for name, value := range after {
		if before[name] != value {
			r.Set(name, value, at)
		}
	}
	for name, value := range before {
		if _, stays := after[name]; !stays && value != "" {
			r.Set(name, "", at)
		}
	}
}

// Amend replaces a value, and loses to any write that would have replaced the old one.
func (r *Record) Amend(name, value string) {
	field := r.Fields[name]
	r.Fields[name] = Field{Stamp: field.Stamp, Amends: field.Amends + 1, Value: value}
}

// Latest is the highest clock of any field.
func (r *Record) Latest() (clock int64) {
	for _, field := range r.Fields {
		clock = max(clock, field.Clock)
	}
	return clock
}

// HasWriteAfter reports whether a stamp's region wrote any field later than that.
func (r *Record) HasWriteAfter(at Stamp) bool {
	for _, field := range r.Fields {
		if field.Region == at.Region && field.Clock > at.Clock {
			return true
		}
	}
	return false
}

// Sum is equal for equal records, in every region.
func (r *Record) Sum() uint64 {
	text := fmt.Appendf(nil, "%q %q %t", r.Kind, r.Key, r.Sealed)
	for _, name := range slices.Sorted(maps.Keys(r.Fields)) {
		field := r.Fields[name]
		text = fmt.Appendf(text, " %d:%s %d %d %d %d:%s", len(name), name, field.Clock, field.Region, field.Amends, len(field.Value), field.Value)
	}
	sum := sha256.Sum256(text)
	return binary.BigEndian.Uint64(sum[:])
}
