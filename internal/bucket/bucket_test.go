package bucket_test

import (
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/internal/bucket"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

func TestFilesAreKeptWholeOrNotAtAll(t *testing.T) {
	t.Run("folder", func(t *testing.T) { useBucket(t, filepath.Join(t.TempDir(), "new")) })
	t.Run("s3", func(t *testing.T) { useBucket(t, servers.OwnS3(t).URL("some/folder")) })
}

func useBucket(t *testing.T, place string) {
	b, err := bucket.Open(place)
	if err != nil {
		t.Fatal(err)
	}
	ctx := t.Context()
	wantListed := func(folder, want string) {
		t.Helper()
		files, err := b.List(ctx, folder)
		var names []string
		for _, f := range files {
			names = append(names, f.Name)
		}
		if got := strings.Join(names, " "); got != want || err != nil {
			t.Errorf("%q holds %q, %v; want %q", folder, got, err, want)
		}
	}
	wantListed("", "")
	for _, name := range []string{"a/2", "a/1", "ab/3"} {
		if err := b.Put(ctx, name, strings.NewReader(name), int64(len(name))); err != nil {
			t.Fatal(err)
		}
	}
	if err := b.Put(ctx, "a/1", strings.NewReader("cut"), 100); err == nil {
		t.Error("a file that was cut short has been stored")
	}
	wantListed("a", "a/1 a/2")
	file, err := b.Get(ctx, "a/1")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if content, err := io.ReadAll(file); string(content) != "a/1" {
		t.Errorf("read %q, %v", content, err)
	}
	if err := errors.Join(b.Remove(ctx, "a/2"), b.Remove(ctx, "a/2")); err != nil {
		t.Error(err)
	}
	if _, err := b.Get(ctx, "a/2"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("reading an absent file gives %v", err)
	}
	wantListed("", "a/1 ab/3")
}

func TestABadPlaceIsRefusedWithoutItsSecret(t *testing.T) {
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	for place, want := range map[string]string{
		"gs://key:hidden@bucket":                 "neither a folder",
		"s3://bucket/folder":                     "key or secret is missing",
		"s3://key:hid/hidden@bucket":             "percent-encoded",
		"s3://key:hidden@host:9000/bucket":       "not a bucket's URL",
		"s3://key:hidden@bucket?endpiont=x":      `"endpiont" is unknown`,
		"s3://key:hidden@bucket?endpoint=host:1": "http or https",
	} {
		if _, err := bucket.Open(place); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hidden") {
			t.Errorf("%s gives %v, want %q", place, err, want)
		}
	}
}
