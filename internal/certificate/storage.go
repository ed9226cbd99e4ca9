package certificate

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/caddyserver/certmagic"

	"github.com/jaunt/jaunt/internal/certificate/vault"
	"github.com/jaunt/jaunt/internal/stamp"
)

// storage keeps certmagic's files in the store, where every node finds them.
type storage struct {
	*locks
	store vault.Store
}

func newStorage(store vault.Store) *storage { return &storage{locks: newLocks(store), store: store} }

func (s *storage) Store(ctx context.Context, name string, content []byte) error {
	// A nil slice would be a NULL.
	file := vault.File{Name: name, ModifiedAt: stamp.Now(), Content: append([]byte{}, content...)}
	return s.store.WriteCertificates(ctx, func(tx vault.Tx) error {
		tx.PutCertificateFile(file)
		return nil
	})
}

func (s *storage) Load(ctx context.Context, name string) ([]byte, error) {
	file, found, err := s.store.CertificateFile(ctx, name)
	if err == nil && !found {
		err = missing(name)
	}
	return file.Content, err
}

func (s *storage) Delete(ctx context.Context, name string) error {
	below, err := s.store.CertificateFiles(ctx, name)
	if err != nil {
		return err
	}
	return s.store.WriteCertificates(ctx, func(tx vault.Tx) error {
		tx.RemoveCertificateFile(name)
		for _, file := range below {
			tx.RemoveCertificateFile(file.Name)
		}
		return nil
	})
}

func (s *storage) Exists(ctx context.Context, name string) bool {
	_, err := s.Stat(ctx, name)
	return err == nil
}

func (s *storage) Stat(ctx context.Context, name string) (certmagic.KeyInfo, error) {
	info := certmagic.KeyInfo{Key: name}
	file, found, err := s.store.CertificateFile(ctx, name)
	if found || err != nil {
		info.Modified, info.Size, info.IsTerminal = file.ModifiedAt, int64(len(file.Content)), true
		return info, err
	}
	below, err := s.below(ctx, name)
	for _, file := range below {
		if file.ModifiedAt.After(info.Modified) {
			info.Modified = file.ModifiedAt
		}
	}
	return info, err
}

// List names folders too, which exist only as parts of their files' names.
func (s *storage) List(ctx context.Context, folder string, recursive bool) (names []string, err error) {
	below, err := s.below(ctx, folder)
	for _, file := range below {
		name := folder
		for part := range strings.SplitSeq(file.Name[len(folder)+1:], "/") {
			name += "/" + part
			if names = append(names, name); !recursive {
				break
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names), err
}

func (s *storage) below(ctx context.Context, folder string) ([]vault.File, error) {
	files, err := s.store.CertificateFiles(ctx, folder)
	if err == nil && len(files) == 0 {
		err = missing(folder)
	}
	return files, err
}

func missing(name string) error { return fmt.Errorf("%s: %w", name, fs.ErrNotExist) }
