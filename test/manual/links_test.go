package manual

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/internal/testkit"
)

var (
	code        = regexp.MustCompile("(?s)```.*?```|`[^`\n]*`")
	localLink   = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.+)$`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
	testName    = regexp.MustCompile("`(Test\\w+)`")
)

func hasAnchor(page, anchor string) bool {
	for _, match := range heading.FindAllStringSubmatch(page, -1) {
		if strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-") == anchor {
			return true
		}
	}
	return false
}

func TestLinksLeadSomewhere(t *testing.T) {
	all, linked := pages(t), map[string]bool{"README.md": true}
	for name, page := range all {
		for _, match := range localLink.FindAllStringSubmatch(code.ReplaceAllString(page, ""), -1) {
			target := name
			if match[1] != "" {
				target = path.Join(path.Dir(name), match[1])
				linked[target] = linked[target] || name == "README.md" || name == "docs/architecture.md" || name == "docs/import.md"
			}
			if _, err := os.Stat(filepath.Join(testkit.Root(t), target)); err != nil || match[2] != "" && !hasAnchor(all[target], match[2]) {
				t.Errorf("%s: %s leads nowhere", name, match[0])
			}
		}
	}
	for name := range all {
		if !linked[name] {
			t.Errorf("no table of contents has %s", name)
		}
	}
}

func TestEachPromiseNamesATestThatExists(t *testing.T) {
	var source strings.Builder
	for _, folder := range []string{"client", "internal", "test"} {
		check(t, filepath.WalkDir(filepath.Join(testkit.Root(t), folder), func(file string, _ os.DirEntry, err error) error {
			if err == nil && strings.HasSuffix(file, "_test.go") {
				var text []byte
				text, err = os.ReadFile(file)
				source.Write(text)
			}
			return err
		}))
	}
	named := testName.FindAllStringSubmatch(pages(t)["docs/guarantees.md"], -1)
	if len(named) == 0 {
		t.Fatal("the page names no test")
	}
	for _, match := range named {
		if !strings.Contains(source.String(), "func "+match[1]+"(") {
			t.Errorf("there is no %s", match[1])
		}
	}
}
