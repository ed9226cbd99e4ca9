// Package manual checks the README and the docs: their links lead somewhere, and their examples work.
package manual

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"

	"github.com/jaunt/jaunt/internal/testkit"
	"github.com/jaunt/jaunt/internal/testkit/process"
)

func TestMain(m *testing.M) {
	defer process.Cleanup()
	m.Run()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// pages has each page's text by its path in the repository.
func pages(t *testing.T) map[string]string {
	all, root := map[string]string{}, testkit.Root(t)
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/design/*.md"} {
		paths, err := filepath.Glob(filepath.Join(root, pattern))
		check(t, err)
		for _, path := range paths {
			text, err := os.ReadFile(path)
			check(t, err)
			all[filepath.ToSlash(strings.TrimPrefix(path, root+string(filepath.Separator)))] = string(text)
		}
	}
	return all
}

var shellBlock = regexp.MustCompile("(?ms)^ *```sh\n(.*?)^ *```")

func examples(page string) (blocks []string) {
	for _, match := range shellBlock.FindAllStringSubmatch(page, -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

// calls returns the words of each command in a script, without their quotes.
func calls(t *testing.T, script string) (all [][]string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		t.Fatalf("%v in\n%s", err, script)
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, is := node.(*syntax.CallExpr); is && len(call.Args) > 0 {
			var words []string
			for _, word := range call.Args {
				words = append(words, strings.Trim(script[word.Pos().Offset():word.End().Offset()], `'"`))
			}
			all = append(all, words)
		}
		return true
	})
	return all
}
