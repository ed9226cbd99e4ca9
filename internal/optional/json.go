package optional

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// IsZero lets omitzero leave out a value that is absent.
func (v Value[T]) IsZero() bool { return !v.Given }

func (v Value[T]) MarshalJSONTo(e *jsontext.Encoder) error { return json.MarshalEncode(e, v.Value) }

func (v *Value[T]) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	v.Given = true
	return json.UnmarshalDecode(d, &v.Value)
}
