package files_test

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/source"
	"github.com/jaunt/jaunt/internal/source/files"
)

var update = flag.Bool("update", false, "write the .want files again")

func open(content []byte, options source.Options) (source.Source, error) {
	return files.Open(io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content))), options)
}

// describe shows all that an item has, in one line.
func describe(item source.Item) string {
	l := item.Link
	if item.Refusal != nil {
		return fmt.Sprintf("refused (%s): %v", fault.From(item.Refusal).Code, item.Refusal)
	}
	parts := []string{l.Host + "/" + l.Address.Code}
	add := func(given bool, name string, value any) {
		if at, is := value.(time.Time); is {
			value = at.Format(time.RFC3339Nano)
		}
		if given {
			parts = append(parts, fmt.Sprint(name, "=", value))
		}
	}
	var given map[string]jsontext.Value
	encoded, _ := json.Marshal(l.Fields)
	_ = json.Unmarshal(encoded, &given)
	for _, name := range slices.Sorted(maps.Keys(given)) {
		add(true, name, string(given[name]))
	}
	add(l.Others != nil, "others", l.Others)
	add(!l.CreatedAt.IsZero(), "created", l.CreatedAt)
	add(!l.UpdatedAt.IsZero(), "updated", l.UpdatedAt)
	add(l.Counted, "visits", l.Visits)
	add(l.Bots > 0, "bots", l.Bots)
	add(l.ClicksSpent > 0, "spent", l.ClicksSpent)
	add(l.Withheld != "", "withheld", l.Withheld)
	add(l.Losses != nil, "losses", l.Losses)
	return strings.Join(parts, " ")
}

// read gives the format and a line for each item, or the error.
func read(content []byte, options source.Options) string {
	s, err := open(content, options)
	var out strings.Builder
	if err == nil {
		fmt.Fprintln(&out, s.Format())
		err = s.Read(context.Background(), func(item source.Item) error {
			fmt.Fprintln(&out, item.Line, describe(item))
			return nil
		})
	}
	if err != nil {
		fmt.Fprintf(&out, "error (%s): %v\n", fault.From(err).Code, err)
	}
	return out.String()
}

func samples(t testing.TB) map[string][]byte {
	paths, _ := filepath.Glob("testdata/*")
	all := map[string][]byte{}
	for _, path := range paths {
		if extension := filepath.Ext(path); extension != ".want" && extension != ".md" {
			content, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			all[path] = content
		}
	}
	if len(all) == 0 {
		t.Fatal("there are no samples")
	}
	return all
}

func TestSamples(t *testing.T) {
	for path, content := range samples(t) {
		got := read(content, source.Options{})
		if *update {
			if err := os.WriteFile(path+".want", []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if want, err := os.ReadFile(path + ".want"); err != nil || got != string(want) {
			t.Errorf("%s gives\n%swant\n%s%v", path, got, want, err)
		}
		format, _, _ := strings.Cut(got, "\n")
		if named := read(content, source.Options{Format: format}); named != got {
			t.Errorf("%s with --format %s gives\n%s", path, format, named)
		}
	}
}
