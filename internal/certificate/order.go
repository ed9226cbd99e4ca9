package certificate

import (
	"context"
	"errors"
	"io/fs"
	"sync/atomic"
	"time"

	"github.com/caddyserver/certmagic"
	"github.com/mholt/acmez/v3/acme"

	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/pause"
)

const (
	// Authorities allow only a few failed validations an hour.
	firstRetry, longestRetry = 2 * time.Minute, time.Hour
	lookAgainEvery           = 10 * time.Second
	orderTimeout             = 10 * time.Minute
)

// subject is a name that should have a certificate.
type subject struct {
	name string
	ctx  context.Context
	drop context.CancelFunc
	// looked is closed once the store has been asked, so that a visitor just after a start is not turned away.
	looked chan struct{}
	// cause is nil unless the last order failed.
	cause atomic.Pointer[string]
}

func newSubject(ctx context.Context, name string) *subject {
	s := &subject{name: name, looked: make(chan struct{})}
	s.ctx, s.drop = context.WithCancel(ctx)
	return s
}

// secure ends once the name has a fresh certificate, which certmagic renews from then on. Between its own orders it
// looks whether another node's has succeeded.
func (a *Automatic) secure(s *subject) {
	fresh, err := a.load(s)
	close(s.looked)
	var nextOrder time.Time
	for retry := firstRetry; !fresh; fresh, err = a.load(s) {
		if time.Now().After(nextOrder) {
			if a.order(s, errors.Is(err, fs.ErrNotExist)) {
				// However short the certificate's life, it is not ordered again at once.
				if _, err := a.load(s); err == nil {
					break
				}
			}
			nextOrder, retry = time.Now().Add(retry), min(2*retry, longestRetry)
		}
		if !pause.For(s.ctx, lookAgainEvery) {
			return
		}
	}
	s.cause.Store(nil)
}

// load puts the stored certificate in place of any other, and reports whether it needs no renewal.
func (a *Automatic) load(s *subject) (fresh bool, err error) {
	stored, err := a.magic.CacheManagedCertificate(s.ctx, s.name)
	if err != nil {
		return false, err
	}
	for _, cached := range a.cache.AllMatchingCertificates(s.name) {
		if cached.Hash() != stored.Hash() {
			a.cache.Remove([]string{cached.Hash()})
		}
	}
	return !stored.NeedsRenewal(a.magic), nil
}

// order takes the name's lock, and does nothing if another node has done the work by then.
func (a *Automatic) order(s *subject, first bool) bool {
	select {
	case a.ordering <- struct{}{}:
		defer func() { <-a.ordering }()
	case <-s.ctx.Done():
		return false
	}
	ctx, cancel := context.WithTimeout(context.WithValue(s.ctx, orderKey{}, s), orderTimeout)
	defer cancel()
	var err error
	if first {
		err = a.magic.ObtainCertSync(ctx, s.name)
	} else {
		err = a.magic.RenewCertSync(ctx, s.name, false)
	}
	if err != nil {
		a.fail(s, err)
	}
	return err == nil
}

// orderKey marks the context of an order whose failure is returned, unlike that of certmagic's own renewals.
type orderKey struct{}

func (a *Automatic) note(ctx context.Context, event string, data map[string]any) error {
	name, _ := data["identifier"].(string)
	err, _ := data["error"].(error)
	switch s := a.subject(name); {
	case s == nil:
	case event == "cert_obtained":
		s.cause.Store(nil)
		a.Log.Info("got a certificate", "domain", name)
	case event == "cert_failed" && ctx.Value(orderKey{}) == nil:
		a.fail(s, err)
	}
	return nil
}

// fail shows the domain's owners only what the authority said. Other errors may tell of the operator's network.
func (a *Automatic) fail(s *subject, err error) {
	if s.ctx.Err() != nil {
		return
	}
	cause := "the order failed; the server's log has the cause"
	if problem, found := errors.AsType[acme.Problem](err); found && problem.Detail != "" {
		cause = problem.Detail
	}
	s.cause.Store(&cause)
	a.Log.Warn("cannot get a certificate; trying again later", "domain", s.name, "error", err)
}

func (a *Automatic) state(name string) domain.Certificate {
	state := domain.Certificate{Status: domain.CertificatePending}
	if s := a.subject(name); s != nil {
		<-s.looked
		if cause := s.cause.Load(); cause != nil {
			state.Status, state.Cause = domain.CertificateFailed, *cause
		}
	}
	var latest certmagic.Certificate
	for _, cached := range a.cache.AllMatchingCertificates(name) {
		if latest.Leaf == nil || cached.Leaf.NotAfter.After(latest.Leaf.NotAfter) {
			latest = cached
		}
	}
	if latest.Leaf != nil {
		state.Status, state.ExpiresAt = statusAt(latest.Leaf.NotAfter), latest.Leaf.NotAfter
	}
	return state
}
