package config

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/mail"
	"net/netip"
	"net/url"
	"os"
	"strings"
)

// SystemResolver stands for the machine's own DNS resolver.
const SystemResolver = "system"

type HTTPS struct {
	// HTTPSListen is empty if HTTPS is not served. HTTPSCert and HTTPSKey name PEM files, or are both empty.
	HTTPSListen, HTTPSCert, HTTPSKey string
	// ACMEDirectory is empty for Let's Encrypt, or with HTTPSCert for no authority. ACMECA names a PEM file.
	ACMEDirectory, ACMEEmail, ACMECA string
	// DNSResolver is an address and port, SystemResolver, or empty if proofs are not looked up.
	DNSResolver string
}

var httpsSettings = []setting{
	{name: "https-listen", help: "`HOST:PORT` to serve HTTPS on, with automatic certificates unless --https-cert is set (default none)",
		set: into(parseOptionalListen, func(s *Settings) *string { return &s.HTTPSListen })},
	{name: "https-cert", help: "PEM `FILE` of your own certificate chain, which is read again when it changes",
		set: into(ParsePath, func(s *Settings) *string { return &s.HTTPSCert })},
	{name: "https-key", help: "PEM `FILE` of that certificate's private key",
		set: into(parseKeyPath, func(s *Settings) *string { return &s.HTTPSKey })},
	{name: "acme-directory", help: "`URL` of the authority that issues certificates (default Let's Encrypt, or with --https-cert none)",
		set: into(parseACMEDirectory, func(s *Settings) *string { return &s.ACMEDirectory })},
	{name: "acme-email", help: "`ADDRESS` at which that authority can reach you",
		set: into(parseEmail, func(s *Settings) *string { return &s.ACMEEmail })},
	{name: "acme-ca", help: "PEM `FILE` of the roots to trust when calling that authority (default the system's)",
		set: into(ParsePath, func(s *Settings) *string { return &s.ACMECA })},
	{name: "dns-resolver", preset: SystemResolver, help: "`RESOLVER` that looks up the proofs of domains: system, an IP address with or without a port, or none",
		set: into(parseResolver, func(s *Settings) *string { return &s.DNSResolver })},
}

// parseACMEDirectory quotes nothing, since some authorities put a secret into the URL.
func parseACMEDirectory(text string) (string, error) {
	if parsed, err := url.Parse(text); text != "" && (err != nil || !strings.HasPrefix(text, "https://") || parsed.Hostname() == "") {
		return "", errors.New("this is not an https:// URL, such as https://acme-v02.api.letsencrypt.org/directory")
	}
	return text, nil
}

func parseEmail(text string) (string, error) {
	if parsed, err := mail.ParseAddress(text); text != "" && (err != nil || parsed.Address != text) {
		return "", fmt.Errorf("%q is not a plain email address, such as ops@example.com", text)
	}
	return text, nil
}

func parseResolver(text string) (string, error) {
	if text == "" || text == "none" {
		return "", nil
	}
	if address, err := netip.ParseAddr(text); err == nil {
		return netip.AddrPortFrom(address, 53).String(), nil
	}
	if address, err := netip.ParseAddrPort(text); text != SystemResolver && (err != nil || address.Port() == 0) {
		return "", fmt.Errorf("%q is not system, none, or an IP address with or without a port, such as 192.0.2.53:53", text)
	}
	return text, nil
}

// UsesACME reports whether certificates are ordered from an authority.
func (h *HTTPS) UsesACME() bool {
	return h.HTTPSListen != "" && (h.HTTPSCert == "" || h.ACMEDirectory != "")
}

// OwnCertificate reads https-cert and https-key, which must be set.
func (h *HTTPS) OwnCertificate() (*tls.Certificate, error) {
	return readKeyPair("https", h.HTTPSCert, h.HTTPSKey)
}

// ACMERoots reads acme-ca. It gives nil if that is not set.
func (h *HTTPS) ACMERoots() (*x509.CertPool, error) {
	if h.ACMECA == "" {
		return nil, nil
	}
	content, err := os.ReadFile(h.ACMECA)
	if err != nil {
		return nil, fmt.Errorf("acme-ca: %w", err)
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(withoutMark(content)) {
		return nil, fmt.Errorf("acme-ca: %s holds no certificate in PEM", h.ACMECA)
	}
	return roots, nil
}

// checkHTTPS refuses settings that would have no effect, and files that cannot be used.
func (h *HTTPS) checkHTTPS() (err error) {
	switch {
	case (h.HTTPSCert == "") != (h.HTTPSKey == ""):
		return errors.New("https-cert and https-key go together, but only one is set")
	case h.HTTPSListen == "" && h.HTTPSCert != "":
		return errors.New("https-cert and https-key are set, but https-listen is not")
	case h.HTTPSListen == "" && h.ACMEDirectory+h.ACMEEmail+h.ACMECA != "":
		return errors.New("acme-directory, acme-email or acme-ca is set, but https-listen is not")
	case !h.UsesACME() && h.ACMEEmail+h.ACMECA != "":
		return errors.New("acme-email or acme-ca is set, but beside https-cert certificates are ordered only if acme-directory is set")
	case h.HTTPSCert != "":
		_, err = h.OwnCertificate()
	}
	if err == nil {
		_, err = h.ACMERoots()
	}
	return err
}
