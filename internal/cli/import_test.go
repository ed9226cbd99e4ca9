package cli

import (
	"os"
	"path/filepath"
	"testing"
)

func TestImportAndExport(t *testing.T) {
	t.Parallel()
	sh, _ := start(t)
	path := filepath.Join(t.TempDir(), "links.csv")
	if err := os.WriteFile(path, []byte("code;Ziel, neu;tags;created\na;https://example.com/a;print;03/04/2025\nb;javascript:x;;03/04/2025\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	args := []string{"import", path, "--column", "url=Ziel, neu"}
	sh.run(args...).want(exitFailure, "^$", "--date-order")
	args = append(args, "--date-order", "dmy")
	sh.run(append(args, "--dry-run")...).want(exitFailure, `Links to add +1\n`, `^line 3: refused b: .*\njaunt: 1 row was refused\n$`)
	sh.run(append(args, "--verify")...).want(exitFailure, `Missing +1\n`, "^line 2: missing a")
	sh.run(append(args, "--json")...).want(exitFailure, `^\{"line":3,"outcome":"refused".*\n\{"format":"csv","added":1,`, "refused")

	exported := sh.run("export", "--tag", "print").want(exitSuccess, `^short_url,.*\nhttp.*/a,,a,https://example.com/a,.*2025-04-03T00:00:00Z,,\n$`, "^$")
	sh.reading(exported.stdout).run("import", "-").want(exitSuccess, `Links added +0\nAlready here +1\n$`, "^$")
	sh.reading(sh.run("export", "--json").stdout).run("import", "-", "--verify").want(exitSuccess, `jaunt-jsonl\nLinks that match +1\n`, "^$")

	sh.run("import", "https://s.example").want(exitUsage, "^$", "--from")
	sh.run("import", "--from", "kutt", "https://s.example").want(exitUsage, "^$", "JAUNT_SOURCE_KEY")
	sh.run("import", path, "--column", "url").want(exitUsage, "^$", `"="`)
	sh.run("import", filepath.Dir(path)).want(exitFailure, "^$", "is a folder")
}
