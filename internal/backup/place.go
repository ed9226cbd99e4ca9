package backup

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/bucket"
)

const (
	manifestFile = "manifest"
	timeInName   = "20060102T150405Z"
	// fileWithin ends a transfer that has stalled.
	fileWithin   = 15 * time.Minute
	maxFileBytes = 256 << 20
)

// Backups are ordered by their numbers, since a clock may be set back.
var backupName = regexp.MustCompile(`^(\d{6,18})-(\d{8}T\d{6}Z)-[A-Z2-7]{6}$`)

var (
	errChecksum = errors.New("is damaged: its checksum is wrong")
	errMissing  = errors.New("is missing")
)

func isDamage(err error) bool { return errors.Is(err, errChecksum) || errors.Is(err, errMissing) }

// Place holds the backups of one data folder. Files that are no backup's are left alone.
type Place struct{ files bucket.Bucket }

// Open takes a folder or an s3:// URL.
func Open(place string) (Place, error) {
	files, err := bucket.Open(place)
	return Place{files}, err
}

func (p Place) String() string { return p.files.String() }

func (p Place) about(name string, trouble error) error {
	return fmt.Errorf("the file %s/%s %w", p, name, trouble)
}

func (p Place) put(ctx context.Context, name string, content []byte) error {
	ctx, cancel := context.WithTimeout(ctx, fileWithin)
	defer cancel()
	return p.files.Put(ctx, name, bytes.NewReader(content), int64(len(content)))
}

func (p Place) get(ctx context.Context, name string, into *bytes.Buffer) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, fileWithin)
	defer cancel()
	file, err := p.files.Get(ctx, name)
	if errors.Is(err, fs.ErrNotExist) {
		return p.about(name, errMissing)
	} else if err != nil {
		return err
	}
	defer file.Close()
	into.Reset()
	if _, err := into.ReadFrom(io.LimitReader(file, maxFileBytes)); err != nil {
		return p.about(name, fmt.Errorf("cannot be read: %w", err))
	}
	return nil
}

func getSealed[T any](ctx context.Context, p Place, name string) (value T, err error) {
	var content bytes.Buffer
	if err := p.get(ctx, name, &content); err != nil {
		return value, err
	}
	if value, err = unseal[T](content.Bytes()); err != nil {
		return value, p.about(name, err)
	}
	return value, nil
}

func (p Place) manifest(ctx context.Context, name string) (*Manifest, error) {
	m, err := getSealed[Manifest](ctx, p, name+"/"+manifestFile)
	if err != nil {
		return nil, err
	}
	if m.Name != name {
		return nil, fmt.Errorf("the folder %s/%s holds the backup %s; give it that name again", p, name, m.Name)
	}
	if err := m.check(); err != nil {
		return nil, fmt.Errorf("the backup %s cannot be used: %w", name, err)
	}
	return &m, nil
}

// entry is what a listing tells of a backup.
type entry struct {
	name             string
	number           int64
	takenAt, touched time.Time
	// sizes is by the names below the backup's folder.
	sizes map[string]int64
}

func (e *entry) finished() bool {
	_, found := e.sizes[manifestFile]
	return found
}

func (e *entry) holds(parts []part) bool {
	return !slices.ContainsFunc(parts, func(p part) bool { return e.sizes[p.Name] != p.Size })
}

// entries are in the order of their numbers.
type entries []*entry

func (p Place) entries(ctx context.Context) (entries, error) {
	ctx, cancel := context.WithTimeout(ctx, fileWithin)
	defer cancel()
	files, err := p.files.List(ctx, "")
	byName := map[string]*entry{}
	for _, f := range files {
		name, below, _ := strings.Cut(f.Name, "/")
		e := byName[name]
		if e == nil {
			if e = parseName(name); e == nil || below == "" {
				continue
			}
			byName[name] = e
		}
		if e.sizes[below] = f.Size; f.Modified.After(e.touched) {
			e.touched = f.Modified
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b *entry) int {
		return cmp.Or(cmp.Compare(a.number, b.number), strings.Compare(a.name, b.name))
	}), err
}

func parseName(name string) *entry {
	match := backupName.FindStringSubmatch(name)
	if match == nil {
		return nil
	}
	number, _ := strconv.ParseInt(match[1], 10, 64) // The pattern has bounded it.
	takenAt, err := time.Parse(timeInName, match[2])
	if err != nil {
		return nil
	}
	return &entry{name: name, number: number, takenAt: takenAt, sizes: map[string]int64{}}
}

func (all entries) nextName(takenAt time.Time) string {
	var last int64
	if len(all) > 0 {
		last = all[len(all)-1].number
	}
	return fmt.Sprintf("%06d-%s-%.6s", last+1, takenAt.UTC().Format(timeInName), rand.Text())
}

func (all entries) finished() entries {
	return slices.DeleteFunc(slices.Clone(all), func(e *entry) bool { return !e.finished() })
}

func (all entries) named(name string) *entry {
	if i := slices.IndexFunc(all, func(e *entry) bool { return e.name == name }); i >= 0 {
		return all[i]
	}
	return &entry{name: name}
}

// Listed has a backup's manifest, or the reason why that cannot be read.
type Listed struct {
	Name     string
	Manifest *Manifest
	Err      error
}

// Each visits the finished backups, oldest first.
func (p Place) Each(ctx context.Context, visit func(Listed)) error {
	all, err := p.entries(ctx)
	if err != nil {
		return err
	}
	for _, e := range all.finished() {
		m, err := p.manifest(ctx, e.name)
		visit(Listed{e.name, m, err})
	}
	return ctx.Err()
}

// Choose finds a backup by its name or number, or with "" the newest that was finished.
func (p Place) Choose(ctx context.Context, wanted string) (*Manifest, error) {
	all, err := p.entries(ctx)
	if err != nil {
		return nil, err
	}
	number, _ := strconv.ParseInt(wanted, 10, 64) // No backup has the number 0.
	for _, e := range slices.Backward(all) {
		// One that lacks both its manifest and the mark of a start was finished once, and must not be passed over in silence.
		_, begun := e.sizes[startFile]
		if wanted == "" && (e.finished() || !begun) || e.name == wanted || e.number == number {
			return p.manifest(ctx, e.name)
		}
	}
	if name := path.Base(filepath.ToSlash(p.String())); len(all) == 0 && parseName(name) != nil {
		return nil, fmt.Errorf("%s is one backup; name the place that holds it, and add --backup %s", p, name)
	}
	if wanted != "" {
		return nil, fmt.Errorf("there is no backup %q in %s", wanted, p)
	}
	return nil, fmt.Errorf("there is no backup in %s", p)
}
