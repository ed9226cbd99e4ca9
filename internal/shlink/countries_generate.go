//go:build ignore

// This program writes countries.txt from the Unicode CLDR data in x/text.
package main

import (
	"fmt"
	"log"
	"os"

	"golang.org/x/text/language"
	"golang.org/x/text/language/display"
)

func main() {
	var lines []byte
	for first := 'A'; first <= 'Z'; first++ {
		for second := 'A'; second <= 'Z'; second++ {
			code := string([]rune{first, second})
			region, err := language.ParseRegion(code)
			if err != nil || !region.IsCountry() || region.Canonicalize() != region {
				continue
			}
			if name := display.English.Regions().Name(region); name != "" {
				lines = fmt.Appendf(lines, "%s %s\n", code, name)
			}
		}
	}
	if err := os.WriteFile("countries.txt", lines, 0o644); err != nil {
		log.Fatal(err)
	}
}
