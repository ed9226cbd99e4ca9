// Package mail sends plain letters through the operator's SMTP server.
package mail

import (
	"context"
	"errors"
	"fmt"
	"net/mail"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"

	smtp "github.com/wneessen/go-mail"
)

const (
	timeout         = 15 * time.Second
	maxAddressBytes = 254
)

type Letter struct{ To, Subject, Text string }

// IsAddress reports whether the text is one bare address, without a name or a comment.
func IsAddress(text string) bool {
	parsed, err := mail.ParseAddress(text)
	return err == nil && parsed.Address == text && len(text) <= maxAddressBytes
}

type Sender struct {
	host, from string
	options    []smtp.Option
}

// NewSender takes smtp://user:password@host:port, which demands STARTTLS, or smtps://. Its errors never quote the server's URL.
func NewSender(server, from string) (*Sender, error) {
	u, err := url.Parse(server)
	if err != nil || u.Scheme != "smtp" && u.Scheme != "smtps" || u.Hostname() == "" || strings.Trim(u.Path, "/") != "" {
		return nil, errors.New("write smtp://USER:PASSWORD@HOST:PORT, or smtps:// for TLS from the start; percent-encode the password")
	}
	if u.RawQuery != "" && u.RawQuery != "tls=none" {
		return nil, errors.New("the only parameter is tls=none")
	}
	s := &Sender{host: u.Hostname(), from: from, options: []smtp.Option{smtp.WithTimeout(timeout)}}
	address, _ := netip.ParseAddr(s.host)
	port, auth := 587, smtp.SMTPAuthAutoDiscover
	switch {
	case u.Scheme == "smtps":
		port, s.options = 465, append(s.options, smtp.WithSSL())
	case u.RawQuery != "" || address.IsLoopback() || s.host == "localhost":
		port, auth, s.options = 25, smtp.SMTPAuthPlainNoEnc, append(s.options, smtp.WithTLSPolicy(smtp.NoTLS))
	}
	if u.Port() != "" {
		port, _ = strconv.Atoi(u.Port())
	}
	s.options = append(s.options, smtp.WithPort(port))
	if u.User != nil {
		password, _ := u.User.Password()
		s.options = append(s.options, smtp.WithSMTPAuth(auth), smtp.WithUsername(u.User.Username()), smtp.WithPassword(password))
	}
	_, err = smtp.NewClient(s.host, s.options...)
	return s, err
}

func (s *Sender) Send(ctx context.Context, letter Letter) error {
	message := smtp.NewMsg(smtp.WithNoDefaultUserAgent())
	if err := errors.Join(message.From(s.from), message.To(letter.To)); err != nil {
		return fmt.Errorf("address a letter: %w", err)
	}
	message.Subject(letter.Subject)
	message.SetGenHeader("Auto-Submitted", "auto-generated")
	message.SetBodyString(smtp.TypeTextPlain, letter.Text)
	client, err := smtp.NewClient(s.host, s.options...)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return client.DialAndSendWithContext(ctx, message)
}
