// Package qr draws the QR codes of links, and refuses those that could not be scanned.
package qr

import (
	"cmp"
	"fmt"
	"image/color"
	"strings"

	encoder "github.com/boombuler/barcode/qr"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/text"
)

const (
	// StandardMargin is the quiet zone that ISO/IEC 18004 asks for, in modules.
	StandardMargin = 4
	maxMargin      = 16
)

var levels = map[string]encoder.ErrorCorrectionLevel{"L": encoder.L, "M": encoder.M, "Q": encoder.Q, "H": encoder.H}

// Content is what the QR code of a short URL holds. A short URL is ASCII, so no scanner has to guess a charset.
func Content(shortURL string) string { return shortURL + "?" + ScanMarker }

// Symbol is a square of modules, its margin included. True is dark.
type Symbol [][]bool

// Encode takes the error correction level L, M, Q or H. An empty one is M.
func Encode(content, level string, margin int) (Symbol, error) {
	correction, known := levels[strings.ToUpper(cmp.Or(level, "M"))]
	if !known {
		return nil, fault.Field("level", fmt.Sprintf("level must be L, M, Q or H, not %q", text.Excerpt(level)))
	}
	if margin < 0 || margin > maxMargin {
		return nil, fault.Field("margin", fmt.Sprintf("margin must be from 0 to %d modules, not %d", maxMargin, margin))
	}
	code, err := encoder.Encode(content, correction, encoder.Unicode)
	if err != nil {
		return nil, tooLong(content)
	}
	width := code.Bounds().Dx()
	symbol := make(Symbol, width+2*margin)
	for y := range symbol {
		symbol[y] = make([]bool, len(symbol))
	}
	for y := range width {
		for x := range width {
			symbol[margin+y][margin+x] = color.GrayModel.Convert(code.At(x, y)) == color.Gray{}
		}
	}
	return symbol, nil
}

func tooLong(content string) error {
	const mostAtLowestLevel = 2953
	if len(content) > mostAtLowestLevel {
		return fault.Field("code", fmt.Sprintf("the link's address has %d bytes, and no QR code holds more than %d; give it a shorter code",
			len(content), mostAtLowestLevel))
	}
	return fault.Field("level", fmt.Sprintf("the link's address has %d bytes, too many for this level; choose a lower one, such as L", len(content)))
}
