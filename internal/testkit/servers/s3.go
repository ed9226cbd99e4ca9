package servers

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// S3 is SeaweedFS with one empty bucket. Prefer version 4.09: in its first 15 seconds, 4.18 takes only one write.
type S3 struct {
	daemon
	address string
	line    []string
	// sockets are those that version 4.18 makes in /tmp, whatever it is told.
	sockets []string
}

// OwnS3 runs a server until the test ends. A plain run skips the test.
func OwnS3(t *testing.T) *S3 {
	t.Helper()
	skipUnlessAskedFor(t, "s3")
	s := &S3{}
	t.Cleanup(s.Stop)
	checkStart(t, s.start())
	return s
}

func (s *S3) start() error {
	program, err := exec.LookPath("weed")
	if err != nil {
		return fmt.Errorf("weed is %w; it is in conda-forge's package seaweedfs", ErrMissing)
	}
	if s.dir, err = os.MkdirTemp("", "jaunt-s3-"); err != nil {
		return err
	}
	users := filepath.Join(s.dir, "users.json")
	const user = `{"identities": [{"name": "jaunt", "credentials": [{"accessKey": "jaunt", "secretKey": %q}], "actions": ["Admin"]}]}`
	if err := os.WriteFile(users, fmt.Appendf(nil, user, password), 0o600); err != nil {
		return err
	}
	s.line = []string{
		program, "-logtostderr", "server", "-dir", s.dir, "-ip", "127.0.0.1", "-ip.bind", "127.0.0.1", "-master.telemetry=false", "-s3",
		"-s3.config", users, "-s3.port.iceberg", "0", "-master.peers", "none",
		"-master.volumeSizeLimitMB", "1024", "-volume.max", "32", "-volume.minFreeSpace", "0",
		"-s3.localSocket", filepath.Join(s.dir, "s3.sock"), "-filer.localSocket", filepath.Join(s.dir, "filer.sock"),
	}
	for _, flag := range strings.Fields("master.port master.port.grpc volume.port volume.port.grpc filer.port filer.port.grpc s3.port.grpc s3.port") {
		port, err := FreePort()
		if err != nil {
			return err
		}
		s.line, s.address = append(s.line, "-"+flag, port), "127.0.0.1:"+port
		if part, isGRPC := strings.CutSuffix(flag, ".port.grpc"); isGRPC {
			s.sockets = append(s.sockets, fmt.Sprintf("/tmp/seaweedfs-%s-grpc-%s.sock", part, port))
		}
	}
	return s.Resume()
}

// Resume starts the server again after Crash.
func (s *S3) Resume() error {
	client, err := minio.New(s.address, &minio.Options{Creds: credentials.NewStaticV4("jaunt", password, ""), Region: "us-east-1", MaxRetries: 1})
	if err != nil {
		return err
	}
	cmd := tiedCommand(s.line...)
	// It would make seven volumes, and wait many seconds after the first.
	cmd.Env = append(os.Environ(), "WEED_MASTER_VOLUME_GROWTH_COPY_1=1")
	return s.run(cmd, func([]byte) bool {
		ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		defer cancel()
		_ = client.MakeBucket(ctx, "jaunt", minio.MakeBucketOptions{}) // It may exist already, and the write tells.
		_, err := client.PutObject(ctx, "jaunt", "ready", strings.NewReader("1"), 1, minio.PutObjectOptions{})
		return err == nil
	})
}

// Stop ends the server, and deletes its data and its sockets.
func (s *S3) Stop() {
	s.daemon.Stop()
	for _, socket := range s.sockets {
		_ = os.Remove(socket)
	}
}

// URL names a folder of the bucket.
func (s *S3) URL(folder string) string {
	return (&url.URL{Scheme: "s3", User: url.UserPassword("jaunt", password), Host: "jaunt", Path: folder, RawQuery: "endpoint=http://" + s.address}).String()
}
