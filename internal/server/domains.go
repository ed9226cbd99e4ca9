package server

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/api"
	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/domain"
)

func (s *Server) openDomains(ctx context.Context) (err error) {
	if s.domains, err = domain.NewDirectory(s.store, s.standings, s.baseURL, s.settings.HTTPSListen != ""); err != nil {
		return err
	}
	s.store.Subscribe(s.domains)
	if err := s.domains.Load(ctx, s.settings.BaseURL != ""); err != nil {
		return err
	}
	for _, host := range s.settings.Domains {
		if shared, err := s.domains.Share(ctx, s.ids, host); err != nil {
			return fmt.Errorf("register the domain %s: %w", host, err)
		} else if !shared {
			s.log.Warn("a host in the setting domains belongs to one space, and stays its own", "domain", host)
		}
	}
	return nil
}

func (s *Server) domainService(guard access.Guard) *domain.Service {
	service := &domain.Service{Store: s.store, Guard: guard, Domains: s.domains, IDs: s.ids, Schemes: s.settings.Schemes}
	if s.httpsSocket != nil {
		service.Certificates = &s.certificates
	}
	if address := s.settings.DNSResolver; address == config.SystemResolver {
		service.DNS = net.DefaultResolver
	} else if address != "" {
		service.DNS = &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, address)
		}}
	}
	return service
}

// associationFile serves the file {name} of the domain that was asked. Phones follow no redirect for it.
func (s *Server) associationFile(operations *api.API) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		switch file, found, err := s.domains.Serving([]byte(r.Host)).File(r.Context(), r.PathValue("name")); {
		case err != nil:
			operations.Refuse(w, err)
		case !found:
			api.NotFound(w, r)
		default:
			w.Header().Set("Content-Type", "application/json")
			w.Header().Set("Content-Length", strconv.Itoa(len(file.Content)))
			w.Header().Set("X-Content-Type-Options", "nosniff")
			_, _ = io.WriteString(w, file.Content) // It fails only when the client is gone.
		}
	}
}
