package api

import (
	"bytes"
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

//go:embed reference.html
var referenceSource string

type referencePage struct {
	Info     *huma.Info
	Server   string
	Sections []referenceSection
	Objects  []referenceObject
}

type referenceSection struct {
	Name       string
	Operations []referenceOperation
}

type referenceOperation struct {
	*huma.Operation
	Example          string
	Inputs, Outcomes []referenceRow
}

type referenceObject struct {
	Name   string
	Fields []referenceRow
}

type referenceRow struct {
	Name, Where, Text string
	Required          bool
	// Type is in words. Object names the object that it ends with, if any.
	Type, Object string
}

// Reference serves the OpenAPI document as one page, which loads nothing else and so works offline.
func (a *API) Reference() http.Handler {
	return a.serveOnce("text/html; charset=utf-8", func() ([]byte, error) {
		layout, err := template.New("reference").Parse(referenceSource)
		if err != nil {
			return nil, err
		}
		var body bytes.Buffer
		err = layout.Execute(&body, a.referencePage())
		return body.Bytes(), err
	})
}

func (a *API) referencePage() referencePage {
	doc := a.huma.OpenAPI()
	page := referencePage{Info: doc.Info, Server: doc.Servers[0].URL}
	objects := doc.Components.Schemas.Map()
	for _, op := range a.listed {
		if last := len(page.Sections) - 1; last < 0 || page.Sections[last].Name != op.Tags[0] {
			page.Sections = append(page.Sections, referenceSection{Name: op.Tags[0]})
		}
		section := &page.Sections[len(page.Sections)-1]
		section.Operations = append(section.Operations, describeOperation(op, page.Server, objects))
	}
	for _, name := range slices.Sorted(maps.Keys(objects)) {
		page.Objects = append(page.Objects, referenceObject{Name: name, Fields: fieldRows(objects[name], "")})
	}
	return page
}

func describeOperation(op *huma.Operation, server string, objects map[string]*huma.Schema) referenceOperation {
	described := referenceOperation{Operation: op}
	described.Example = fmt.Sprintf("curl -X %s %s \\\n  -H \"Authorization: Bearer $JAUNT_KEY\"", op.Method, exampleURL(op, server))
	for _, p := range op.Parameters {
		row := rowOf(p.Name, p.Schema)
		row.Where, row.Required, row.Text = p.In, p.Required, cmp.Or(p.Description, row.Text)
		described.Inputs = append(described.Inputs, row)
	}
	if op.RequestBody != nil && op.RequestBody.Content[fileType] != nil {
		described.Example += " \\\n  --data-binary @FILE"
	} else if op.RequestBody != nil {
		body := op.RequestBody.Content["application/json"]
		described.Inputs = append(fieldRows(objects[path.Base(body.Schema.Ref)], "body"), described.Inputs...)
		described.Example += fmt.Sprintf(" \\\n  --json '%s'", body.Example)
	}
	for _, status := range slices.Sorted(maps.Keys(op.Responses)) {
		row := referenceRow{Name: strings.Replace(status, "default", "4xx, 5xx", 1)}
		for _, content := range op.Responses[status].Content {
			row = rowOf(row.Name, content.Schema)
		}
		row.Text = op.Responses[status].Description
		described.Outcomes = append(described.Outcomes, row)
	}
	return described
}

// exampleURL fills in the parameters that have an example, and is quoted for a shell if it has a query.
func exampleURL(op *huma.Operation, server string) string {
	address, query := server+op.Path, url.Values{}
	for _, p := range op.Parameters {
		if p.In == "path" {
			address = strings.Replace(address, "{"+p.Name+"}", fmt.Sprint(p.Example), 1)
		} else if p.Example != nil {
			query.Set(p.Name, fmt.Sprint(p.Example))
		}
	}
	if len(query) > 0 {
		return "'" + address + "?" + query.Encode() + "'"
	}
	return address
}

// fieldRows lists an object's fields, the required ones first.
func fieldRows(object *huma.Schema, where string) []referenceRow {
	var needed, others []referenceRow
	for _, name := range slices.Sorted(maps.Keys(object.Properties)) {
		row := rowOf(name, object.Properties[name])
		if row.Where = where; slices.Contains(object.Required, name) {
			row.Required = where != ""
			needed = append(needed, row)
		} else {
			others = append(others, row)
		}
	}
	return append(needed, others...)
}

func rowOf(name string, schema *huma.Schema) referenceRow {
	row := referenceRow{Name: name, Text: schema.Description}
	for ; schema.Items != nil; schema = schema.Items {
		row.Type += "list of "
	}
	var choices []string
	for _, choice := range schema.OneOf {
		if choice.Ref != "" {
			row.Object = path.Base(choice.Ref)
		} else {
			choices = append(choices, choice.Type)
		}
	}
	for _, choice := range schema.Enum {
		choices = append(choices, fmt.Sprint(choice))
	}
	switch {
	case schema.Ref != "":
		row.Object = path.Base(schema.Ref)
	case row.Object != "":
		row.Type += strings.Join(choices, " | ") + " | "
	case len(choices) > 0:
		row.Type += strings.Join(choices, " | ")
	case schema.Format == "date-time":
		row.Type += "time"
	default:
		row.Type += schema.Type
	}
	return row
}
