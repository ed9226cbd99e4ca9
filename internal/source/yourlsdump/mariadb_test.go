package yourlsdump

import (
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/internal/source"
	"github.com/jaunt/jaunt/internal/testkit"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

// mariaDB runs a client program on one database.
type mariaDB func(program, input string, options ...string) string

func startMariaDB(t *testing.T) mariaDB {
	t.Helper()
	for _, program := range []string{"mariadb", "mariadb-dump", "mariadb-install-db"} {
		if _, err := exec.LookPath(program); err != nil {
			testkit.Missing(t, program+" is not installed; on Debian it comes with the package mariadb-server")
		}
	}
	server, err := servers.Start(servers.MariaDB, false)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Stop)
	database, err := server.NewDatabase()
	if err != nil {
		t.Fatal(err)
	}
	address, _ := url.Parse(database)
	password, _ := address.User.Password()
	return func(program, input string, options ...string) string {
		t.Helper()
		line := []string{"--no-defaults", "--skip-ssl", "--host", address.Hostname(), "--port", address.Port(), "--user", address.User.Username()}
		cmd := exec.CommandContext(t.Context(), program, append(append(line, options...), address.Path[1:])...)
		var complaints strings.Builder
		cmd.Env, cmd.Stdin, cmd.Stderr = append(os.Environ(), "MYSQL_PWD="+password), strings.NewReader(input), &complaints
		output, err := cmd.Output()
		if err != nil {
			t.Fatalf("%s %v: %v\n%s", program, options, err, &complaints)
		}
		return string(output)
	}
}

func TestRealDumps(t *testing.T) {
	run := startMariaDB(t)
	check := func(want string, optionSets ...string) {
		t.Helper()
		for _, options := range optionSets {
			content := run("mariadb-dump", "", strings.Fields(options)...)
			if got := listed(content, source.Options{}); got != want || !Recognises(fileOf(content)) {
				t.Errorf("with %q it is not recognised, or gave:\n%s", options, got)
			}
		}
	}
	run("mariadb", synthetic+`
CREATE VIEW view_url AS SELECT * FROM go_url;
DELIMITER $$
CREATE PROCEDURE fill() BEGIN SET @a = 1; INSERT INTO go_url VALUES ('no','no','no','2024-01-01 00:00:00','',0); END $$
CREATE TRIGGER kept BEFORE DELETE ON go_options FOR EACH ROW BEGIN SET @a = 1;
INSERT INTO go_log VALUES (9,'2024-01-01 00:00:00','no','','','',''); END $$
`)
	check(syntheticItems, "", "--compact", "--skip-extended-insert --complete-insert", "--no-create-info", "--hex-blob --replace",
		"--insert-ignore --skip-quote-names", "--databases --add-drop-database --routines --events", "--skip-opt",
		"--single-transaction --no-autocommit --skip-comments", "--default-character-set=latin1", "--default-character-set=binary",
		"--delayed-insert --order-by-primary", "--compatible=ansi --default-character-set=utf8mb4")
	checkCuts(t, run("mariadb-dump", ""), 3)

	run("mariadb", `ALTER TABLE go_url ADD owner enum('a,b',')') DEFAULT ')' FIRST, ADD score decimal(4,1) DEFAULT -1.5 AFTER url,
		ADD flags bit(8) DEFAULT 39, MODIFY keyword varbinary(100);
		ALTER TABLE go_log ADD device blob DEFAULT 'x''y' AFTER click_id;`)
	check(syntheticItems, "", "--hex-blob", "--no-create-info --complete-insert")

	// The second title is UTF-8 in a latin1 column, as old versions of YOURLS stored it.
	run("mariadb", `ALTER TABLE go_url MODIFY title text CHARACTER SET latin1;
		UPDATE go_url SET title = _latin1 0xE697A5E69CACC381 WHERE keyword = 'ab';`)
	check(strings.Replace(syntheticItems, "é||", "é|日本Á|", 1), "", "--default-character-set=latin1", "--default-character-set=binary")
}
