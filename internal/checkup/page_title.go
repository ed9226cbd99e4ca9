package checkup

import (
	"bytes"
	"cmp"
	"mime"
	"net/http"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/net/html/charset"
)

const maxTitleCharacters = 300

// pageTitle returns the title of an HTML page, or else its og:title, as one line of plain text. The page may be cut.
func pageTitle(page []byte, contentType string) string {
	mediaType, _, _ := mime.ParseMediaType(cmp.Or(contentType, http.DetectContentType(page)))
	if mediaType != "text/html" && mediaType != "application/xhtml+xml" {
		return ""
	}
	encoding, _, certain := charset.DetermineEncoding(page, contentType)
	if !certain {
		// The library looks at only the first KiB, and would take any page that is ASCII that far for Windows-1252.
		undecoded := readHead(page)
		if undecoded.charsetTag == nil && utf8.ValidString(undecoded.title) {
			return oneLine(undecoded.title)
		}
		encoding, _, _ = charset.DetermineEncoding(undecoded.charsetTag, "")
	}
	// Bad bytes become U+FFFD, so decoding does not fail.
	decoded, _ := encoding.NewDecoder().Bytes(page)
	return oneLine(readHead(decoded).title)
}

type head struct {
	title string
	// charsetTag is the first meta tag that names a charset.
	charsetTag []byte
}

func readHead(page []byte) (found head) {
	var socialTitle string
	tokens, inSVG := html.NewTokenizer(bytes.NewReader(page)), 0
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		if kind != html.StartTagToken && kind != html.SelfClosingTagToken && kind != html.EndTagToken {
			continue
		}
		switch tag := tokens.Token(); {
		case tag.DataAtom == atom.Svg && kind == html.StartTagToken:
			inSVG++
		case tag.DataAtom == atom.Svg && kind == html.EndTagToken:
			inSVG = max(inSVG-1, 0)
		case tag.DataAtom == atom.Title && kind == html.StartTagToken && inSVG == 0 && found.title == "":
			if tokens.Next() == html.TextToken {
				found.title = strings.TrimSpace(string(tokens.Text()))
			}
		case tag.DataAtom != atom.Meta:
		case attribute(tag, "property") == "og:title":
			socialTitle = cmp.Or(socialTitle, attribute(tag, "content"))
		case found.charsetTag == nil && (attribute(tag, "charset") != "" || strings.EqualFold(attribute(tag, "http-equiv"), "content-type")):
			found.charsetTag = []byte(tag.String())
		}
	}
	found.title = cmp.Or(found.title, socialTitle)
	return found
}

func attribute(tag html.Token, name string) string {
	for _, a := range tag.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

// oneLine drops what a terminal would act on, and what would reorder the text around the title.
func oneLine(title string) string {
	title = strings.Join(strings.Fields(strings.Map(func(r rune) rune {
		if !unicode.IsSpace(r) && (unicode.In(r, unicode.Cc, unicode.Bidi_Control) || r == utf8.RuneError || r == '\ufeff') {
			return -1
		}
		return r
	}, title)), " ")
	if utf8.RuneCountInString(title) > maxTitleCharacters {
		return strings.TrimSpace(string([]rune(title)[:maxTitleCharacters-1])) + "…"
	}
	return title
}

func hasTitleEnd(page []byte) bool { return bytes.Contains(bytes.ToLower(page), []byte("</title")) }
