package integrity_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

var checkedTables = append(strings.Fields(`links codes link_tags link_marks link_digests link_ranks link_endings link_counts names name_ids
	spaces members accounts sign_in_emails`), "quota_counts WHERE measure = 'links'", "(SELECT space_id, ban_turns % 2 AS banned, reclaimed FROM space_standings) s")

// furnish makes the links 1 to 10, the spaces 2 to 7, the accounts 10001 to 10004, and the names 1 to 5 of namespace 100.
func furnish(t *testing.T, s *apitest.Server, db database) {
	succeed(t, s, "PATCH /spaces/1/quotas", `{"links": 10000}`)
	for _, code := range strings.Fields("one two three four five six") {
		s.Create(t, `{"url": %s, "code": %s, "tags": ["print"], "expires_at": %s}`,
			"https://example.com/"+code, code, time.Now().Add(time.Hour).Format(time.RFC3339))
	}
	s.Edit(t, "two", `{"code": "second"}`)
	s.Delete(t, "six")
	s.Create(t, `{"url": "https://example.com/heir", "code": "six"}`)
	s.Create(t, `{"url": "https://example.com/generated"}`)
	s.Create(t, `{"url": "https://example.com/hashed", "scheme": "hash"}`)
	for i := 1; i <= 6; i++ {
		succeed(t, s, "POST /spaces", fmt.Sprintf(`{"handle": "Space%d"}`, i+1))
	}
	s.Create(t, `{"url": "https://example.com/banned", "code": "banned", "space": "space2"}`)
	for i := 1; i <= 4; i++ {
		succeed(t, s, "POST /accounts", fmt.Sprintf(`{"username": "User%d"}`, i))
		db.run(fmt.Sprintf("INSERT INTO credentials VALUES (1000%d, 0, 0, '', 'user%[1]d@example.com', '')", i),
			fmt.Sprintf("INSERT INTO sign_in_emails VALUES ('user%d@example.com', 1000%[1]d)", i))
	}
	for i := 1; i <= 5; i++ {
		succeed(t, s, "POST /names/nicks", fmt.Sprintf(`{"name": "n%d", "type": "t"}`, i))
	}
	succeed(t, s, "DELETE /names/nicks?id=3", "")
	for _, flags := range []string{`["banned"]`, "[]", `["banned"]`} {
		succeed(t, s, "PATCH /spaces/2", `{"flags": `+flags+"}")
	}
	succeed(t, s, "DELETE /spaces/3/members/10000", "")
	succeed(t, s, "PUT /spaces/7/members/10001", `{"role": "owner"}`)
	for _, code := range strings.Fields("one one three four") {
		s.Visit(t, "/"+code).Has(t, http.StatusFound)
	}
	finds(t, check(t, s))
}

type damage struct {
	statement string
	findings  []string
}

func plant(db database, damages []damage) (findings []string) {
	db.t.Helper()
	for _, d := range damages {
		db.run(d.statement)
		findings = append(findings, d.findings...)
	}
	return findings
}

func as(outcome string, findings []string) (lines []string) {
	for _, f := range findings {
		lines = append(lines, outcome+" "+f)
	}
	return lines
}

func by(statement string, findings ...string) damage { return damage{statement, findings} }

var derivable = []damage{
	by("DELETE FROM codes WHERE code IN ('one', 'two', 'six')", `code_missing link 1 "one"`, `code_missing link 2 "second": its code "two"`, "code_missing link 7 "),
	by("DELETE FROM codes WHERE link_id IN (8, 9)", "code_missing link 8 ", "code_missing link 9 "),
	by("DELETE FROM link_tags WHERE link_id = 1", `index_missing link 1 "one": a row of link_tags`),
	by("INSERT INTO link_tags VALUES (1, 'stray', 5, 2)", "index_stale link 2: a row of link_tags"),
	by("UPDATE link_marks SET mark = 4 WHERE link_id = 3", `index_missing link 3 "three": a row of link_marks`, "index_stale link 3: a row of link_marks"),
	by("UPDATE link_digests SET link_id = 6 WHERE link_id = 5", `index_missing link 5 "five": a row of link_digests`, "index_stale link 6: a row of link_digests"),
	by("UPDATE link_ranks SET clicks = 9 WHERE link_id = 3", `index_missing link 3 "three": a row of link_ranks`),
	by("UPDATE link_ranks SET link_id = 999 WHERE link_id = 5", `index_missing link 5 "five": a row of link_ranks`, "index_stale link 999: a row of link_ranks"),
	by("UPDATE link_endings SET link_id = 5 WHERE link_id = 4", `index_missing link 4 "four": a row of link_endings`, "index_stale link 5: a row of link_endings"),
	by("DELETE FROM names WHERE folded IN ('n1', 'space4', 'user1')", `name_missing name "n1"`, `name_missing handle "Space4"`, `name_missing username "User1"`),
	by("DELETE FROM name_ids WHERE folded IN ('n2', 'space5', 'user2')", `name_id_missing name "n2"`, `name_id_missing handle "Space5"`, `name_id_missing username "User2"`),
	by("INSERT INTO names VALUES (1, 'url', 'former', 6, 1, '')", `name_stale handle "former"`),
	by("DELETE FROM sign_in_emails WHERE account_id = 10001", "address_missing sign-in address of account 10001"),
	by("INSERT INTO sign_in_emails VALUES ('old@example.com', 10002)", "address_stale sign-in address of account 10002"),
	by("DELETE FROM members WHERE space_id = 4", "owner_missing space 4"),
	by("UPDATE spaces SET owners = '' WHERE id IN (5, 7)", "owner_missing space 5", "owner_missing space 7"),
	by("INSERT INTO members VALUES (10002, 3, 1, 'editor')", "member_stale space 3"),
	by("DELETE FROM space_standings", "standing_wrong space 2", "standing_wrong space 3"),
	by("UPDATE quota_counts SET used = used + 3 WHERE holder_id = 1 AND measure = 'links'", "quota_miscounted space 1: its quota counts 11 links, and it has 8"),
}

// ambiguous has damage in which a repair would have to guess.
var ambiguous = []damage{
	by("UPDATE links SET details = '{\"tags\":' WHERE id = 1", "row_unreadable links (id=1)"),
	by("INSERT INTO cold_links SELECT * FROM links WHERE id = 6", "link_doubled link 6"),
	by("UPDATE codes SET link_id = 4 WHERE code = 'three'", `code_contested link 3 "three"`, `code_disowned code "three"`),
	by("UPDATE codes SET link_id = 777 WHERE code = 'two'", `code_contested link 2 "second"`, `link_missing code "two"`),
	by("INSERT INTO codes VALUES (1, 'other', 'Misfiled', 4, 1, 1)", `code_misfiled code "Misfiled"`),
	by("INSERT INTO names VALUES (100, 't', 'n3', 3, 1, '')", `name_contested name "n3"`),
	by("DELETE FROM codes WHERE code = 'five'", "code_contested link 5 "),
	by("UPDATE links SET code = 'five' WHERE id = 7", "code_contested link 7 ", `code_disowned code "six"`),
	by("UPDATE name_ids SET folded = 'garbled' WHERE folded = 'n4'", `name_contested name "n4"`, `name_contested name "garbled"`),
	by("UPDATE names SET id = 77 WHERE folded = 'n5'", `name_contested name "n5" of ID 77`, `name_contested name "n5" of ID 5`),
	by("DELETE FROM names WHERE folded = 'n1'", `name_contested name "n1" of ID 1`),
	by("UPDATE name_ids SET released_at = 0, folded = 'n1' WHERE namespace_id = 100 AND id = 3", `name_contested name "n1" of ID 3`),
	by("UPDATE spaces SET handle = 'garbled' WHERE id = 6", `name_contested handle "garbled"`),
	by("DELETE FROM accounts WHERE id = 10004", `name_without_bearer username "User4"`),
	by("UPDATE credentials SET email = 'garbled' WHERE account_id = 10003", "address_contested ", "address_contested "),
	by("UPDATE spaces SET owners = '10002' WHERE id = 4", "owner_contested space 4: account 10000", "owner_contested space 4: it lists account 10002"),
	by("DELETE FROM members WHERE account_id = 10001 AND space_id = 7", "owner_contested space 7"),
	by("INSERT INTO members VALUES (10001, 66, 1, 'viewer'), (9000, 5, 1, 'viewer')", "space_missing space 66", "account_missing space 5"),
}

func TestDamagedRecords(t *testing.T) {
	t.Parallel()
	servers.EachIfAsked(t, func(t *testing.T, address string) {
		s := apitest.Start(t, address)
		db := records(t, s, address)
		furnish(t, s, db)
		whole, log := db.dump(checkedTables...), db.dump("audit_log")

		findings := plant(db, derivable)
		damaged := db.dump(checkedTables...)
		// The caches learn of the damage.
		s.Restart()
		s.Visit(t, "/two").Has(t, http.StatusNotFound)
		s.Send(t, http.MethodHead, "/banned", nil).Has(t, http.StatusFound)
		s.Call(t, "GET /spaces/@space4", "").Has(t, http.StatusNotFound)
		finds(t, check(t, s, "--dry-run"), as("repairable", findings)...)
		same(t, damaged, db.dump(checkedTables...))
		finds(t, check(t, s), as("repaired", findings)...)
		same(t, log, db.dump("audit_log"))
		s.Send(t, http.MethodHead, "/two", nil).LeadsTo(t, "https://example.com/two")
		s.Send(t, http.MethodHead, "/six", nil).LeadsTo(t, "https://example.com/heir")
		s.Visit(t, "/banned").Has(t, http.StatusForbidden)
		s.Call(t, "GET /spaces/@space4", "").Has(t, http.StatusOK)
		finds(t, check(t, s))
		db.run("DELETE FROM link_counts WHERE link_id = 1")
		finds(t, check(t, s), "repaired counter_low link 1 ")
		same(t, whole, db.dump(checkedTables...))

		s.Create(t, `{"url": "https://example.com/leased"}`)
		db.run("UPDATE sequences SET next_id = 3 WHERE name = 'jaunt.links'", "DELETE FROM sequences WHERE name = 'jaunt.spaces'",
			`UPDATE sequences SET returned = '[{"from":2,"to":4}]' WHERE name = 'jaunt.names.100'`)
		finds(t, check(t, s), as("repaired sequence_behind sequence", []string{"jaunt.links", "jaunt.spaces", "jaunt.names.100"})...)
		for _, id := range []int64{s.Create(t, `{"url": "https://example.com/next"}`).ID, succeed(t, s, "POST /spaces", `{"handle": "next"}`)} {
			if id < 1_000_000 {
				t.Errorf("a repaired sequence gave %d, which a node may hold", id)
			}
		}

		findings = plant(db, ambiguous)
		damaged = db.dump(checkedTables...)
		finds(t, check(t, s), as("damaged", findings)...)
		s.Stop()
		var flags []string
		if address != "" {
			flags = []string{"--database", address}
		}
		finds(t, check(t, s, flags...), as("damaged", findings)...)
		same(t, damaged, db.dump(checkedTables...))
	})
}

func TestManyFindingsAreRepairedAndFewListed(t *testing.T) {
	t.Parallel()
	const links = 600
	s := apitest.Start(t, "")
	var bodies []string
	for i := range links {
		bodies = append(bodies, fmt.Sprintf(`{"url": "https://example.com/%d", "tags": ["a", "b"]}`, i))
	}
	s.Bulk(t, bodies...)
	db := records(t, s, "")
	whole := db.dump("link_tags")
	db.run("UPDATE link_tags SET tag = 'c' WHERE tag = 'a'")
	if r := check(t, s); r.Repaired != 2*links || len(r.Findings) != 100 || r.Unlisted != 2*links-100 {
		t.Errorf("%d were repaired, %d listed and %d not", r.Repaired, len(r.Findings), r.Unlisted)
	}
	same(t, whole, db.dump("link_tags"))
}
