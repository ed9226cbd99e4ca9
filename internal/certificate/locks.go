package certificate

import (
	"context"
	"crypto/rand"
	"fmt"
	"sync"
	"time"

	"github.com/jaunt/jaunt/internal/certificate/vault"
	"github.com/jaunt/jaunt/internal/pause"
)

const (
	// A lease is renewed long before it ends, which leaves room for the nodes' clocks to differ.
	leaseFor, renewLeaseEvery = time.Minute, 15 * time.Second
	askForLockEvery           = 500 * time.Millisecond
)

// locks keeps two nodes from ordering the same certificate.
type locks struct {
	store vault.Store

	mu   sync.Mutex
	held map[string]*heldLock
}

type heldLock struct {
	holder   string
	stop     context.CancelFunc
	renewing sync.WaitGroup
}

func newLocks(store vault.Store) *locks { return &locks{store: store, held: map[string]*heldLock{}} }

func (l *locks) Lock(ctx context.Context, name string) error {
	for {
		if got, err := l.TryLock(ctx, name); got || err != nil {
			return err
		}
		if !pause.For(ctx, askForLockEvery) {
			return ctx.Err()
		}
	}
}

func (l *locks) TryLock(ctx context.Context, name string) (bool, error) {
	lock := &heldLock{holder: rand.Text()}
	if got, err := l.lease(ctx, name, lock.holder); !got || err != nil {
		return false, err
	}
	ctx, lock.stop = context.WithCancel(ctx)
	lock.renewing.Go(func() {
		for pause.For(ctx, renewLeaseEvery) {
			_, _ = l.lease(ctx, name, lock.holder) // At worst the lease runs out, and another node orders too.
		}
	})
	l.mu.Lock()
	defer l.mu.Unlock()
	if lapsed := l.held[name]; lapsed != nil {
		lapsed.stop()
	}
	l.held[name] = lock
	return true, nil
}

func (l *locks) lease(ctx context.Context, name, holder string) (got bool, err error) {
	err = l.store.WriteCertificates(ctx, func(tx vault.Tx) error {
		now := time.Now()
		current, found := tx.CertificateLease(name)
		if got = !found || current.Holder == holder || now.After(current.ExpiresAt); got {
			tx.PutCertificateLease(vault.Lease{Name: name, Holder: holder, ExpiresAt: now.Add(leaseFor)})
		}
		return nil
	})
	return got, err
}

func (l *locks) Unlock(ctx context.Context, name string) error {
	l.mu.Lock()
	lock := l.held[name]
	delete(l.held, name)
	l.mu.Unlock()
	if lock == nil {
		return fmt.Errorf("the lock %s is not held", name)
	}
	lock.stop()
	lock.renewing.Wait()
	return l.store.WriteCertificates(ctx, func(tx vault.Tx) error {
		if current, _ := tx.CertificateLease(name); current.Holder == lock.holder {
			tx.RemoveCertificateLease(name)
		}
		return nil
	})
}
