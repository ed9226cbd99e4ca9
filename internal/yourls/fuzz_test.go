package yourls

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzParameters(f *testing.F) {
	f.Add("a=1&b=%41+%zz%&a=2;3")
	f.Add("a=%41&b")
	f.Add("--b\r\nContent-Disposition: form-data; name=\"a\"\r\n\r\n1\r\n--b--\r\n")
	f.Fuzz(func(t *testing.T, body string) {
		read := func(mediaType string) (parameters, error) {
			r := httptest.NewRequestWithContext(t.Context(), http.MethodPost, Path, strings.NewReader(body))
			r.Header.Set("Content-Type", mediaType)
			return readParameters(r)
		}
		parts, _ := read("multipart/form-data; boundary=b")
		params, err := read("application/x-www-form-urlencoded")
		if max(len(parts), len(params)) > maxParameters {
			t.Fatal("too many parameters were kept")
		}
		strict, strictErr := url.ParseQuery(body)
		for name, values := range strict {
			if want := values[len(values)-1]; err == nil && strictErr == nil && name != "" && params[name] != want {
				t.Errorf("%q is %q, want %q", name, params[name], want)
			}
		}
	})
}

func FuzzTextStaysText(f *testing.F) {
	f.Add("</a>]]>&\"\\\u2028\r\n")
	f.Add("\x00\xff\uffff")
	f.Fuzz(func(t *testing.T, text string) {
		for format, decode := range map[string]func([]byte, any) error{"xml": xml.Unmarshal, "json": json.Unmarshal} {
			w := httptest.NewRecorder()
			var got struct{ A, B string }
			err := output{format: format}.write(w, &answer{status: http.StatusOK, fields: fields(str("A", text), str("B", "end"))})
			if err := errors.Join(err, decode(w.Body.Bytes(), &got)); err != nil || got.B != "end" {
				t.Fatalf("%q: %v", w.Body, err)
			}
			// What a format cannot hold is replaced.
			if got.A != text && !strings.ContainsRune(got.A, utf8.RuneError) {
				t.Errorf("%s turned %q into %q", format, text, got.A)
			}
		}
	})
}

func TestAListThatBreaksOffIsNeverWellFormed(t *testing.T) {
	broken := errors.New("the store failed")
	list := field{name: "links", members: func(add func(field)) error {
		add(str("link_1", strings.Repeat("a", 10_000)))
		return broken
	}}
	w := httptest.NewRecorder()
	err := output{format: "json"}.write(w, &answer{status: http.StatusOK, fields: fields(list, str("message", "success"))})
	if !errors.Is(err, broken) || json.Valid(w.Body.Bytes()) {
		t.Errorf("got %v after %d bytes", err, w.Body.Len())
	}
}
