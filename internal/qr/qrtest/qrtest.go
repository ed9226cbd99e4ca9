// Package qrtest scans QR codes with a library that shares nothing with the one that draws them.
package qrtest

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"regexp"
	"strings"

	"github.com/makiuchi-d/gozxing"
	"github.com/makiuchi-d/gozxing/qrcode"
)

// Scanned is a code's text and its error correction level.
type Scanned struct{ Text, Level string }

// Scan searches the picture for a code, and failing that reads the whole picture as one.
func Scan(picture image.Image) (Scanned, error) {
	bitmap, err := gozxing.NewBinaryBitmapFromImage(picture)
	if err != nil {
		return Scanned{}, err
	}
	result, err := qrcode.NewQRCodeReader().Decode(bitmap, map[gozxing.DecodeHintType]any{gozxing.DecodeHintType_TRY_HARDER: true})
	if err != nil {
		// In about one code of a hundred the library's search takes data for a corner mark, also in codes of its own.
		result, err = qrcode.NewQRCodeReader().Decode(bitmap, map[gozxing.DecodeHintType]any{gozxing.DecodeHintType_PURE_BARCODE: true})
	}
	if err != nil {
		return Scanned{}, err
	}
	level, _ := result.GetResultMetadata()[gozxing.ResultMetadataType_ERROR_CORRECTION_LEVEL].(string)
	return Scanned{result.GetText(), level}, nil
}

func ScanPNG(data []byte) (Scanned, error) {
	picture, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return Scanned{}, err
	}
	return Scan(picture)
}

var cellOrEscape = regexp.MustCompile(`\x1b\[[0-9;]*m|.`)

// Screen paints the output as a terminal with these default colours would.
func Screen(output string, text, background color.Color) image.Image {
	const half = 6
	lines := strings.Split(output, "\n")
	screen := image.NewRGBA(image.Rect(0, 0, (2*len(lines)+4)*half, (2*len(lines)+4)*half))
	draw.Draw(screen, screen.Bounds(), image.NewUniform(background), image.Point{}, draw.Src)
	ink, paper := text, background
	for y, line := range lines {
		x := 0
		for _, cell := range cellOrEscape.FindAllString(line, -1) {
			switch cell {
			case "\x1b[38;5;16;48;5;231m":
				ink, paper = color.Black, color.White
			case "\x1b[0m":
				ink, paper = text, background
			default:
				x++
				for row, inked := range []string{"█▀", "█▄"} {
					paint := paper
					if strings.Contains(inked, cell) {
						paint = ink
					}
					area := image.Rect(0, 0, half, half).Add(image.Pt(x*half, (2*y+row+2)*half))
					draw.Draw(screen, area, image.NewUniform(paint), image.Point{}, draw.Src)
				}
			}
		}
	}
	return screen
}
