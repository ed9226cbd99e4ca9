package domain

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/text"
)

// maxFileBytes is the most that iOS reads.
const maxFileBytes = 128 << 10

// File lies under /.well-known/, and tells phones which apps may open the domain's links.
type File struct {
	DomainID      int64
	Name, Content string
}

type fileKind struct {
	name, field string
	// shape is the kind of the JSON's outermost value.
	shape     jsontext.Kind
	shapeName string
}

var (
	appleFile   = fileKind{"apple-app-site-association", "apple_app_site_association", '{', "an object"}
	androidFile = fileKind{"assetlinks.json", "assetlinks", '[', "a list"}
)

// FileNames are in the order in which a profile lists them.
func FileNames() []string { return []string{appleFile.name, androidFile.name} }

func (k fileKind) check(content string) error {
	var value jsontext.Value
	switch {
	case content == "":
		return nil
	case len(content) > maxFileBytes:
		return fault.New(fault.TooLarge, "file_too_large", k.field+" is larger than the limit of 128 KiB").On(k.field)
	case strings.HasPrefix(content, "\ufeff"):
		return fault.Field(k.field, k.field+" starts with a byte order mark, which JSON does not allow; save it as UTF-8 without one")
	}
	if err := json.Unmarshal([]byte(content), &value); err != nil {
		cause := strings.TrimPrefix(err.Error(), "jsontext: ")
		return fault.Field(k.field, fmt.Sprintf("%s is not valid JSON: %s", k.field, text.Excerpt(cause)))
	}
	if value.Kind() != k.shape {
		return fault.Field(k.field, fmt.Sprintf("the JSON in %s must be %s", k.field, k.shapeName))
	}
	return nil
}

// put removes the file if the content is empty.
func (k fileKind) put(tx Tx, p *Profile, content string) {
	p.Files = slices.DeleteFunc(slices.Clone(p.Files), func(name string) bool { return name == k.name })
	if content == "" {
		tx.RemoveDomainFile(p.ID, k.name)
		return
	}
	p.Files = append(p.Files, k.name)
	slices.Sort(p.Files)
	tx.PutDomainFile(File{DomainID: p.ID, Name: k.name, Content: content})
}

// File returns what a visitor gets under /.well-known/. Files are large and seldom asked for, so they stay in the store.
func (d *Domain) File(ctx context.Context, name string) (File, bool, error) {
	if !slices.Contains(d.Shown().Files, name) {
		return File{}, false, nil
	}
	return d.directory.store.DomainFile(ctx, d.ID, name)
}
