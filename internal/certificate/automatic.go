package certificate

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/caddyserver/certmagic"
	"github.com/mholt/acmez/v3"
	"go.uber.org/zap"

	"github.com/jaunt/jaunt/internal/certificate/vault"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/wake"
)

const (
	// The hosts are also read without a cause, since the operator's certificate may have come to cover others.
	surveyEvery  = time.Minute
	ordersAtOnce = 8
)

type Options struct {
	Store   vault.Store
	Domains *domain.Directory
	// Own may be nil. The names that it covers are not ordered.
	Own *Own
	// Directory is the authority's URL. Empty means Let's Encrypt.
	Directory, Email string
	// Roots are those of the authority's own HTTPS, or nil for the system's.
	Roots *x509.CertPool
	// Resolver is a host and port, or empty for the system's.
	Resolver string
	// Bound is the address of the HTTPS port.
	Bound *net.TCPAddr
	Log   *slog.Logger
}

// Automatic orders a certificate for each domain in use, and for no other name. A visitor never causes an order.
type Automatic struct {
	Options
	cache  *certmagic.Cache
	magic  *certmagic.Config
	issuer *certmagic.ACMEIssuer

	// subjects is replaced, and never changed.
	subjects atomic.Pointer[map[string]*subject]
	wake     chan struct{}
	ordering chan struct{}
	stop     context.CancelFunc
	workers  sync.WaitGroup
}

// NewAutomatic returns one that must be subscribed to the feed, after the domains, and then started.
func NewAutomatic(o Options) *Automatic {
	a := &Automatic{Options: o, wake: make(chan struct{}, 1), ordering: make(chan struct{}, ordersAtOnce), stop: func() {}}
	a.subjects.Store(&map[string]*subject{})
	log := zap.New(debugLog{o.Log})
	a.cache = certmagic.NewCache(certmagic.CacheOptions{
		Logger: log, GetConfigForCert: func(certmagic.Certificate) (*certmagic.Config, error) { return a.magic, nil },
	})
	a.magic = certmagic.New(a.cache, certmagic.Config{
		Storage: newStorage(o.Store), DisableStorageCheck: true, Logger: log, OnEvent: a.note,
		ShouldEmitFunc: func(string) bool { return false }, OCSP: certmagic.OCSPConfig{DisableStapling: true},
	})
	a.issuer = certmagic.NewACMEIssuer(a.magic, certmagic.ACMEIssuer{
		// certmagic asks the terminal for an address that is empty, but takes a blank one for none.
		CA: o.Directory, Email: cmp.Or(o.Email, " "), Agreed: true, TrustedRoots: o.Roots, Resolver: o.Resolver, Logger: log,
		// It opens ports of its own for the challenges unless it finds them taken. The server answers both kinds.
		ListenHost: o.Bound.IP.String(), AltHTTPPort: o.Bound.Port, AltTLSALPNPort: o.Bound.Port,
	})
	a.magic.Issuers = []certmagic.Issuer{a.issuer}
	return a
}

// Start waits for no order. The work goes on until Close, even if ctx ends.
func (a *Automatic) Start(ctx context.Context) error {
	ctx, a.stop = context.WithCancel(context.WithoutCancel(ctx))
	if err := a.survey(ctx); err != nil {
		return err
	}
	a.workers.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-a.wake:
			case <-time.After(surveyEvery):
			}
			if err := a.survey(ctx); err != nil && ctx.Err() == nil {
				a.Log.Warn("cannot tell which domains need a certificate", "error", err)
			}
		}
	})
	return nil
}

func (a *Automatic) Close(ctx context.Context) error {
	a.stop()
	stopped := make(chan struct{})
	go func() {
		a.workers.Wait()
		a.cache.Stop()
		close(stopped)
	}()
	select {
	case <-stopped:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (a *Automatic) Changed(changes []change.Change) {
	for i := range changes {
		if kind := changes[i].Kind; kind == change.DomainAdded || kind == change.DomainRemoved {
			a.nudge()
		}
	}
}

func (a *Automatic) Lost(context.Context) error {
	a.nudge()
	return nil
}

func (a *Automatic) nudge() { wake.Up(a.wake) }

// survey starts the work for new names, and ends it for those that are gone.
func (a *Automatic) survey(ctx context.Context) error {
	hosts, err := a.Domains.InUse(ctx)
	if err != nil {
		return err
	}
	before, now := *a.subjects.Load(), map[string]*subject{}
	for _, host := range hosts {
		if name := domain.NameOf(host); domain.IsDNSName(name) && now[name] == nil && a.Own.covering(name) == nil {
			if now[name] = before[name]; now[name] == nil {
				now[name] = newSubject(ctx, name)
			}
		}
	}
	a.subjects.Store(&now)
	for name, s := range now {
		if before[name] == nil {
			a.workers.Go(func() { a.secure(s) })
		}
	}
	for name, s := range before {
		if now[name] == nil {
			s.drop()
			a.cache.RemoveManaged([]certmagic.SubjectIssuer{{Subject: name}})
		}
	}
	return nil
}

func (a *Automatic) subject(name string) *subject { return (*a.subjects.Load())[name] }

// choose leaves it to the store whether a TLS-ALPN-01 challenge is running: the authority can be quicker than the feed.
func (a *Automatic) choose(name string, hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
	if slices.Equal(hello.SupportedProtos, []string{acmez.ACMETLS1Protocol}) && domain.IsDNSName(name) {
		return a.magic.GetCertificate(hello)
	}
	s := a.subject(name)
	if s == nil {
		return nil, fmt.Errorf("%q is not a registered domain", name)
	}
	<-s.looked
	return a.magic.GetCertificate(hello)
}

// AnswerChallenge reports whether the request was an authority's HTTP-01 challenge, for an order of any node.
func (a *Automatic) AnswerChallenge(w http.ResponseWriter, r *http.Request) bool {
	return a != nil && domain.IsDNSName(domain.NameOf(r.Host)) && a.issuer.HandleHTTPChallenge(w, r)
}
