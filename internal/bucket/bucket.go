// Package bucket keeps whole files in a folder, or in S3-compatible storage.
package bucket

import (
	"context"
	"io"
	"strings"
	"time"
)

// Bucket names its files with slashes. It is safe for concurrent use.
type Bucket interface {
	// Put stores a file whole and durably, or not at all.
	Put(ctx context.Context, name string, content io.Reader, size int64) error
	// Get fails with fs.ErrNotExist for a file that is absent.
	Get(ctx context.Context, name string) (io.ReadCloser, error)
	// List returns the files below a folder, or with "" all, in the order of their names.
	List(ctx context.Context, folder string) ([]File, error)
	// Remove succeeds for a file that is absent.
	Remove(ctx context.Context, name string) error
	// String holds no secret.
	String() string
}

type File struct {
	Name     string
	Size     int64
	Modified time.Time
}

// IsS3 tells a URL of S3 from a folder's path.
func IsS3(place string) bool { return strings.HasPrefix(strings.ToLower(place), "s3://") }

// Open checks how a place is written, and calls no server. Its error holds no secret.
func Open(place string) (Bucket, error) {
	if IsS3(place) {
		return openS3(place)
	}
	return openFolder(place)
}
