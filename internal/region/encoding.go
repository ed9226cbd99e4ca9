package region

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// encodedRecord is stored and sent, so its members never change.
type encodedRecord struct {
	Kind    string `json:"kind,omitempty"`
	Key     string `json:"key,omitempty"`
	Sealed  bool   `json:"sealed,omitzero"`
	FromRow bool   `json:"from_row,omitzero"`
	// Writes group the fields by their stamps, since most have the same.
	Writes []write `json:"w,omitempty"`
}

type write struct {
	Clock  int64  `json:"c,omitzero"`
	Region ID     `json:"r,omitzero"`
	Amends int64  `json:"a,omitzero"`
	Values Values `json:"v"`
}

func (r Record) MarshalJSONTo(e *jsontext.Encoder) error {
	encoded := encodedRecord{Kind: r.Kind, Key: r.Key, Sealed: r.Sealed, FromRow: r.FromRow}
	places := make(map[Field]int, 2)
	for name, field := range r.Fields {
		shared := Field{Stamp: field.Stamp, Amends: field.Amends}
		at, found := places[shared]
		if !found {
			at, places[shared] = len(encoded.Writes), len(encoded.Writes)
			encoded.Writes = append(encoded.Writes, write{field.Clock, field.Region, field.Amends, Values{}})
		}
		encoded.Writes[at].Values[name] = field.Value
	}
	slices.SortFunc(encoded.Writes, func(a, b write) int {
		return cmp.Or(cmp.Compare(a.Clock, b.Clock), cmp.Compare(a.Region, b.Region), cmp.Compare(a.Amends, b.Amends))
	})
	return json.MarshalEncode(e, &encoded)
}

func (r *Record) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	var encoded encodedRecord
	if err := json.UnmarshalDecode(d, &encoded); err != nil {
		return err
	}
	*r = Record{Ref: Ref{encoded.Kind, encoded.Key}, Sealed: encoded.Sealed, FromRow: encoded.FromRow, Fields: map[string]Field{}}
	for _, w := range encoded.Writes {
		for name, value := range w.Values {
			r.Fields[name] = Field{Stamp: Stamp{w.Clock, w.Region}, Amends: w.Amends, Value: value}
		}
	}
	return nil
}

// Size is about the length of the record's encoding.
func (r *Record) Size() int {
	size := 64 + len(r.Key)
	for name, field := range r.Fields {
		size += 8 + len(name) + len(field.Value)
	}
	return size
}
