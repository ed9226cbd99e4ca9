package yourls

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"strconv"
	"strings"

	"github.com/jaunt/jaunt/internal/fault"
)

const (
	// The body may hold the signature, so it is read for strangers too. The longest destination fits, escaped.
	maxBodyBytes  = 128 << 10
	maxParameters = 100
)

var (
	errBodyTooLarge = fault.New(fault.TooLarge, "body_too_large", "the body is larger than the limit of 128 KiB")
	errTooMany      = fault.New(fault.Unreadable, "too_many_parameters", fmt.Sprintf("there are more than %d parameters", maxParameters))
	// A parser's own message would quote the body.
	errMultipart = fault.New(fault.Unreadable, "unreadable_body", "the multipart body is cut short, or does not match its boundary")
)

// parameters are read as PHP does: of those with one name the last counts, and the body comes after the query.
type parameters map[string]string

func (p parameters) has(name string) bool {
	_, found := p[name]
	return found
}

func (p parameters) set(name, value string) error {
	if len(p) == maxParameters && !p.has(name) {
		return errTooMany
	}
	p[name] = value
	return nil
}

// readParameters returns what it has read even with an error, so that the refusal has the wanted format.
func readParameters(r *http.Request) (parameters, error) {
	params := parameters{}
	if err := params.addForm(r.URL.RawQuery); err != nil || r.Method != http.MethodPost {
		return params, err
	}
	mediaType, options, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if mediaType != "application/x-www-form-urlencoded" && mediaType != "multipart/form-data" {
		return params, nil
	}
	if r.ContentLength > maxBodyBytes {
		return params, errBodyTooLarge
	}
	body, err := io.ReadAll(io.LimitReader(r.Body, maxBodyBytes+1))
	switch {
	case err != nil:
		return params, fault.New(fault.Unreadable, "unreadable_body", "the body was cut short, or arrived too slowly")
	case len(body) > maxBodyBytes:
		return params, errBodyTooLarge
	case mediaType == "multipart/form-data":
		return params, params.addParts(multipart.NewReader(bytes.NewReader(body), options["boundary"]))
	}
	return params, params.addForm(string(body))
}

// addForm takes the ";" and the stray "%" that url.ParseQuery refuses, and that scripts leave in their URLs.
func (p parameters) addForm(form string) error {
	for pair := range strings.SplitSeq(form, "&") {
		if name, value, _ := strings.Cut(pair, "="); name != "" {
			if err := p.set(unescape(name), unescape(value)); err != nil {
				return err
			}
		}
	}
	return nil
}

func unescape(escaped string) string {
	plain := make([]byte, 0, len(escaped))
	for i := 0; i < len(escaped); i++ {
		next := escaped[i]
		if next == '+' {
			next = ' '
		} else if next == '%' && i+2 < len(escaped) {
			if octet, err := strconv.ParseUint(escaped[i+1:i+3], 16, 8); err == nil {
				next, i = byte(octet), i+2
			}
		}
		plain = append(plain, next)
	}
	return string(plain)
}

func (p parameters) addParts(parts *multipart.Reader) error {
	for {
		part, err := parts.NextPart()
		// A body that is cut short gives an error that wraps io.EOF.
		if errors.Is(err, io.EOF) && errors.Unwrap(err) == nil {
			return nil
		} else if err != nil {
			return errMultipart
		}
		value, err := io.ReadAll(part)
		if err != nil {
			return errMultipart
		}
		if part.FileName() == "" {
			if err := p.set(part.FormName(), string(value)); err != nil {
				return err
			}
		}
	}
}
