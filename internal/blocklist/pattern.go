package blocklist

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/text"
)

func compile(pattern string) (*regexp.Regexp, error) {
	if err := text.Line("pattern", pattern, maxPattern); err != nil {
		return nil, err
	}
	compiled, err := regexp.Compile("(?i)" + pattern)
	if err != nil {
		return nil, fault.Field("pattern", "the pattern is not valid RE2: "+strings.Replace(err.Error(), "(?i)", "", 1))
	}
	if compiled.MatchString("") {
		return nil, fault.Field("pattern", "the pattern matches empty text, as if it were meant for every URL; check for a stray | or *")
	}
	if spellsWhatNoURLHas(treeOf(pattern)) {
		return nil, fault.Field("pattern", "URLs are matched in ASCII, so write a host in punycode, and a space or another letter as %20 or %C3%BC")
	}
	return compiled, nil
}

// treeOf takes a pattern that compiles.
func treeOf(pattern string) *syntax.Regexp {
	tree, _ := syntax.Parse("(?i)"+pattern, syntax.Perl)
	return tree
}

func spellsWhatNoURLHas(tree *syntax.Regexp) bool {
	return tree.Op == syntax.OpLiteral && slices.ContainsFunc(tree.Rune, func(r rune) bool { return r <= ' ' || r > '~' }) ||
		slices.ContainsFunc(tree.Sub, spellsWhatNoURLHas)
}

// neededText returns the longest literal that is in every match, in lower case. It may be empty.
func neededText(tree *syntax.Regexp) (longest string) {
	switch tree.Op {
	case syntax.OpLiteral:
		return strings.ToLower(string(tree.Rune))
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		for _, part := range tree.Sub {
			if needed := neededText(part); len(needed) > len(longest) {
				longest = needed
			}
		}
	}
	return longest
}
