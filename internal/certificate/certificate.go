// Package certificate gives the HTTPS port its certificates: the operator's own, or those that an ACME authority
// issues for the registered domains.
package certificate

import (
	"crypto/tls"
	"strings"
	"time"

	"github.com/mholt/acmez/v3"

	"github.com/jaunt/jaunt/internal/domain"
)

// Source has one of its parts, or both. The operator's certificate goes first, for the names that it covers.
type Source struct {
	Own       *Own
	Automatic *Automatic
}

// TLS offers no HTTP/2, which the listener does not speak.
func (s *Source) TLS() *tls.Config {
	config := &tls.Config{MinVersion: tls.VersionTLS12, NextProtos: []string{"http/1.1"}, GetCertificate: s.choose}
	if s.Automatic != nil {
		config.NextProtos = append(config.NextProtos, acmez.ACMETLS1Protocol)
	}
	return config
}

func (s *Source) choose(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
	name := strings.ToLower(hello.ServerName)
	if s.Automatic == nil || s.Own != nil && name == "" {
		return s.Own.latest(), nil
	}
	if own := s.Own.covering(name); own != nil {
		return own, nil
	}
	return s.Automatic.choose(name, hello)
}

// State is what this node would answer for a host.
func (s *Source) State(host string) domain.Certificate {
	name := domain.NameOf(host)
	if own := s.Own.covering(name); own != nil {
		return domain.Certificate{Status: statusAt(own.Leaf.NotAfter), Own: true, ExpiresAt: own.Leaf.NotAfter}
	}
	if s.Automatic == nil || !domain.IsDNSName(name) {
		return domain.Certificate{Status: domain.CertificateNone}
	}
	return s.Automatic.state(name)
}

func statusAt(expiry time.Time) domain.CertificateStatus {
	if time.Now().After(expiry) {
		return domain.CertificateExpired
	}
	return domain.CertificateValid
}
