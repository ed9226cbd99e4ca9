package sheet

import "strings"

// JoinTags joins with ", ", and quotes as CSV does a tag that holds a comma or a quote.
func JoinTags(tags []string) string {
	written := make([]string, len(tags))
	for i, tag := range tags {
		if written[i] = tag; strings.ContainsAny(tag, `,"`) {
			written[i] = `"` + strings.ReplaceAll(tag, `"`, `""`) + `"`
		}
	}
	return strings.Join(written, ", ")
}

// SplitTags undoes JoinTags. It drops empty tags, and the spaces around the others.
func SplitTags(cell string) (tags []string) {
	for cell != "" {
		tag, rest, _ := strings.Cut(cell, ",")
		if inside, quoted := strings.CutPrefix(strings.TrimSpace(cell), `"`); quoted {
			if end := closingQuote(inside); end >= 0 {
				if after, beyond, _ := strings.Cut(inside[end+1:], ","); strings.TrimSpace(after) == "" {
					tag, rest = strings.ReplaceAll(inside[:end], `""`, `"`), beyond
				}
			}
		}
		if tag = strings.TrimSpace(tag); tag != "" {
			tags = append(tags, tag)
		}
		cell = rest
	}
	return tags
}
