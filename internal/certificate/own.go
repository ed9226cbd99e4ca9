package certificate

import (
	"bytes"
	"crypto/tls"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jaunt/jaunt/internal/rarely"
)

const rereadEvery = time.Second

// Own is the operator's certificate, which follows its files.
type Own struct {
	read func() (*tls.Certificate, error)
	log  *slog.Logger

	current          atomic.Pointer[tls.Certificate]
	reading          sync.Mutex
	rereads, warning rarely.Gate
}

func NewOwn(read func() (*tls.Certificate, error), log *slog.Logger) (*Own, error) {
	first, err := read()
	if err != nil {
		return nil, err
	}
	if time.Now().After(first.Leaf.NotAfter) {
		log.Warn("the certificate in https-cert has expired", "expired_at", first.Leaf.NotAfter)
	}
	o := &Own{read: read, log: log}
	o.current.Store(first)
	return o, nil
}

// latest reads the files again rather than watching them, which also sees a link that was pointed elsewhere. While
// they do not fit, as halfway through their replacement, the last pair stays.
func (o *Own) latest() *tls.Certificate {
	if now := time.Now(); o.rereads.Open(now, rereadEvery) && o.reading.TryLock() {
		defer o.reading.Unlock()
		switch next, err := o.read(); {
		case err != nil && o.warning.Open(now, time.Minute):
			o.log.Warn("cannot read the certificate again; the last one stays in use", "error", err)
		case err == nil && !slices.EqualFunc(next.Certificate, o.current.Load().Certificate, bytes.Equal):
			o.current.Store(next)
			o.log.Info("read a new certificate from https-cert", "expires_at", next.Leaf.NotAfter)
		}
	}
	return o.current.Load()
}

// covering returns the certificate if there is one for the name.
func (o *Own) covering(name string) *tls.Certificate {
	if o != nil {
		if current := o.latest(); current.Leaf.VerifyHostname(name) == nil {
			return current
		}
	}
	return nil
}
