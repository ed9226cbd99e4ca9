package integration_test

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

func connect(t *testing.T, s *apitest.Server) *client.Client {
	c, err := client.New(s.URL, s.Key)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func export(t *testing.T, s *apitest.Server) string {
	t.Helper()
	body, err := connect(t, s).ExportRecords(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer body.Close()
	all, err := io.ReadAll(body)
	if err != nil {
		t.Fatal(err)
	}
	return string(all)
}

// load imports a file after a dry run, which must store nothing and foretell the outcome. That is given as "line:code"
// for each report, and then the counts of added, present, changed and refused lines.
func load(t *testing.T, s *apitest.Server, file, want string) {
	t.Helper()
	before := export(t, s)
	for _, dryRun := range []bool{true, false} {
		if export(t, s) != before {
			t.Fatal("the dry run changed the records")
		}
		var got, details string
		sum, err := connect(t, s).ImportRecords(t.Context(), strings.NewReader(file), dryRun, client.Watcher{Row: func(row client.RowReport) error {
			got, details = got+fmt.Sprintf("%d:%s ", row.Line, row.Code), details+fmt.Sprintln(row)
			return nil
		}})
		if got += fmt.Sprint(sum.Added, sum.Present, sum.Changed, sum.Refused); err != nil || got != want {
			t.Fatalf("with dry run %t, got %q and %v; want %q\n%s", dryRun, got, err, want, details)
		}
	}
}

const everyField = `{"kind":"sequence","name":"orders","next":5000,"start":10,"step":7,"created_at":"2020-01-01T00:00:00Z"}
{"kind":"namespace","name":"nicks","folding":"handle","ids":"generated","next":90,"created_at":"2020-01-02T00:00:00Z"}
{"kind":"name","namespace":"nicks","id":5,"type":"user","name":"Ada","created_at":"2020-01-03T00:00:00Z"}
{"kind":"name","namespace":"nicks","id":6,"type":"user","name":"ada","created_at":"2020-01-03T00:00:00Z","released_at":"2020-01-04T00:00:00Z"}
{"kind":"account","id":42,"username":"Ada","role":"member","email":"ada@example.com","created_at":"2020-01-05T00:00:00.000001Z","updated_at":"2020-01-06T00:00:00Z"}
{"kind":"account","id":10001,"role":"visitor","banned":true,"created_at":"2020-01-05T00:00:00Z","updated_at":"2020-01-05T00:00:00Z"}
{"kind":"identity","account":42,"provider":"github","subject":"007","created_at":"2020-01-07T00:00:00Z"}
{"kind":"space","id":7,"handle":"acme","handle_type":"url","owner":42,"owner_since":"2020-01-09T00:00:00Z","creator":9,"type":"team","name":"Acme","description":"a\nb","public":true,"by_service":true,"flags":["banned","bit20"],"attributes":{"n":12345678901234567890.10,"s":"\u00e9"},"created_at":"2020-01-08T00:00:00Z","updated_at":"2020-01-10T00:00:00Z"}
{"kind":"member","space":7,"account":10001,"role":"owner","created_at":"2020-01-11T00:00:00Z"}
`

func TestEveryFieldRoundTrips(t *testing.T) {
	t.Parallel()
	apitest.Run(t, func(t *testing.T, s *apitest.Server) {
		// Absences are cached too.
		s.Call(t, "GET /accounts/42", "").Has(t, 404)
		s.Call(t, "GET /spaces/acme", "").Has(t, 404)
		load(t, s, everyField, "9 0 0 0")
		load(t, s, everyField, "0 9 0 0")
		s.Call(t, "GET /accounts/42", "").Shows(t, 200, `"Ada"`)
		s.Call(t, "GET /spaces/acme", "").Shows(t, 200, "[42,10001]")
		s.Call(t, "GET /audit", "").Shows(t, 200, "sequence.moved", "account.banned", "identity.attached", "space.created", "member.set")
		exported := export(t, s)
		fresh := apitest.Start(t, "")
		load(t, fresh, exported, "9 5 0 0")
		for line := range strings.Lines(everyField) {
			if !strings.Contains(export(t, fresh), line) {
				t.Errorf("the line was lost on the way:\n%s\n%s", line, exported)
			}
		}
		fresh.Call(t, "POST /names/nicks", `{"name": "new"}`).Shows(t, 201, `"id":90`)
		fresh.Call(t, "POST /sequences/orders/next", "{}").Shows(t, 200, "5000")
	})
}

func TestManyLinesSpanBatchesAndPages(t *testing.T) {
	t.Parallel()
	apitest.Run(t, func(t *testing.T, s *apitest.Server) {
		var file strings.Builder
		for _, format := range []string{
			`{"kind": "account", "id": %d, "username": "u%[1]d"}`, `{"kind": "identity", "account": %d, "provider": "p", "subject": "%[1]d"}`,
			`{"kind": "space", "id": %d, "handle": "s%[1]d", "owner": %[1]d}`, `{"kind": "member", "space": %d, "account": 2, "role": "owner"}`,
			`{"kind": "name", "namespace": "n", "id": %d, "name": "n%[1]d"}`,
		} {
			for id := 2; id < 262; id++ {
				fmt.Fprintf(&file, format+"\n", id)
			}
		}
		file.WriteString(`{"kind": "account", "id": 900, "username": "U2"}
{"kind": "space", "id": 900, "handle": "S2", "owner": 2}
{"kind": "account", "id": 2}`)
		load(t, s, file.String(), "1301:username_taken 1302:handle_taken 1303:repeated 1299 1 0 3")
		load(t, s, export(t, s), "0 1305 0 0")
	})
}

func TestClashesOverwriteNothing(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "")
	s.NewUser(t, "local")
	gone := s.NewUser(t, "gone")
	s.Call(t, fmt.Sprint("DELETE /accounts/", gone.ID), "").Has(t, 204)
	load(t, s, strings.Join([]string{
		"\ufeff" + `{"kind": "account", "id": 10001, "username": "other"}`,
		`{"kind": "identity", "account": 10001, "provider": "p", "subject": "other"}`,
		`{"kind": "account", "id": 10002}`,
		`{"kind": "account", "username": 5, "id": 10000}`,
		`{"kind": "space", "id": 5, "handle": "five", "owner": 10000}`,
		"",
		`{"kind": "account", "id": 50}`,
		`{"kind": "space", "id": 1, "handle": "theirs", "owner": 50}`,
		`{"kind": "member", "space": 1, "account": 50, "role": "owner"}`,
		`{"kind": "space", "id": 6, "handle": "six", "owner": 51}`,
		`{"kind": "account", "id": 52, "password": "x"}`,
		`{"kind": "account", "id": 9007199254740991}`,
		`{"kind": "account", "id": 53, "created_at": "2020-01-01 00:00"}`,
		`{"kind": "link"}`, `[1]`, `{"kind": `, strings.Repeat("x", 3<<20),
		`{"kind": "sequence", "name": "jaunt.links", "next": 5}`,
		`{"kind": "namespace", "name": "n", "folding": "Handle"}`,
		`{"kind": "name", "namespace": "n", "id": 1, "name": "a"}`,
	}, "\r\n"), "1:id_taken 2:account_refused 3:id_released 4:wrong_type 5:account_refused 8:id_taken 9:space_refused 10:account_not_found "+
		"11:unknown_field 12:invalid_id 13:wrong_type 14:invalid_kind 15:unreadable_json 16:unreadable_json 17:line_too_long "+
		"18:reserved_sequence 19:invalid_folding 20:namespace_refused 1 0 0 18")
	load(t, s, `{"kind": "account", "id": 10000, "username": "root", "role": "administrator"}`, "1:differs 0 0 1 0")
	s.Call(t, "GET /accounts/10000", "").Shows(t, 200, `"admin"`)
	s.Call(t, "GET /accounts/10001", "").Shows(t, 200, `"local"`)
}

func TestLeasedIDsAreNotGiven(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "")
	s.NewUser(t, "before")
	s.Call(t, "POST /sequences", `{"name": "orders"}`).Has(t, 201)
	s.Call(t, "POST /sequences/orders/next", "{}").Has(t, 200)
	load(t, s, `{"kind": "account", "id": 10002}
{"kind": "account", "id": 10020}
{"kind": "sequence", "name": "orders", "next": 50}`, "3:ids_overlap 3 0 0 0")
	ids := []int64{s.NewUser(t, "after").ID}
	s.Call(t, "POST /sequences/orders/next", "{}").Shows(t, 200, "[50]")
	s.Restart()
	if ids = append(ids, s.NewUser(t, "restarted").ID); !slices.Equal(ids, []int64{10021, 10022}) {
		t.Errorf("the next accounts have the IDs %d", ids)
	}
}

func TestAStrangersAccountGainsNoIdentity(t *testing.T) {
	t.Parallel()
	apitest.Run(t, func(t *testing.T, s *apitest.Server) {
		s.Call(t, "POST /accounts", `{"role": "visitor"}`).Shows(t, 201, `"id":10001`)
		const identity = "\n" + `{"kind": "identity", "account": 10001, "provider": "p", "subject": "s"}`
		load(t, s, `{"kind": "account", "id": 10001}`+identity, "1:id_taken 2:account_refused 0 0 0 2")
		for _, broken := range []string{`"username": "Jos` + "\xe9" + `", "id": 10001}`, `"id": 10001, "username": "a"b"}`} {
			load(t, s, `{"kind": "account", `+broken+identity, "1:unreadable_json 2:account_refused 0 0 0 2")
		}
		load(t, s, `{"kind": "account", "id": 43}`, "1 0 0 0")
		load(t, s, `{"kind": "account", "id": 43}`, "0 1 0 0")
	})
}

func TestRefusedLinesKeepTheirIDs(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "")
	load(t, s, `{"kind": "account", "id": 10001, "email": "none"}
{"kind": "space", "id": 2, "owner": 10000}
{"kind": "name", "namespace": "n", "id": 1, "name": ""}`, "1:invalid_email 2:invalid_handle 3:invalid_name 0 0 0 3")
	s.Call(t, "POST /accounts", "{}").Shows(t, 201, `"id":10002`)
	s.Call(t, "POST /spaces", `{"handle": "next"}`).Shows(t, 201, `"id":3`)
	s.Call(t, "POST /names/n", `{"name": "next"}`).Shows(t, 201, `"id":2`)
}

func TestALaterExportMovesASequenceThatWasTried(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "")
	const line = `{"kind": "sequence", "name": "orders", "next": %d, "created_at": "2020-01-01T00:00:00Z"}`
	load(t, s, fmt.Sprintf(line, 1), "1 0 0 0")
	s.Call(t, "POST /sequences/orders/next", "{}").Shows(t, 200, "[1]")
	load(t, s, fmt.Sprintf(line, 500), "1:ids_overlap 1 0 0 0")
	s.Call(t, "POST /sequences/orders/next", "{}").Shows(t, 200, "[500]")
}

func TestEveryNodeHasHeardWhenTheImportEnds(t *testing.T) {
	t.Parallel()
	servers.EachShared(t, func(t *testing.T, database string) {
		here := apitest.Start(t, database)
		there := apitest.Start(t, database).As(here.Key)
		there.Call(t, "POST /sequences", `{"name": "orders"}`).Has(t, 201)
		there.Call(t, "POST /sequences/orders/next", "{}").Shows(t, 200, "[1]")
		load(t, here, `{"kind": "sequence", "name": "orders", "next": 500}`, "1:ids_overlap 1 0 0 0")
		there.Call(t, "POST /sequences/orders/next", "{}").Shows(t, 200, "[500]")
	})
}
