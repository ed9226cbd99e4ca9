package qr

import (
	"bytes"
	"slices"
)

// ScanMarker is the query by which a scan is told from a click, and the source that it records. It is printed, so it
// must never change.
const ScanMarker = "qr"

// CutScanMarker returns a raw query without the marker. It allocates only if other pairs are on both sides of it.
func CutScanMarker(query []byte) (rest []byte, scanned bool) {
	for start := 0; start < len(query); {
		pair, after, _ := bytes.Cut(query[start:], []byte("&"))
		// Some scanners rewrite the address, and add the "=".
		if string(pair) != ScanMarker && string(pair) != ScanMarker+"=" {
			start += len(pair) + 1
			continue
		}
		switch {
		case start == 0:
			return after, true
		case len(after) == 0:
			return query[:start-1], true
		}
		return slices.Concat(query[:start], after), true
	}
	return query, false
}
