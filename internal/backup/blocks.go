package backup

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
)

const (
	// Each new link changes a few scattered pages of the indexes, so larger blocks would nearly all differ.
	blockBytes = 4096
	sumBytes   = 8
	// The data stream has, for each file, its changed blocks behind their numbers from 1, and then a 0.
	numberBytes = 8
)

func blocksOf(size int64) int64 { return (size + blockBytes - 1) / blockBytes }

// earlier reads the sums of the last backup in step with the files of the next. A sum that it cannot read only makes
// its block count as changed.
type earlier struct {
	sums  io.Reader
	files []File
	// left is how many sums of the current file are unread.
	left int64
	sum  [sumBytes]byte
}

func (e *earlier) seek(name string) {
	skipped := e.left
	for e.left = 0; len(e.files) > 0 && e.files[0].Name <= name; e.files = e.files[1:] {
		if f := e.files[0]; f.Name == name {
			e.left = blocksOf(f.Size)
		} else {
			skipped += blocksOf(f.Size)
		}
	}
	if skipped > 0 {
		_, _ = io.CopyN(io.Discard, e.sums, skipped*sumBytes) // Every later read fails too.
	}
}

func (e *earlier) nextIs(sum []byte) bool {
	if e.left == 0 {
		return false
	}
	e.left--
	_, err := io.ReadFull(e.sums, e.sum[:])
	return err == nil && bytes.Equal(e.sum[:], sum)
}

type differ struct {
	earlier    earlier
	data, sums partWriter
	record     [numberBytes + blockBytes]byte
}

// add reads a file from the snapshot, and gives it its checksum.
func (d *differ) add(ctx context.Context, f *File, snapshot io.Reader) error {
	d.earlier.seek(f.Name)
	whole := sha256.New()
	for i := range blocksOf(f.Size) {
		block := d.record[numberBytes:][:min(blockBytes, f.Size-i*blockBytes)]
		if _, err := io.ReadFull(snapshot, block); err != nil {
			return fmt.Errorf("the snapshot was cut short in %s: %w", f.Name, err)
		}
		whole.Write(block)
		sum := sha256.Sum256(block)
		if d.sums.write(ctx, sum[:sumBytes]); !d.earlier.nextIs(sum[:sumBytes]) {
			binary.LittleEndian.PutUint64(d.record[:], uint64(i+1))
			d.data.write(ctx, d.record[:numberBytes+len(block)])
		}
		if err := errors.Join(d.data.err, d.sums.err, ctx.Err()); err != nil {
			return err
		}
	}
	d.data.write(ctx, make([]byte, numberBytes))
	f.SHA256 = hex.EncodeToString(whole.Sum(nil))
	return nil
}

// eachChange reads one file's share of a data stream.
func eachChange(data io.Reader, f File, visit func(offset int64, block []byte) error) error {
	buffer := make([]byte, blockBytes)
	for {
		if _, err := io.ReadFull(data, buffer[:numberBytes]); err != nil {
			return err
		}
		number := binary.LittleEndian.Uint64(buffer)
		if number == 0 {
			return nil
		} else if number > uint64(blocksOf(f.Size)) {
			return fmt.Errorf("the file has no block %d", number)
		}
		offset := int64(number-1) * blockBytes
		block := buffer[:min(blockBytes, f.Size-offset)]
		if _, err := io.ReadFull(data, block); err != nil {
			return err
		}
		if err := visit(offset, block); err != nil {
			return err
		}
	}
}
