package warehouse

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/jaunt/jaunt/internal/datadir"
)

// headerBytes holds the file's headers, one of which each checkpoint replaces.
const headerBytes = 3 * 4096

// frozen is the file and its write-ahead log as a crash would have left them.
type frozen struct {
	file, log         *os.File
	fileSize, logSize int64
	header            []byte
}

// Freeze puts off checkpoints until thaw. Only those change what the file holds, so it can be copied beside new
// commits, with the part of the log that there is now. No commit may be running, and no other freeze.
func (d *DuckDB) Freeze(ctx context.Context) (copyTo func(context.Context, string) error, thaw func(), err error) {
	f := &frozen{}
	thaw = func() {
		if f.log != nil {
			_ = f.log.Close()
		}
		// An engine that fails is opened anew, with the usual setting.
		_ = d.use(context.WithoutCancel(ctx), func(ctx context.Context, e *engine) error {
			return e.checkpointAt(ctx, checkpointBytes(d.options))
		})
	}
	err = d.use(ctx, func(ctx context.Context, e *engine) error {
		if err := e.checkpointAt(context.WithoutCancel(ctx), 1<<50); err != nil {
			return err
		}
		return f.open(e)
	})
	if err != nil {
		thaw()
		return nil, nil, err
	}
	return f.copyTo, thaw, nil
}

func (e *engine) checkpointAt(ctx context.Context, logBytes int64) error {
	e.writer.mu.Lock()
	defer e.writer.mu.Unlock()
	return e.writer.exec(ctx, fmt.Sprintf("SET GLOBAL checkpoint_threshold = '%dB'", logBytes))
}

func (f *frozen) open(e *engine) (err error) {
	// The file stays open when it is moved, but its log would not be found.
	if file, err := os.Lstat(e.path); err != nil || !file.Mode().IsRegular() {
		return errors.Join(fmt.Errorf("%s is no longer where it was opened; bring it back, and move it only while the server is stopped", e.path), err)
	}
	if e.file == nil {
		if e.file, err = os.Open(e.path); err != nil {
			return err
		}
	}
	f.file = e.file
	if f.header, err = f.readHeader(); err != nil {
		return err
	}
	if f.fileSize, err = sizeOf(f.file); err != nil {
		return err
	}
	if f.log, err = os.Open(logOf(e.path)); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	f.logSize, err = sizeOf(f.log)
	return err
}

func sizeOf(file *os.File) (int64, error) {
	info, err := file.Stat()
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

func (f *frozen) readHeader() ([]byte, error) {
	header := make([]byte, headerBytes)
	_, err := f.file.ReadAt(header, 0)
	return header, err
}

func (f *frozen) copyTo(ctx context.Context, path string) error {
	err := datadir.CopyStart(ctx, f.file, f.fileSize, path)
	if err == nil && f.logSize > 0 {
		err = datadir.CopyStart(ctx, f.log, f.logSize, path+".wal")
	}
	if err != nil {
		return fmt.Errorf("copy the warehouse: %w", err)
	}
	if header, err := f.readHeader(); err != nil || !bytes.Equal(header, f.header) {
		return errors.Join(errors.New("the warehouse was rewritten while it was copied"), err)
	}
	return nil
}
