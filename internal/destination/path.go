package destination

import "strings"

// WithPath adds the raw rest of a visitor's path, which starts with "/", to the path of a cleaned target.
// A target without a path, such as a mailto:, is returned as it is, and so is one whose host the visitor would choose.
func WithPath(target, rest string) string {
	end := strings.IndexAny(target+"?", "?#")
	_, afterScheme, _ := strings.Cut(target[:end], ":")
	if rest == "" || !strings.HasPrefix(afterScheme, "//") || afterScheme == "//" {
		return target
	}
	// Browsers read a backslash as a slash.
	rest = strings.NewReplacer(`\`, "%5C", "#", "%23").Replace(escape(rest))
	return strings.TrimSuffix(target[:end], "/") + rest + target[end:]
}

// ClimbsOut reports whether a browser or a server might read a raw path as leading above its start.
func ClimbsOut(rawPath string) bool {
	decoded := make([]byte, 0, len(rawPath))
	for i := 0; i < len(rawPath); i++ {
		c, escaped := escapeAt(rawPath, i)
		if escaped {
			i += 2
		} else {
			c = rawPath[i]
		}
		decoded = append(decoded, c)
	}
	// Some servers drop what follows a ";" in a segment.
	for segment := range strings.FieldsFuncSeq(string(decoded), func(r rune) bool { return r == '/' || r == '\\' || r == ';' }) {
		if segment == ".." {
			return true
		}
	}
	return false
}
