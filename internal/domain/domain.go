// Package domain knows the hosts that links live on.
package domain

import (
	"bytes"
	"fmt"
	"net"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jaunt/jaunt/internal/destination"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/text"
)

// DefaultID is the domain whose address is the base URL. Its links follow that setting, and it has a record
// for each host that it has had.
const DefaultID = 1

// Record binds a host to a domain. It is never removed, since the domain's links may be printed.
type Record struct {
	ID        int64
	Host      string
	CreatedAt time.Time
}

type Domain struct {
	ID int64
	// Host is as NormalHost gives it.
	Host string
	// Prefix is the decoded path under which its links live, with a final slash but no first one. It may be empty.
	Prefix string

	base      string
	directory *Directory
	profile   atomic.Pointer[Profile]
}

// ShortURL returns a code's public address, with whatever is not ASCII percent-encoded.
func (d *Domain) ShortURL(code string) string {
	return d.base + (&url.URL{Path: "/" + code}).EscapedPath()
}

// NormalHost returns the form in which hosts compare: lower-case punycode, without a final dot, port 80 or port 443.
func NormalHost(written string) (string, error) {
	cleaned, err := destination.Clean("https://" + written)
	host, port, _, ok := destination.Locate(cleaned.URL)
	if err != nil || !ok || strings.ContainsAny(written, "/?#") {
		return "", fault.Field("domain", fmt.Sprintf("%q is not a host name, such as go.example.com", text.Excerpt(written)))
	}
	return JoinHost(host, port), nil
}

// NameOf returns a normal host without its port.
func NameOf(host string) string { return (&url.URL{Host: host}).Hostname() }

// JoinHost puts together what destination.Locate gives, as NormalHost would.
func JoinHost(host, port string) string {
	if port == "" || port == "80" || port == "443" {
		return strings.TrimSuffix(net.JoinHostPort(host, ""), ":")
	}
	return net.JoinHostPort(host, port)
}

// plainHost is NormalHost, without allocating, for a Host header as browsers send it.
func plainHost(space, header []byte) ([]byte, bool) {
	name, port, _ := bytes.Cut(header, []byte(":"))
	for _, c := range bytes.TrimSuffix(name, []byte(".")) {
		switch {
		case 'A' <= c && c <= 'Z':
			c += 'a' - 'A'
		case ('a' > c || c > 'z') && ('0' > c || c > '9') && c != '.' && c != '-':
			return nil, false
		}
		space = append(space, c)
	}
	if string(port) == "" || string(port) == "80" || string(port) == "443" {
		return space, true
	}
	return append(append(space, ':'), port...), port[0] != '0'
}
