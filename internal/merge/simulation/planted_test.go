package simulation

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/jaunt/jaunt/internal/merge/mergetest"
	"github.com/jaunt/jaunt/internal/testkit"
)

// bugs are edits of package merge. In each, BUG is true while that bug is on, so that one build serves for all.
var bugs = []struct {
	name, file, right, wrong string
	// breaks lists the promises by which the simulation may notice.
	breaks []string
}{
	{
		"the later claim wins", "lineage.go", "return cmp.Or(a.Compare(b.Stamp),", "if BUG { a, b = b, a }; return cmp.Or(a.Compare(b.Stamp),",
		[]string{"the earliest claim wins", "a settled name is never lost", "each loss is told once"},
	},
	{
		"the first to arrive keeps a name", "award.go", "if promised || !rival", "if BUG || promised || !rival",
		[]string{"the tables agree", "the earliest claim wins", "a settled name is never lost"},
	},
	{"a gap goes unnoticed", "receive.go", "gap = message.After > peer.Cursor;", "gap = !BUG && message.After > peer.Cursor;", []string{"the tables agree", "the records agree"}},
	{"clocks ignore each other", "merge.go", "clock > state.Clock {", "!BUG && clock > state.Clock {", []string{"the tables agree", "the records agree"}},
	{"a ban is a field like any", "links.go", `"banned!"`, `map[bool]string{true: "banned", false: "banned!"}[BUG]`, []string{"a ban stands"}},
	{"claims settle at once", "provisional.go", "|| !settled(at)", "|| !BUG && !settled(at)", []string{"a settled name is never lost"}},
	{"nobody is told", "conflicts.go", "!known.IsEmpty() {", "BUG || !known.IsEmpty() {", []string{"each loss is told once"}},
	{"sequences get no floor", "sequences.go", "s.Next > s.Start {", "!BUG && s.Next > s.Start {", []string{"no ID is given twice"}},
	{"there is no caretaker", "members.go", "if len(owners) > 0 ||", "if BUG || len(owners) > 0 ||", []string{"a space keeps an owner"}},
	{"late writes outlast an erasure", "erasures.go", "found && o.Passes > 0 {", "!BUG && found && o.Passes > 0 {", []string{
		"an erasure leaves no text", "no record is lost", "a space keeps an owner",
	}},
}

func TestPlantedBugsAreCaught(t *testing.T) {
	testkit.Slow(t)
	const bugVariable = "JAUNT_TEST_BUG"
	source, folder := filepath.Join(testkit.Root(t), "internal", "merge"), t.TempDir()
	files := map[string]string{"planted.go": "package merge\nimport \"os\"\nvar planted = os.Getenv(\"" + bugVariable + "\")\n"}
	for _, bug := range bugs {
		code, err := os.ReadFile(filepath.Join(source, bug.file))
		if mergetest.Check(t, err); files[bug.file] != "" || strings.Count(string(code), bug.right) != 1 {
			t.Fatalf("%s must have %q once, and no other bug", bug.file, bug.right)
		}
		files[bug.file] = strings.Replace(string(code), bug.right, strings.ReplaceAll(bug.wrong, "BUG", `(planted == "`+bug.name+`")`), 1)
	}
	replaced := map[string]string{}
	for name, code := range files {
		replaced[filepath.Join(source, name)] = filepath.Join(folder, name)
		mergetest.Check(t, os.WriteFile(filepath.Join(folder, name), []byte(code), 0o600))
	}
	overlay, program := filepath.Join(folder, "overlay.json"), filepath.Join(folder, "simulation")
	encoded, err := json.Marshal(map[string]map[string]string{"Replace": replaced})
	mergetest.Check(t, err)
	mergetest.Check(t, os.WriteFile(overlay, encoded, 0o600))
	if output, err := exec.Command("go", "test", "-c", "-vet=off", "-overlay", overlay, "-o", program).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for _, bug := range bugs {
		t.Run(bug.name, func(t *testing.T) {
			run := exec.Command(program, "-test.run=^TestRegionsConverge$", "-test.failfast")
			run.Env = append(os.Environ(), bugVariable+"="+bug.name, seedVariable+"=1-500")
			output, _ := run.CombinedOutput() // It is meant to fail, and its output says how.
			_, verdict, _ := strings.Cut(string(output), "broken with ")
			verdict, _, _ = strings.Cut(verdict, "\n")
			if t.Log(verdict); !slices.ContainsFunc(bug.breaks, func(promise string) bool { return strings.Contains(verdict, promise) }) {
				t.Errorf("the simulation should have found one of %q broken", bug.breaks)
			}
		})
	}
}
