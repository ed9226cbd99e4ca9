package backup

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/jaunt/jaunt/internal/datadir"
)

// eachLink visits the backups that make up one, from the full one on.
func (p Place) eachLink(ctx context.Context, m *Manifest, visit func(*Manifest) error) error {
	for _, name := range m.Chain {
		link, err := p.manifest(ctx, name)
		if err == nil {
			err = visit(link)
		}
		if err != nil {
			return err
		}
	}
	return visit(m)
}

// Verify reads every file that a backup needs. Its error names those that are damaged or missing.
func (p Place) Verify(ctx context.Context, m *Manifest) error {
	var content bytes.Buffer
	var damage []error
	err := p.eachLink(ctx, m, func(link *Manifest) error {
		for _, part := range link.Data {
			if err := p.getPart(ctx, link.Name, part, &content); isDamage(err) {
				damage = append(damage, err)
			} else if err != nil {
				return err
			}
		}
		return nil
	})
	for _, part := range m.Sums {
		if err := p.getPart(ctx, m.Name, part, &content); errors.Is(err, errChecksum) {
			damage = append(damage, fmt.Errorf("%w; a restore does not need it, so delete it", err))
		}
	}
	return errors.Join(append(damage, err)...)
}

// Extract writes a backup's files into a folder, durably, and compares each with the checksum of its original.
func (p Place) Extract(ctx context.Context, m *Manifest, folder string) error {
	paths := map[string]string{}
	for _, f := range m.Files {
		paths[f.Name] = filepath.Join(folder, filepath.FromSlash(f.Name))
	}
	err := p.eachLink(ctx, m, func(link *Manifest) error {
		data := p.readParts(ctx, link.Name, link.Data)
		for _, f := range link.Files {
			if err := patch(paths[f.Name], f, data); err != nil {
				return fmt.Errorf("restore %s from %s: %w", f.Name, link.Name, err)
			}
		}
		return nil
	})
	for i := 0; i < len(m.Files) && err == nil; i++ {
		err = errors.Join(settle(paths[m.Files[i].Name], m.Files[i]), ctx.Err())
	}
	return err
}

// patch brings a file up to one backup. Without a path, it passes over a file that has been removed since.
func patch(path string, f File, data io.Reader) error {
	if path == "" {
		return eachChange(data, f, func(int64, []byte) error { return nil })
	}
	if err := datadir.MakeFolder(filepath.Dir(path)); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	err = eachChange(data, f, func(offset int64, block []byte) error {
		_, err := file.WriteAt(block, offset)
		return err
	})
	return errors.Join(err, file.Truncate(f.Size), file.Close())
}

func settle(path string, f File) error {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	whole := sha256.New()
	if _, err = io.Copy(whole, file); err == nil && hex.EncodeToString(whole.Sum(nil)) != f.SHA256 {
		err = fmt.Errorf("the restored %s differs from the file that was backed up", f.Name)
	}
	return errors.Join(err, file.Sync(), file.Close(), datadir.SyncFolder(filepath.Dir(path)))
}
