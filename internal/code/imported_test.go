package code

import (
	"net/url"
	"testing"
)

func FuzzImported(f *testing.F) {
	for _, seed := range []string{"a b", "50%", "cafe\u0301", "a/../b", "/a", "@a", "a\n", "\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, written string) {
		kept, err := Imported(written)
		if _, strictErr := Custom(written); err != nil {
			if strictErr == nil {
				t.Fatalf("%q may be chosen, but not imported: %v", written, err)
			}
			return
		}
		requested, ok := AppendDecoded(nil, []byte((&url.URL{Path: kept}).EscapedPath()))
		if !ok || string(requested) != kept || Reserved(requested) {
			t.Errorf("a request for %q asks for %q", kept, requested)
		}
	})
}
