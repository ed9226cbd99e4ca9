// Package vault is what the store keeps for certificates. It is apart so that the store needs no ACME client.
package vault

import (
	"context"
	"time"
)

// File is a certificate, a key, an account or a running challenge. Its name is a path.
type File struct {
	Name       string
	ModifiedAt time.Time
	Content    []byte
}

// Lease is a lock that ends by itself if its holder dies.
type Lease struct {
	Name, Holder string
	ExpiresAt    time.Time
}

type Store interface {
	CertificateFile(ctx context.Context, name string) (File, bool, error)
	// CertificateFiles returns all that lies below a folder, in order of name.
	CertificateFiles(ctx context.Context, folder string) ([]File, error)
	WriteCertificates(ctx context.Context, apply func(Tx) error) error
}

type Tx interface {
	PutCertificateFile(File)
	RemoveCertificateFile(name string)
	CertificateLease(name string) (Lease, bool)
	PutCertificateLease(Lease)
	RemoveCertificateLease(name string)
}
