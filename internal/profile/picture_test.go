package profile

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/binary"
	"image"
	"image/color"
	"image/gif"
	"image/jpeg"
	"image/png"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/fault"
)

var paints = map[byte]color.RGBA{'R': {255, 0, 0, 255}, 'G': {0, 255, 0, 255}, 'B': {0, 0, 255, 255}, 'W': {255, 255, 255, 255}}

// quarters has the middle square "RGBW", row by row, and is black beside it.
func quarters(width, height int) *image.RGBA {
	picture, side := image.NewRGBA(image.Rect(0, 0, width, height)), min(width, height)
	for y := range height {
		for x := range width {
			paint := color.RGBA{A: 255}
			if at := image.Pt(x-(width-side)/2, y-(height-side)/2); at.In(image.Rect(0, 0, side, side)) {
				paint = paints["RGBW"[at.Y*2/side*2+at.X*2/side]]
			}
			picture.SetRGBA(x, y, paint)
		}
	}
	return picture
}

func encode(t testing.TB, format string, picture image.Image) []byte {
	t.Helper()
	var out bytes.Buffer
	var err error
	switch format {
	case "png":
		err = png.Encode(&out, picture)
	case "gif":
		err = gif.Encode(&out, picture, nil)
	default:
		err = jpeg.Encode(&out, picture, nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// cornersOf redraws an upload, and names the paints in its corners.
func cornersOf(t *testing.T, upload []byte, wantType string) (corners string, encoded []byte) {
	t.Helper()
	encoded, contentType, err := redraw(t.Context(), upload)
	if err != nil {
		t.Fatal(err)
	}
	square, format, err := image.Decode(bytes.NewReader(encoded))
	if err != nil || contentType != wantType || "image/"+format != wantType || square.Bounds() != image.Rect(0, 0, AvatarSide, AvatarSide) {
		t.Fatalf("got a %s called %s: %v", format, contentType, err)
	}
	for _, at := range []image.Point{{20, 20}, {380, 20}, {20, 380}, {380, 380}} {
		r, g, b, a := square.At(at.X, at.Y).RGBA()
		found := "?"
		for name, paint := range paints {
			if paint == (color.RGBA{uint8(r >> 15 * 255), uint8(g >> 15 * 255), uint8(b >> 15 * 255), uint8(a >> 15 * 255)}) {
				found = string(name)
			}
		}
		corners += found
	}
	return corners, encoded
}

func withExif(photo []byte, orientation byte) []byte {
	exif := "Exif\x00\x00MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00" + string(orientation) + "\x00\x00\x00\x00\x00\x00where I live"
	return slices.Concat(photo[:2], []byte{0xff, 0xe1, 0, byte(len(exif) + 2)}, []byte(exif), photo[2:])
}

func TestRedrawKeepsTheMiddleSquare(t *testing.T) {
	for _, format := range []string{"png", "gif", "jpeg"} {
		for _, size := range []image.Point{{701, 450}, {64, 161}} {
			if got, _ := cornersOf(t, encode(t, format, quarters(size.X, size.Y)), "image/jpeg"); got != "RGBW" {
				t.Errorf("a %s of %v has the corners %s", format, size, got)
			}
		}
	}
	holed := quarters(2, 2)
	holed.SetRGBA(0, 0, color.RGBA{})
	if got, _ := cornersOf(t, encode(t, "png", holed), "image/png"); got != "?GBW" {
		t.Errorf("a transparent image has the corners %s", got)
	}
	// A lossless WebP of one transparent pixel.
	webp, _ := base64.StdEncoding.DecodeString("UklGRhoAAABXRUJQVlA4TA0AAAAvAAAAEAcQERGIiP4HAA==")
	cornersOf(t, webp, "image/png")
}

func TestRedrawTurnsAPhotoUprightAndDropsItsMetadata(t *testing.T) {
	photo := encode(t, "jpeg", quarters(96, 64))
	for orientation, want := range []string{"RGBW", "RGBW", "GRWB", "WBGR", "BWRG", "RBGW", "BRWG", "WGBR", "GWRB", "RGBW"} {
		got, encoded := cornersOf(t, withExif(photo, byte(orientation)), "image/jpeg")
		if got != want || bytes.Contains(encoded, []byte("Exif")) || bytes.Contains(encoded, []byte("where I live")) {
			t.Errorf("orientation %d gives %s, want %s without metadata", orientation, got, want)
		}
	}
}

func TestUploadsAreJudgedByTheirHeads(t *testing.T) {
	// claiming is a small JPEG whose head gives another size and coding.
	claiming := func(frame byte, side uint16) []byte {
		photo := withExif(encode(t, "jpeg", quarters(8, 8)), 1)
		at := bytes.Index(photo, []byte{0xff, 0xc0})
		photo[at+1] = frame
		binary.BigEndian.PutUint16(photo[at+5:], side)
		binary.BigEndian.PutUint16(photo[at+7:], side)
		return photo
	}
	if _, err := checkUpload(claiming(0xc0, 5000)); err != nil {
		t.Errorf("a photo of 25 megapixels: %v", err)
	}
	whole := encode(t, "png", quarters(64, 64))
	for want, upload := range map[string][]byte{
		"5001 by 5001 pixels; the limit for its kind is 25": claiming(0xc0, 5001),
		"2500 by 2500 pixels; the limit for its kind is 6":  claiming(0xc2, 2500),
		"65535 by 65535 pixels":                             []byte("GIF89a\xff\xff\xff\xff\x00\x00\x00"),
		"limit of 8 MiB":                                    append(slices.Clone(whole), make([]byte, maxUploadBytes)...),
		"must be a PNG":                                     []byte(`<svg xmlns="http://www.w3.org/2000/svg"/>`),
		"JPEG, GIF or WebP":                                 nil,
		"cannot be read":                                    whole[:len(whole)/2],
	} {
		if _, _, err := redraw(t.Context(), upload); err == nil || fault.From(err).Field != "image" || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// manyScans is a grey progressive JPEG of 2,048 by 2,048 pixels. Each scan says that no block has any detail.
func manyScans(count int) []byte {
	head := "\xff\xd8\xff\xdb\x00\x43\x00" + strings.Repeat("\x01", 64) + "\xff\xc2\x00\x0b\x08\x08\x00\x08\x00\x01\x01\x11\x00" +
		"\xff\xc4\x00\x14\x10\x01" + strings.Repeat("\x00", 15) + "\xe0"
	scan := "\xff\xda\x00\x08\x01\x01\x00\x01\x3f\x00" + strings.Repeat("\x00", 8)
	return []byte(head + strings.Repeat(scan, count) + "\xff\xd9")
}

func TestAnEndlessImageFreesTheDecoder(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := decode(ctx, manyScans(400_000)); err == nil || !strings.Contains(err.Error(), "takes too long") {
		t.Errorf("got %v", err)
	}
	if _, err := decode(t.Context(), manyScans(2)); err != nil {
		t.Error(err)
	}
}

func FuzzRedraw(f *testing.F) {
	for _, format := range []string{"png", "gif"} {
		f.Add(encode(f, format, quarters(4, 2)))
	}
	f.Add(withExif(encode(f, "jpeg", quarters(4, 2)), 6))
	f.Fuzz(func(t *testing.T, upload []byte) {
		encoded, _, err := redraw(t.Context(), upload)
		if err != nil {
			if !fault.Settled(err) {
				t.Fatal(err)
			}
			return
		}
		if head, _, err := image.DecodeConfig(bytes.NewReader(encoded)); err != nil || head.Width != AvatarSide || head.Height != AvatarSide {
			t.Fatal(head, err)
		}
	})
}
