package server

import (
	"context"
	"net"

	"github.com/jaunt/jaunt/internal/certificate"
	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/listener"
)

type httpsParts struct {
	// httpsSocket is nil unless HTTPS is served.
	httpsSocket  net.Listener
	certificates certificate.Source
}

// HTTPSAddress is the host and port of HTTPS, or empty if that is not served.
func (s *Server) HTTPSAddress() string {
	if s.httpsSocket == nil {
		return ""
	}
	return s.httpsSocket.Addr().String()
}

func (s *Server) claimHTTPS(ctx context.Context) (err error) {
	if s.settings.HTTPSListen == "" {
		return nil
	}
	if s.settings.HTTPSCert != "" {
		if s.certificates.Own, err = certificate.NewOwn(s.settings.OwnCertificate, s.log); err != nil {
			return err
		}
	}
	s.httpsSocket, err = listener.Listen(ctx, s.settings.HTTPSListen, s.settings.DrainTime > 0)
	return s.holdSocket("https-listen", s.httpsSocket, err)
}

// orderCertificates comes just before serving, as the authority's challenges must be answered.
func (s *Server) orderCertificates(ctx context.Context) (err error) {
	if !s.settings.UsesACME() {
		return nil
	}
	o := certificate.Options{
		Store: s.store, Domains: s.domains, Own: s.certificates.Own, Directory: s.settings.ACMEDirectory,
		Email: s.settings.ACMEEmail, Bound: s.httpsSocket.Addr().(*net.TCPAddr), Log: s.log,
	}
	if o.Roots, err = s.settings.ACMERoots(); err != nil {
		return err
	}
	if s.settings.DNSResolver != config.SystemResolver {
		o.Resolver = s.settings.DNSResolver
	}
	automatic := certificate.NewAutomatic(o)
	s.certificates.Automatic = automatic
	s.warnOnStop("an order for a certificate was cut off", automatic.Close)
	s.store.Subscribe(automatic)
	if err := automatic.Start(ctx); err != nil {
		return err
	}
	if host := s.domains.Default().Host; s.certificates.State(host).Status == domain.CertificateNone {
		s.log.Warn("the default domain can get no certificate; set base-url to the server's public name", "domain", host)
	}
	return nil
}
