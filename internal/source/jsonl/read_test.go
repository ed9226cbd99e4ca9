package jsonl

import (
	"bytes"
	"io"
	"testing"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/source"
)

func FuzzRead(f *testing.F) {
	f.Add([]byte(`{"jaunt":1,"code":"a","url":"https://example.com","rules":[{"when":{"os":["iOS"]},"url":"x"}]}` + "\n\n{\n"))
	f.Add([]byte("\xff\xfe{\x00}\x00\n\x00"))
	f.Fuzz(func(t *testing.T, file []byte) {
		opened, err := Open(io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file))))
		if err == nil {
			last := int64(0)
			err = opened.Read(t.Context(), func(item source.Item) error {
				if item.Line <= last || item.Refusal == nil && item.Link.Visits < 0 {
					t.Errorf("after line %d came %+v", last, item)
				}
				last = item.Line
				return nil
			})
		}
		if !fault.Settled(err) {
			t.Errorf("the error names no cause: %v", err)
		}
	})
}
