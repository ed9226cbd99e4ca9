package qr

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"image/color"
	"strings"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/text"
)

// minContrast is a percentage of the way from black to white. Scanners see only brightness, not hue.
const minContrast = 40

type colours struct{ dark, light color.RGBA }

func parseColours(foreground, background string) (c colours, err error) {
	if c.dark, err = parseColour("foreground", cmp.Or(foreground, "000")); err != nil {
		return c, err
	}
	if c.light, err = parseColour("background", cmp.Or(background, "fff")); err != nil {
		return c, err
	}
	field := "foreground"
	if foreground == "" {
		field = "background"
	}
	switch contrast := (brightness(c.light) - brightness(c.dark)) * 100 / 255; {
	case contrast < 0:
		return c, fault.Field(field, fmt.Sprintf(
			"the foreground %s is lighter than the background %s, which many scanners cannot read; swap them", css(c.dark), css(c.light)))
	case contrast < minContrast:
		return c, fault.Field(field, fmt.Sprintf(
			"the foreground %s and the background %s have a contrast of %d%%, and scanners need %d%%; darken the one or lighten the other",
			css(c.dark), css(c.light), contrast, minContrast))
	}
	return c, nil
}

func parseColour(field, written string) (color.RGBA, error) {
	digits := strings.TrimPrefix(written, "#")
	if len(digits) == 3 {
		digits = string([]byte{digits[0], digits[0], digits[1], digits[1], digits[2], digits[2]})
	}
	rgb, err := hex.DecodeString(digits)
	if err != nil || len(rgb) != 3 {
		return color.RGBA{}, fault.Field(field, fmt.Sprintf(
			"%s must be a colour of 3 or 6 hex digits, such as 1a2b3c, not %q", field, text.Excerpt(written)))
	}
	return color.RGBA{R: rgb[0], G: rgb[1], B: rgb[2], A: 0xff}, nil
}

func brightness(c color.RGBA) int { return int(color.GrayModel.Convert(c).(color.Gray).Y) }

func css(c color.RGBA) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }
