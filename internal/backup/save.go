package backup

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/klauspost/compress/zstd"
)

const (
	// startFile is in the folder of a backup that is being made, or was interrupted.
	startFile  = "unfinished"
	sumsStream = "sums"
	tidyWithin = 20 * time.Second
)

func (p Place) save(ctx context.Context, snapshot io.Reader, fullEvery time.Duration) (*Manifest, error) {
	stream, m := bufio.NewReaderSize(snapshot, 256<<10), &Manifest{}
	head, err := stream.ReadBytes('\n')
	if err == nil {
		err = json.Unmarshal(head, &m.Contents)
	}
	if err == nil {
		err = m.check()
	}
	if err != nil {
		return nil, fmt.Errorf("read the snapshot: %w", err)
	}
	all, err := p.entries(ctx)
	if err != nil {
		return nil, err
	}
	m.Name = all.nextName(m.TakenAt)
	// The mark comes before the choice of a backup to build on, which no pruning then removes.
	if err := p.put(ctx, m.Name+"/"+startFile, []byte(m.Name+"\n")); err != nil {
		return nil, err
	}
	err = p.fill(ctx, m, stream, fullEvery)
	// What cannot be removed here is left to a later pruning.
	tidying, cancel := context.WithTimeout(context.WithoutCancel(ctx), tidyWithin)
	defer cancel()
	if err == nil {
		_ = p.files.Remove(tidying, m.Name+"/"+startFile)
		return m, nil
	}
	// A manifest whose answer was lost may have been built on already.
	if all, listErr := p.entries(tidying); listErr == nil && !all.named(m.Name).finished() {
		_ = p.remove(tidying, all.named(m.Name))
	}
	return nil, err
}

func (p Place) fill(ctx context.Context, m *Manifest, stream io.Reader, fullEvery time.Duration) error {
	parent, err := p.parentOf(ctx, m, fullEvery)
	if err != nil {
		return err
	}
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<20))
	if err != nil {
		return err
	}
	d := &differ{
		data: partWriter{place: p, backup: m.Name, stream: "data", encoder: encoder},
		sums: partWriter{place: p, backup: m.Name, stream: sumsStream, encoder: encoder},
	}
	if parent != nil {
		m.Chain = append(parent.Chain, parent.Name)
		d.earlier = earlier{sums: p.readParts(ctx, parent.Name, parent.Sums), files: parent.Files}
	}
	for i := range m.Files {
		if err := d.add(ctx, &m.Files[i], stream); err != nil {
			return err
		}
	}
	d.data.flush(ctx)
	d.sums.flush(ctx)
	if err := errors.Join(d.data.err, d.sums.err); err != nil {
		return err
	}
	m.Data, m.Sums = d.data.parts, d.sums.parts
	return p.finish(ctx, m)
}

func (p Place) finish(ctx context.Context, m *Manifest) error {
	all, err := p.entries(ctx)
	if err != nil {
		return err
	}
	if !all.named(m.Name).holds(m.Data) || slices.ContainsFunc(m.Chain, func(name string) bool { return !all.named(name).finished() }) {
		return fmt.Errorf("files were removed from %s while the backup was made", p)
	}
	sealed, err := seal(m)
	if err != nil {
		return err
	}
	return p.put(ctx, m.Name+"/"+manifestFile, sealed)
}

// parentOf returns the backup to build on, or nil.
func (p Place) parentOf(ctx context.Context, next *Manifest, fullEvery time.Duration) (*Manifest, error) {
	all, err := p.entries(ctx)
	if err != nil {
		return nil, err
	}
	last, err := p.last(ctx, all, &next.Contents)
	if err != nil || last == nil {
		return nil, err
	}
	full := last.Name
	if !last.Full() {
		full = last.Chain[0]
	}
	if age := next.TakenAt.Sub(all.named(full).takenAt); age >= fullEvery || age < 0 {
		return nil, nil
	}
	return last, nil
}

// last returns the newest backup whose manifest is sound, or nil. It refuses a place that is another's, whose backups
// would be pruned, and mistaken for these.
func (p Place) last(ctx context.Context, all entries, own *Contents) (*Manifest, error) {
	for _, e := range slices.Backward(all.finished()) {
		switch m, err := p.manifest(ctx, e.name); {
		case isDamage(err):
		case err != nil:
			return nil, err
		case m.Installation != own.Installation:
			return nil, fmt.Errorf("%s holds the backups of another installation; give this one a folder of its own", p)
		case m.Folder != own.Folder:
			return nil, fmt.Errorf("%s holds the backups of another data folder, as after a restore; give this one a place of its own", p)
		default:
			return m, nil
		}
	}
	return nil, nil
}
