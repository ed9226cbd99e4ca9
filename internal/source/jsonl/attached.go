package jsonl

import "github.com/jaunt/jaunt/internal/source"

// Parameter asks the lists of Jaunt's Shlink and YOURLS APIs to attach each link's Line as the member "jaunt". Their own
// shapes cannot say that a link is protected, so a pull would make it public. The real products ignore the parameter.
const Parameter = "jauntExport"

// Parse reads one Line.
func Parse(written []byte) (*source.Link, error) { return parse(written) }
