package qr

import (
	"bytes"
	"fmt"
	"image/color"
	"image/png"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/qr/qrtest"
)

const address = "https://go.example.com/spring?qr"

func scans(t *testing.T, content string, style Style) {
	t.Helper()
	image, err := Draw(content, style)
	if err != nil {
		t.Fatalf("%+v: %v", style, err)
	}
	if got, err := qrtest.ScanPNG(image.Data); err != nil || got.Text != content || got.Level != style.Level {
		t.Errorf("%+v of %.60q scans as %+v, %v", style, content, got, err)
	}
	if got, err := png.DecodeConfig(bytes.NewReader(image.Data)); err != nil || got.Width != style.Size || got.Height != style.Size {
		t.Errorf("%+v is %d by %d, %v", style, got.Width, got.Height, err)
	}
}

func TestEveryLevelScansDownToTheSmallestSize(t *testing.T) {
	for _, content := range []string{address, "https://go.example.com/" + strings.Repeat("%E6%98%A5", 40) + "?qr"} {
		for level := range levels {
			symbol, _ := Encode(content, level, StandardMargin)
			for _, size := range []int{2 * len(symbol), 3*len(symbol) - 1, 512} {
				scans(t, content, Style{Level: level, Size: size, Margin: StandardMargin})
			}
			if _, err := Draw(content, Style{Level: level, Size: 2*len(symbol) - 1, Margin: StandardMargin}); err == nil {
				t.Errorf("level %s is drawn with less than two pixels to a module", level)
			}
		}
	}
}

func TestAcceptedColoursScan(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for accepted := 0; accepted < 100; {
		foreground, background := fmt.Sprintf("%06x", random.IntN(1<<24)), fmt.Sprintf("#%06X", random.IntN(1<<24))
		if _, err := parseColours(foreground, background); err == nil {
			accepted++
			scans(t, address, Style{Level: "M", Size: 160, Margin: StandardMargin, Foreground: foreground, Background: background})
		}
	}
}

func TestColoursAndMarginAreAsAsked(t *testing.T) {
	image, _ := Draw(address, Style{Size: (29 + 2*2) * 10, Margin: 2, Foreground: "#12c", Background: "ffeedd"})
	picture, err := png.Decode(bytes.NewReader(image.Data))
	if err != nil {
		t.Fatal(err)
	}
	for at, want := range map[int]string{0: "#ffeedd", 19: "#ffeedd", 20: "#1122cc"} {
		if got := css(color.RGBAModel.Convert(picture.At(at, at)).(color.RGBA)); got != want {
			t.Errorf("pixel %d is %s, want %s", at, got, want)
		}
	}
}

func TestTerminalScansOnDarkAndLightThemes(t *testing.T) {
	symbol, _ := Encode(address, "", StandardMargin)
	for _, theme := range [][2]color.Color{{color.White, color.Black}, {color.Black, color.White}} {
		if got, err := qrtest.Scan(qrtest.Screen(symbol.Terminal(), theme[0], theme[1])); got.Text != address {
			t.Errorf("on %v it scans as %+v, %v", theme[1], got, err)
		}
	}
}

func TestRefusalsNameTheField(t *testing.T) {
	for _, c := range []struct {
		field  string
		length int
		style  Style
	}{
		{"format", 30, Style{Size: 512, Format: "gif"}},
		{"size", 30, Style{}},
		{"size", 30, Style{Size: 4097, Format: "svg"}},
		{"level", 30, Style{Size: 512, Level: "X"}},
		{"margin", 30, Style{Size: 512, Margin: -1}},
		{"margin", 30, Style{Size: 512, Margin: 17}},
		{"foreground", 30, Style{Size: 512, Foreground: `"/><a`}},
		{"foreground", 30, Style{Size: 512, Foreground: "ff0"}},
		{"foreground", 30, Style{Size: 512, Foreground: "fff", Background: "000"}},
		{"background", 30, Style{Size: 512, Background: "00f"}},
		{"background", 30, Style{Size: 512, Background: "ffffff00"}},
		{"level", 1274, Style{Size: 512, Level: "H"}},
		{"level", 2953, Style{Size: 512}},
		{"code", 2954, Style{Size: 512, Level: "L"}},
	} {
		if _, err := Draw(strings.Repeat("a", c.length), c.style); !fault.Is(err, fault.Invalid) || fault.From(err).Field != c.field {
			t.Errorf("%+v gives %v", c, err)
		}
	}
}

func FuzzColour(f *testing.F) {
	for _, seed := range []string{"#abc", "1A2B3C", "é1", "##abc"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, written string) {
		if c, err := parseColour("foreground", written); err == nil {
			if again, err := parseColour("foreground", css(c)); err != nil || again != c {
				t.Errorf("%q is %v, and then %v, %v", written, c, again, err)
			}
		}
	})
}
