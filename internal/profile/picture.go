package profile

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	_ "image/gif" // It registers its decoder.
	"image/jpeg"
	"image/png"
	"io"
	"slices"
	"time"

	"github.com/bep/imagemeta"
	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"
	_ "golang.org/x/image/webp" // It registers its decoder.

	"github.com/jaunt/jaunt/internal/fault"
)

const (
	// AvatarSide is an avatar's width and height in pixels.
	AvatarSide     = 400
	maxUploadBytes = 8 << 20
	// Decoding a camera's JPEG takes at most 3 bytes a pixel. Other images take up to 24, as a progressive CMYK one does.
	maxPhotoMegapixels = 25
	maxOtherMegapixels = 6

	jpegQuality = 90
	decoderWait = 20 * time.Second
	// decodeTime is needed beside the limits of size: each of a progressive JPEG's scans visits every pixel, for a dozen bytes.
	decodeTime = 10 * time.Second
)

// decoder lets the process hold one decoded upload at a time.
var decoder = make(chan struct{}, 1)

func badImage(detail string) error {
	return fault.New(fault.Invalid, "invalid_image", detail).On("image")
}

// redraw returns the middle square of an image, upright and at AvatarSide: a JPEG, or a PNG if it has transparency.
func redraw(ctx context.Context, upload []byte) (encoded []byte, contentType string, err error) {
	format, err := checkUpload(upload)
	if err != nil {
		return nil, "", err
	}
	waiting, cancel := context.WithTimeout(ctx, decoderWait)
	defer cancel()
	select {
	case decoder <- struct{}{}:
		defer func() { <-decoder }()
	case <-waiting.Done():
		return nil, "", fault.Outage("busy", "too many images are being uploaded; try again in a moment", nil)
	}
	source, err := decode(ctx, upload)
	if err != nil {
		return nil, "", err
	}
	turn := upright
	if format == "jpeg" {
		turn = orientationOf(upload)
	}
	var out bytes.Buffer
	if square := squareOf(source, turn); square.Opaque() {
		contentType, err = "image/jpeg", jpeg.Encode(&out, square, &jpeg.Options{Quality: jpegQuality})
	} else {
		contentType, err = "image/png", png.Encode(&out, square)
	}
	return out.Bytes(), contentType, err
}

func decode(ctx context.Context, upload []byte) (image.Image, error) {
	ctx, cancel := context.WithTimeout(ctx, decodeTime)
	defer cancel()
	source, _, err := image.Decode(endingReader{bytes.NewReader(upload), ctx.Err})
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, badImage("the image takes too long to read; save it again as a PNG or a baseline JPEG")
	case err != nil:
		return nil, badImage("the image cannot be read: " + err.Error())
	case source.Bounds().Empty():
		return nil, badImage("the image has no pixels")
	}
	return source, nil
}

// endingReader is the only way to stop a decoder. Its reads are short, so that one is asked for often.
type endingReader struct {
	from  io.Reader
	ended func() error
}

func (r endingReader) Read(into []byte) (int, error) {
	if err := r.ended(); err != nil {
		return 0, err
	}
	return r.from.Read(into[:min(len(into), 512)])
}

// checkUpload reads only the image's head.
func checkUpload(upload []byte) (format string, err error) {
	if len(upload) > maxUploadBytes {
		return "", fault.New(fault.TooLarge, "image_too_large", fmt.Sprintf("the image is larger than the limit of %d MiB", maxUploadBytes>>20)).On("image")
	}
	head, format, err := image.DecodeConfig(bytes.NewReader(upload))
	if !slices.Contains([]string{"png", "jpeg", "gif", "webp"}, format) {
		return "", badImage("the image must be a PNG, JPEG, GIF or WebP file")
	}
	if err != nil {
		return "", badImage("the image cannot be read: " + err.Error())
	}
	limit := maxOtherMegapixels
	if format == "jpeg" && (head.ColorModel == color.YCbCrModel || head.ColorModel == color.GrayModel) && isSequential(upload) {
		limit = maxPhotoMegapixels
	}
	if int64(head.Width)*int64(head.Height) > int64(limit)*1e6 {
		return "", fault.New(fault.TooLarge, "image_too_large",
			fmt.Sprintf("the image has %d by %d pixels; the limit for its kind is %d megapixels", head.Width, head.Height, limit)).On("image")
	}
	return format, nil
}

// isSequential reports whether a JPEG is certainly not progressive, which package jpeg does not tell.
func isSequential(data []byte) bool {
	const baseline, extended, huffman, quantisation, restarts, firstApplication, comment = 0xc0, 0xc1, 0xc4, 0xdb, 0xdd, 0xe0, 0xfe
	for at := 2; at+4 <= len(data) && data[at] == 0xff; at += 2 + int(binary.BigEndian.Uint16(data[at+2:])) {
		switch marker := data[at+1]; {
		case marker == baseline, marker == extended:
			return true
		case marker != huffman && marker != quantisation && marker != restarts && marker != comment && marker&0xf0 != firstApplication:
			return false
		}
	}
	return false
}

// orientation is the matrix that turns or mirrors an image about its middle.
type orientation [4]float64

var (
	upright = orientation{1, 0, 0, 1}
	// orientations has the values of the Exif tag as keys.
	orientations = map[uint16]orientation{
		2: {-1, 0, 0, 1}, 3: {-1, 0, 0, -1}, 4: {1, 0, 0, -1}, 5: {0, 1, 1, 0}, 6: {0, -1, 1, 0}, 7: {0, -1, -1, 0}, 8: {0, 1, -1, 0},
	}
)

func orientationOf(photo []byte) orientation {
	found := upright
	// Browsers too show a photo whose metadata is broken as it is stored.
	_, _ = imagemeta.Decode(imagemeta.Options{
		R: bytes.NewReader(photo), ImageFormat: imagemeta.JPEG, Sources: imagemeta.EXIF,
		ShouldHandleTag: func(tag imagemeta.TagInfo) bool { return tag.Namespace == "IFD0" && tag.Tag == "Orientation" },
		HandleTag: func(tag imagemeta.TagInfo) error {
			value, _ := tag.Value.(uint16)
			if turn, known := orientations[value]; known {
				found = turn
			}
			return imagemeta.ErrStopWalking
		},
	})
	return found
}

// squareOf crops, turns and scales in one pass, which needs no second copy of a large image.
func squareOf(source image.Image, turn orientation) *image.RGBA {
	bounds := source.Bounds()
	scale := AvatarSide / float64(min(bounds.Dx(), bounds.Dy()))
	x, y := float64(bounds.Min.X+bounds.Max.X)/2, float64(bounds.Min.Y+bounds.Max.Y)/2
	a, b, c, d := turn[0]*scale, turn[1]*scale, turn[2]*scale, turn[3]*scale
	square := image.NewRGBA(image.Rect(0, 0, AvatarSide, AvatarSide))
	draw.BiLinear.Transform(square, f64.Aff3{a, b, AvatarSide/2 - a*x - b*y, c, d, AvatarSide/2 - c*x - d*y}, source, bounds, draw.Src, nil)
	return square
}
