package shlink

import (
	_ "embed"
	"strings"
)

// The English names are copied out of x/text, which would otherwise link in those of every language.
//
//go:generate go run countries_generate.go
//go:embed countries.txt
var countries string

// countryName gives the code itself if it knows no name. Shlink's web client draws its charts by name.
func countryName(code string) string {
	for line := range strings.Lines(countries) {
		if strings.HasPrefix(line, code) {
			return strings.TrimSpace(line[len(code):])
		}
	}
	return code
}
