package store

import (
	"context"

	"github.com/jaunt/jaunt/internal/certificate/vault"
)

var certificateFileRows = newTable("certificate_files", "name", "modified_at content",
	func(c *vault.File) one[string] { return key1(c.Name) },
	func(c *vault.File, f []any) []any { return append(f, &c.Name, (*micros)(&c.ModifiedAt), &c.Content) })

var certificateLockRows = newTable("certificate_locks", "name", "holder expires_at",
	func(l *vault.Lease) one[string] { return key1(l.Name) },
	func(l *vault.Lease, f []any) []any { return append(f, &l.Name, &l.Holder, (*micros)(&l.ExpiresAt)) })

func (s *Store) CertificateFile(ctx context.Context, name string) (vault.File, bool, error) {
	return readRow(ctx, s.engine, certificateFileRows, key1(name))
}

func (s *Store) CertificateFiles(ctx context.Context, folder string) ([]vault.File, error) {
	// Names compare as bytes, and "0" follows "/".
	return selectRows(ctx, s.engine, certificateFileRows, "WHERE name > ? AND name < ? ORDER BY name", folder+"/", folder+"0")
}

func (s *Store) WriteCertificates(ctx context.Context, apply func(vault.Tx) error) error {
	return s.write(ctx, nil, func(tx *Tx) error { return apply(tx) })
}

func (tx *Tx) PutCertificateFile(f vault.File)    { certificateFileRows.in(tx).put(f) }
func (tx *Tx) RemoveCertificateFile(name string)  { certificateFileRows.in(tx).remove(key1(name)) }
func (tx *Tx) PutCertificateLease(l vault.Lease)  { certificateLockRows.in(tx).put(l) }
func (tx *Tx) RemoveCertificateLease(name string) { certificateLockRows.in(tx).remove(key1(name)) }

func (tx *Tx) CertificateLease(name string) (vault.Lease, bool) {
	return certificateLockRows.in(tx).get(key1(name))
}
