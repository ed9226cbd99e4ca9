package web

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"embed"
	"fmt"
	"mime"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"
)

// The bundle is built from dashboard/, and committed so that building Jaunt needs only Go.
//
//go:embed bundle
var bundle embed.FS

type bundledFile struct {
	plain, packed []byte
	digest        [sha256.Size]byte
}

// bundledFiles packs each file at its first use.
var bundledFiles = sync.OnceValue(func() map[string]func() *bundledFile {
	entries, _ := bundle.ReadDir("bundle") // Embedded files can always be read, and a buffer written.
	all := map[string]func() *bundledFile{}
	for _, entry := range entries {
		all[entry.Name()] = sync.OnceValue(func() *bundledFile {
			plain, _ := bundle.ReadFile("bundle/" + entry.Name())
			var packed bytes.Buffer
			packer := gzip.NewWriter(&packed)
			_, _ = packer.Write(plain)
			_ = packer.Close()
			return &bundledFile{plain: plain, packed: packed.Bytes(), digest: sha256.Sum256(plain)}
		})
	}
	return all
})

func (s *Site) bundled(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("name")
	load := bundledFiles()[name]
	if load == nil {
		s.refuse(w, r, errNoPage)
		return
	}
	file, header := load(), w.Header()
	body := file.plain
	if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		body = file.packed
		header.Set("Content-Encoding", "gzip")
	}
	header.Set("Content-Type", cmp.Or(mime.TypeByExtension(path.Ext(name)), "text/plain; charset=utf-8"))
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Vary", "Accept-Encoding")
	header.Set("Cache-Control", "no-cache")
	header.Set("ETag", fmt.Sprintf(`W/"%x"`, file.digest[:12]))
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(body))
}
