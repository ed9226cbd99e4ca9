package locale

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// source is what the packages beside this one say. Its maps lead from a text to a file that holds it.
type source struct {
	templates map[string]string
	phrases   map[string]string
	// details are those of faults, and wordings are all strings. In both, %s stands for what is not a literal.
	details, wordings map[string]string
	// computed are the files that give Say something else than a literal.
	computed []string
}

var (
	templatePhrase = regexp.MustCompile(`(?:\{\{-?|\()\s*t\s+("(?:[^"\\]|\\.)*")`)
	// detailAt is the place of the detail among the arguments of the functions that make faults.
	detailAt = map[string]int{"fault.New": 2, "fault.Field": 1, "fault.Later": 1, "fault.Outage": 1, "access.Forbid": 0, "refuse": 1}
)

var readOnce = sync.OnceValues(func() (*source, error) {
	s := &source{templates: map[string]string{}, phrases: map[string]string{}, details: map[string]string{}, wordings: map[string]string{}}
	root := os.DirFS("..")
	return s, fs.WalkDir(root, ".", func(name string, _ fs.DirEntry, err error) error {
		kind := path.Ext(name)
		if err != nil || kind != ".go" && kind != ".html" || strings.HasSuffix(name, "_test.go") {
			return err
		}
		text, err := fs.ReadFile(root, name)
		if err != nil {
			return err
		}
		if kind == ".go" {
			return s.readGo(name, text)
		}
		s.templates[name] = string(text)
		for _, match := range templatePhrase.FindAllSubmatch(text, -1) {
			english, _ := strconv.Unquote(string(match[1]))
			s.phrases[english] = name
		}
		return nil
	})
})

func readSource(t *testing.T) *source {
	t.Helper()
	s, err := readOnce()
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func (s *source) readGo(name string, text []byte) error {
	file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.SkipObjectResolution)
	if err != nil {
		return err
	}
	for node := range ast.Preorder(file) {
		if e, ok := node.(ast.Expr); ok {
			s.wordings[wordingOf(e)] = name
		}
		call, ok := node.(*ast.CallExpr)
		if !ok {
			continue
		}
		if at, found := detailAt[nameOf(call.Fun)]; found && at < len(call.Args) {
			s.details[wordingOf(call.Args[at])] = name
		} else if nameOf(call.Fun) == "locale.Say" {
			if _, literal := call.Args[0].(*ast.BasicLit); !literal {
				s.computed = append(s.computed, name)
			}
			s.phrases[wordingOf(call.Args[0])] = name
		}
	}
	return nil
}

func nameOf(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return nameOf(e.X) + "." + e.Sel.Name
	}
	return ""
}

func wordingOf(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.BasicLit:
		if text, err := strconv.Unquote(e.Value); err == nil {
			return text
		}
	case *ast.BinaryExpr:
		if e.Op == token.ADD {
			return wordingOf(e.X) + wordingOf(e.Y)
		}
	case *ast.CallExpr:
		if nameOf(e.Fun) == "fmt.Sprintf" {
			return wordingOf(e.Args[0])
		}
	}
	return "%s"
}
