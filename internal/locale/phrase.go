package locale

import (
	"cmp"
	"embed"
	"fmt"
	"html/template"
	"sync"

	"github.com/pelletier/go-toml/v2"
)

//go:embed catalogs
var files embed.FS

// catalog maps English to one language.
type catalog struct {
	Phrases  map[string]string `toml:"phrases"`
	Refusals map[string]string `toml:"refusals"`
}

var catalogs = sync.OnceValue(func() (all [Count]catalog) {
	for _, l := range All[English+1:] {
		source, err := files.ReadFile("catalogs/" + l.String() + ".toml")
		if err = cmp.Or(err, toml.Unmarshal(source, &all[l])); err != nil {
			panic(err)
		}
	}
	return all
})

// Phrase is a text of the server's own. Only Say makes one, so a user's text is never taken for one.
type Phrase struct {
	english string
	values  []any
}

// Say takes a string literal, which the tests look for in every catalog, and the values of its fmt verbs.
func Say(english string, values ...any) Phrase { return Phrase{english, values} }

// In is empty for the zero Phrase.
func (p Phrase) In(l Language) string {
	text := cmp.Or(catalogs()[l].Phrases[p.english], p.english)
	if len(p.values) == 0 {
		return text
	}
	return fmt.Sprintf(text, p.values...)
}

// Funcs gives a template {{t "Join %s" .Name}}, which is like Say, and {{lang}}, the Language.
func (l Language) Funcs() template.FuncMap {
	return template.FuncMap{
		"t":    func(english string, values ...any) string { return Phrase{english, values}.In(l) },
		"lang": func() Language { return l },
	}
}

// Templates are one template in every language.
type Templates [Count]func() *template.Template

// NewTemplates has each language's copy parsed at first use. Parse gets an empty template with the name and the Funcs.
func NewTemplates(name string, parse func(*template.Template) (*template.Template, error)) (all Templates) {
	for _, l := range All {
		all[l] = sync.OnceValue(func() *template.Template { return template.Must(parse(template.New(name).Funcs(l.Funcs()))) })
	}
	return all
}
