package warehouse

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/jaunt/jaunt/internal/bucket"
)

const (
	// A call to the bucket holds up erasures and imports, so it gets this long, and more for each byte.
	remotePatience        = 30 * time.Second
	slowestBytesPerSecond = 128 << 10
	shortSumDigits        = 16
)

// The name of an object must never change: STEM.ORIGIN.GENERATION.SUM.parquet.
var objectName = regexp.MustCompile(`^(clicks-[^/]+)\.([0-9a-f]{16})\.(\d{1,9})\.([0-9a-f]{16})\.parquet$`)

// An object is one version of an archive's file in the bucket. None is ever overwritten with other content: an erasure
// writes the next generation, and then removes the earlier ones. So a folder from an older backup can find and verify
// what has replaced the object that it knows, and cannot destroy what it does not know.
type object struct {
	lineage
	generation int
	// sum is the start of the content's SHA-256.
	sum  string
	size int64
}

// A lineage is all versions of one file.
type lineage struct {
	// stem is the file's name without its suffix, and origin the sum of the first version.
	stem, origin string
}

func (o object) name() string {
	return fmt.Sprintf("%s.%s.%d.%s%s", o.stem, o.origin, o.generation, o.sum, archiveSuffix)
}

// remote is this node's folder in the bucket.
type remote struct {
	bucket bucket.Bucket
	folder string
}

// SendArchivesTo names the bucket that the archive's files move to, and a folder in it that no other node uses. It must
// be called before any erasure. Once a file has moved, its marker names the folder.
func (d *DuckDB) SendArchivesTo(b bucket.Bucket, folder string) { d.remote = &remote{b, folder} }

func (d *DuckDB) remoteOf(markers []marker) remote {
	if len(markers) == 0 {
		return *d.remote
	}
	return remote{d.remote.bucket, path.Dir(markers[0].Object)}
}

func (r remote) path(o object) string { return r.folder + "/" + o.name() }

func patientFor(ctx context.Context, bytes int64) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, remotePatience+time.Duration(bytes/slowestBytesPerSecond)*time.Second)
}

// list returns the versions of each file, newest first.
func (r remote) list(ctx context.Context) (map[lineage][]object, error) {
	ctx, cancel := patientFor(ctx, 0)
	defer cancel()
	files, err := r.bucket.List(ctx, r.folder)
	versions := map[lineage][]object{}
	for _, file := range files {
		if o, ours := parseObject(file.Name); ours && r.path(o) == file.Name {
			o.size = file.Size
			versions[o.lineage] = append(versions[o.lineage], o)
		}
	}
	for _, all := range versions {
		slices.SortFunc(all, func(a, b object) int { return cmp.Compare(b.generation, a.generation) })
	}
	return versions, err
}

func parseObject(name string) (o object, ours bool) {
	parts := objectName.FindStringSubmatch(path.Base(name))
	if parts == nil {
		return o, false
	}
	generation, err := strconv.Atoi(parts[3])
	return object{lineage: lineage{parts[1], parts[2]}, generation: generation, sum: parts[4]}, err == nil
}

var errDamaged = errors.New("does not have its checksum")

// fetch returns the SHA-256 of an object, which it has checked against the object's name.
func (r remote) fetch(ctx context.Context, o object, to io.Writer) (sum string, err error) {
	ctx, cancel := patientFor(ctx, o.size)
	defer cancel()
	content, err := r.bucket.Get(ctx, r.path(o))
	if err != nil {
		return "", err
	}
	defer content.Close()
	if sum, _, err = sumOf(io.TeeReader(content, to)); err != nil {
		return "", fmt.Errorf("read %s/%s: %w", r.bucket, r.path(o), err)
	} else if sum[:shortSumDigits] != o.sum {
		return "", fmt.Errorf("%s/%s %w", r.bucket, r.path(o), errDamaged)
	}
	return sum, nil
}

// store uploads a file and reads it back. It takes a damaged upload away again, which would pass for the newest version.
func (r remote) store(ctx context.Context, o object, local string) (sum string, err error) {
	file, err := os.Open(local)
	if err != nil {
		return "", err
	}
	defer file.Close()
	writing, cancel := patientFor(ctx, o.size)
	defer cancel()
	if err := r.bucket.Put(writing, r.path(o), file, o.size); err != nil {
		return "", err
	}
	if sum, err = r.fetch(ctx, o, io.Discard); errors.Is(err, errDamaged) {
		err = errors.Join(err, r.remove(ctx, o))
	}
	return sum, err
}

func (r remote) remove(ctx context.Context, objects ...object) (err error) {
	ctx, cancel := patientFor(ctx, 0)
	defer cancel()
	for _, o := range objects {
		err = errors.Join(err, r.bucket.Remove(ctx, r.path(o)))
	}
	return err
}

func sumOf(content io.Reader) (sum string, size int64, err error) {
	hash := sha256.New()
	size, err = io.Copy(hash, content)
	return hex.EncodeToString(hash.Sum(nil)), size, err
}

func shortSumOfFile(path string) (sum string, size int64, err error) {
	file, err := os.Open(path)
	if err != nil {
		return "", 0, err
	}
	defer file.Close()
	sum, size, err = sumOf(file)
	return sum[:shortSumDigits], size, err
}
