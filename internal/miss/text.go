package miss

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

const (
	maxPathBytes   = 256
	maxOriginBytes = 280
)

// repairPath replaces control characters and bytes that are not UTF-8 with U+FFFD, and cuts the result.
func repairPath(path string) string {
	var repaired []byte
	for _, r := range path {
		if unicode.IsControl(r) {
			r = utf8.RuneError
		}
		if len(repaired)+utf8.RuneLen(r) > maxPathBytes {
			break
		}
		repaired = utf8.AppendRune(repaired, r)
	}
	return string(repaired)
}

// originOf cuts a referrer after its host. It is empty if there is none of a possible length.
func originOf(referrer []byte) []byte {
	_, rest, found := bytes.Cut(referrer[:min(len(referrer), maxOriginBytes+1)], []byte("://"))
	if !found {
		return nil
	}
	size := min(len(referrer), maxOriginBytes+1)
	if end := bytes.IndexAny(rest, `/?#\`); end >= 0 {
		size -= len(rest) - end
	}
	if size > maxOriginBytes {
		return nil
	}
	return referrer[:size]
}
