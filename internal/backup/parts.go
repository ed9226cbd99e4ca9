package backup

import (
	"bytes"
	"context"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"
)

// partBytes is how much of a stream one file holds, before compression.
const partBytes = 8 << 20

// part is a file in a backup's folder.
type part struct {
	Name   string `json:"name"`
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
}

// partWriter cuts a stream into compressed files. After an error it writes nothing more.
type partWriter struct {
	place          Place
	backup, stream string
	encoder        *zstd.Encoder
	plain, packed  []byte
	parts          []part
	err            error
}

func (w *partWriter) write(ctx context.Context, content []byte) {
	if len(w.plain)+len(content) > partBytes {
		w.flush(ctx)
	}
	w.plain = append(w.plain, content...)
}

func (w *partWriter) flush(ctx context.Context) {
	if w.err == nil && len(w.plain) > 0 {
		w.packed = w.encoder.EncodeAll(w.plain, w.packed[:0])
		p := part{fmt.Sprintf("%s-%06d.zst", w.stream, len(w.parts)+1), int64(len(w.packed)), checksum(w.packed)}
		w.parts, w.err = append(w.parts, p), w.place.put(ctx, w.backup+"/"+p.Name, w.packed)
	}
	w.plain = w.plain[:0]
}

func (p Place) getPart(ctx context.Context, backup string, wanted part, into *bytes.Buffer) error {
	name := backup + "/" + wanted.Name
	err := p.get(ctx, name, into)
	if err == nil && checksum(into.Bytes()) != wanted.SHA256 {
		return p.about(name, errChecksum)
	}
	return err
}

// partReader joins the files again, and gives no byte of one whose checksum is wrong.
type partReader struct {
	fetch       func(part, *bytes.Buffer) error
	parts       []part
	packed      bytes.Buffer
	plain, left []byte
	err         error
}

func (p Place) readParts(ctx context.Context, backup string, parts []part) *partReader {
	return &partReader{parts: parts, fetch: func(next part, into *bytes.Buffer) error { return p.getPart(ctx, backup, next, into) }}
}

func (r *partReader) Read(into []byte) (int, error) {
	for len(r.left) == 0 && r.err == nil {
		r.err = r.advance()
	}
	if r.err != nil {
		return 0, r.err
	}
	n := copy(into, r.left)
	r.left = r.left[n:]
	return n, nil
}

func (r *partReader) advance() error {
	if len(r.parts) == 0 {
		return io.EOF
	}
	if err := r.fetch(r.parts[0], &r.packed); err != nil {
		return err
	}
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(partBytes))
	if err != nil {
		return err
	}
	defer decoder.Close()
	r.plain, err = decoder.DecodeAll(r.packed.Bytes(), r.plain[:0])
	r.left, r.parts = r.plain, r.parts[1:]
	return err
}
