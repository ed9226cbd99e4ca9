package qr

import (
	"bytes"
	"cmp"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"slices"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/text"
)

const (
	PNGType = "image/png"
	SVGType = "image/svg+xml"

	maxSize = 4096
	// With one pixel to a module, a scanner's samples fall between modules.
	minModulePixels = 2
)

// Style is how a code looks. Empty texts stand for PNG, level M, and black on white.
type Style struct {
	Format, Level, Foreground, Background string
	// Size is the width and height in pixels, and Margin is in modules.
	Size, Margin int
}

type Image struct {
	Format, ContentType string
	Data                []byte
}

func Draw(content string, style Style) (Image, error) {
	format := cmp.Or(style.Format, "png")
	if format != "png" && format != "svg" {
		return Image{}, fault.Field("format", fmt.Sprintf("format must be png or svg, not %q", text.Excerpt(format)))
	}
	c, err := parseColours(style.Foreground, style.Background)
	if err != nil {
		return Image{}, err
	}
	symbol, err := Encode(content, style.Level, style.Margin)
	if err != nil {
		return Image{}, err
	}
	if least := minModulePixels * len(symbol); style.Size < least || style.Size > maxSize {
		return Image{}, fault.Field("size", fmt.Sprintf(
			"size must be from %d to %d pixels, not %d: this code is %d modules wide, and a scanner needs %d pixels for each",
			least, maxSize, style.Size, len(symbol), minModulePixels))
	}
	if format == "svg" {
		return Image{Format: format, ContentType: SVGType, Data: symbol.svg(style.Size, c)}, nil
	}
	data, err := symbol.png(style.Size, c)
	return Image{Format: format, ContentType: PNGType, Data: data}, err
}

// fit gives every module the same whole number of pixels. What is left over widens the margin.
func (s Symbol) fit(size int) (scale, offset int) { return size / len(s), size % len(s) / 2 }

func (s Symbol) png(size int, c colours) ([]byte, error) {
	scale, offset := s.fit(size)
	picture := image.NewPaletted(image.Rect(0, 0, size, size), color.Palette{c.light, c.dark})
	line := make([]byte, scale*len(s))
	for y, row := range s {
		for x := range line {
			if line[x] = 0; row[x/scale] {
				line[x] = 1
			}
		}
		for i := range scale {
			copy(picture.Pix[picture.PixOffset(offset, offset+y*scale+i):], line)
		}
	}
	var encoded bytes.Buffer
	err := png.Encode(&encoded, picture)
	return encoded.Bytes(), err
}

// svg draws the dark modules as one path, so that no seams show between them at any scale.
func (s Symbol) svg(size int, c colours) []byte {
	scale, offset := s.fit(size)
	data := fmt.Appendf(nil,
		`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%[1]d" viewBox="0 0 %[1]d %[1]d" shape-rendering="crispEdges">`+
			`<rect width="%[1]d" height="%[1]d" fill="%[2]s"/><path fill="%[3]s" transform="translate(%[4]d %[4]d) scale(%[5]d)" d="`,
		size, css(c.light), css(c.dark), offset, scale)
	for y, row := range s {
		for x := 0; x < len(row); x++ {
			run := slices.Index(row[x:], false)
			if run < 0 {
				run = len(row) - x
			}
			if run > 0 {
				data = fmt.Appendf(data, "M%d %dh%dv1h-%[3]dz", x, y, run)
			}
			x += run
		}
	}
	return append(data, "\"/></svg>\n"...)
}
