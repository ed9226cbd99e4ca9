package client

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// QRStyle is how a QR code looks. Every field may be left out.
type QRStyle struct {
	// Format is "png", the default, or "svg".
	Format string
	// Size is the width and height in pixels, and 512 by default.
	Size int
	// Foreground and Background have 3 or 6 hex digits. The default is black on white.
	Foreground, Background string
	// Level is the error correction: "L", "M", "Q" or "H". The default is "M".
	Level string
	// Margin is the empty border in modules, and 4 if it is nil.
	Margin *int
}

// QRCode is an image of a link's short URL.
type QRCode struct {
	Image       []byte
	ContentType string
	// ExpiresAt is nil if the link never expires. A patch with a [Null] ExpiresAt makes it so.
	ExpiresAt *time.Time
}

// QRCode draws a link's QR code. A style that could not be scanned is a [*Problem] with status 422.
func (c *Client) QRCode(ctx context.Context, ref LinkRef, style QRStyle) (QRCode, error) {
	values := map[string]string{
		"domain": ref.Domain, "format": style.Format, "foreground": style.Foreground, "background": style.Background, "level": style.Level,
	}
	if style.Size != 0 {
		values["size"] = strconv.Itoa(style.Size)
	}
	if style.Margin != nil {
		values["margin"] = strconv.Itoa(*style.Margin)
	}
	r := ref.request(http.MethodGet, nil)
	r.path, r.query = r.path+"/qr", parameters(values)
	answer, err := fetch[rawAnswer](ctx, c, r)
	if err != nil {
		return QRCode{}, err
	}
	code := QRCode{Image: answer.body, ContentType: answer.header.Get("Content-Type")}
	if !strings.HasPrefix(code.ContentType, "image/") {
		return QRCode{}, fmt.Errorf("the answer is not from Jaunt's API: its type is %q, not an image", code.ContentType)
	}
	if expiry, err := time.Parse(time.RFC3339, answer.header.Get("Jaunt-Expires-At")); err == nil {
		code.ExpiresAt = &expiry
	}
	return code, nil
}
