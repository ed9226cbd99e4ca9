package cli

import "testing"

func TestRecordsCommands(t *testing.T) {
	t.Parallel()
	sh, _ := start(t)
	const file = `{"kind": "account", "id": 42, "username": "ada"}` + "\n" + `{"kind": "account", "id": 43, "username": "Ada"}`
	sh.reading(file).run("records", "import", "-", "--dry-run").want(exitFailure, "^$", "Would add 1;")
	sh.reading(file).run("records", "import", "-").want(exitFailure, "^$", `line 2: refused account 43: the username "Ada" is taken\nAdded 1;`)
	exported := sh.run("records", "export").want(exitSuccess, `(?m)^\{"kind":"account","id":42,"username":"ada"`, "^$").stdout
	sh.reading(exported).run("records", "import", "-", "--json").want(exitSuccess, `"added": ?0,\s*"present": ?6`, "^$")
}
