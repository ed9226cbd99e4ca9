package transfer_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

func TestMain(m *testing.M) { servers.Main(m) }

var (
	store  = client.ImportOptions{}
	dryRun = client.ImportOptions{DryRun: true}
	verify = client.ImportOptions{Verify: true}
)

type result struct {
	client.ImportSummary
	// rows are "line outcome code".
	rows    []string
	details string
}

func clientOf(t *testing.T, s *apitest.Server) *client.Client {
	t.Helper()
	c, err := client.New(s.URL, s.Secret())
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func send(t *testing.T, s *apitest.Server, file string, o client.ImportOptions) (r result) {
	t.Helper()
	o.Row = func(row client.RowReport) error {
		r.rows, r.details = append(r.rows, fmt.Sprint(row.Line, " ", row.Outcome, " ", row.Code)), r.details+row.Detail+"\n"
		return nil
	}
	var err error
	if r.ImportSummary, err = clientOf(t, s).Import(t.Context(), strings.NewReader(file), client.FileOptions{}, o); err != nil {
		t.Fatal(err)
	}
	return r
}

// is leaves the format and the notes out.
func (r result) is(t *testing.T, want client.ImportSummary, rows ...string) result {
	t.Helper()
	want.Format, want.Notes = r.Format, r.Notes
	if !reflect.DeepEqual(r.ImportSummary, want) || !reflect.DeepEqual(r.rows, rows) {
		t.Errorf("got %+v with %q\nwant %+v with %q\n%s", r.ImportSummary, r.rows, want, rows, r.details)
	}
	return r
}

func export(t *testing.T, s *apitest.Server, q client.ExportQuery, format client.ExportFormat) string {
	t.Helper()
	var file strings.Builder
	if err := clientOf(t, s).Export(t.Context(), &file, q, format); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in %q", part, text)
		}
	}
}

// editor may write to the first space, and is no administrator.
func editor(t *testing.T, s *apitest.Server) *apitest.Server {
	t.Helper()
	return s.WithKey(t, `{"space": 1, "role": "editor"}`)
}
