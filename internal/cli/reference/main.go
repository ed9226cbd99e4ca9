// Reference writes docs/commands.md, and the table in docs/settings.md, from the commands' own help.
package main

//go:generate go run . ../../../docs

import (
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/jaunt/jaunt/internal/cli"
)

const (
	beginMark = "<!-- go generate writes this from the help. -->\n"
	endMark   = "<!-- End of what is generated. -->\n"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("name the folder of the docs")
	}
	if err := write(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func write(folder string) error {
	root := new(cli.Program).Commands()
	serve, _, err := root.Find([]string{"serve"})
	if err != nil {
		return err
	}
	return errors.Join(
		replace(filepath.Join(folder, "settings.md"), settingsTable(serve.Flags())),
		replace(filepath.Join(folder, "commands.md"), commandPages(root)))
}

func replace(path, generated string) error {
	page, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	before, rest, _ := strings.Cut(string(page), beginMark)
	_, after, marked := strings.Cut(rest, endMark)
	if !marked {
		return fmt.Errorf("%s lacks the marks around its generated part", path)
	}
	return os.WriteFile(path, []byte(before+beginMark+"\n"+generated+"\n"+endMark+after), 0o644)
}

var (
	markup  = strings.NewReplacer("|", `\|`, "*", `\*`, "<", "&lt;", "_", `\_`, "[", `\[`)
	literal = regexp.MustCompile(`--[a-z][\w-]*(=\w+)?|\b[A-Z]+_[A-Z_]+\b|\b[a-z0-9]+://[^\s,;)]*`)
)

// prose keeps help from being read as Markdown, and sets flags, variables and URLs as code.
func prose(help string) string {
	var written strings.Builder
	end := 0
	for _, at := range literal.FindAllStringIndex(help, -1) {
		written.WriteString(markup.Replace(help[end:at[0]]) + "`" + help[at[0]:at[1]] + "`")
		end = at[1]
	}
	return written.String() + markup.Replace(help[end:])
}
