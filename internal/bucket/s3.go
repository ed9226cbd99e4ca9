package bucket

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/s3utils"
)

const s3Form = "write s3://BUCKET/FOLDER?endpoint=https://HOST&region=REGION, with KEY:SECRET@ before the bucket " +
	"unless AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY are set, and any of /?#%@ in the secret percent-encoded"

type s3 struct {
	client *minio.Client
	// prefix is empty, or ends in a slash.
	bucket, prefix string
}

func openS3(place string) (Bucket, error) {
	address, err := url.Parse(place)
	if err != nil || strings.Contains(place, "#") || strings.Contains(address.Path+address.RawQuery, "@") ||
		s3utils.CheckValidBucketNameStrict(address.Host) != nil {
		return nil, errors.New("this is not a bucket's URL: " + s3Form)
	}
	query := address.Query()
	for name := range query {
		if name != "endpoint" && name != "region" {
			return nil, fmt.Errorf("the parameter %q is unknown: %s", name, s3Form)
		}
	}
	region := cmp.Or(query.Get("region"), os.Getenv("AWS_REGION"))
	endpoint, err := url.Parse(cmp.Or(query.Get("endpoint"), os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), "https://s3.amazonaws.com"))
	if err != nil || endpoint.Scheme != "http" && endpoint.Scheme != "https" || endpoint.Host == "" || len(endpoint.Path) > 1 {
		return nil, errors.New("the endpoint must be an http or https URL without a path")
	}
	// Only static keys are taken, so that nothing asks a cloud's metadata service.
	key, secret, token := os.Getenv("AWS_ACCESS_KEY_ID"), os.Getenv("AWS_SECRET_ACCESS_KEY"), os.Getenv("AWS_SESSION_TOKEN")
	if address.User != nil {
		key, token = address.User.Username(), ""
		secret, _ = address.User.Password()
	}
	if key == "" || secret == "" {
		return nil, errors.New("the bucket's key or secret is missing: " + s3Form)
	}
	b := &s3{bucket: address.Host, prefix: strings.TrimPrefix(strings.Trim(address.Path, "/")+"/", "/")}
	b.client, err = minio.New(endpoint.Host, &minio.Options{
		Creds: credentials.NewStaticV4(key, secret, token), Secure: endpoint.Scheme == "https", Region: region, MaxRetries: 4,
	})
	return b, err
}

func (b *s3) String() string { return strings.TrimSuffix("s3://"+b.bucket+"/"+b.prefix, "/") }

func (b *s3) explain(verb, name string, err error) error {
	if err == nil {
		return nil
	}
	if minio.ToErrorResponse(err).Code == minio.NoSuchKey {
		err = fs.ErrNotExist
	}
	return fmt.Errorf("%s %s/%s: %w", verb, b, name, err)
}

func (b *s3) Put(ctx context.Context, name string, content io.Reader, size int64) error {
	_, err := b.client.PutObject(ctx, b.bucket, b.prefix+name, content, size, minio.PutObjectOptions{})
	return b.explain("write", name, err)
}

func (b *s3) Get(ctx context.Context, name string) (io.ReadCloser, error) {
	// Unlike the client's own GetObject, this asks at once, and so reports an absent file.
	content, _, _, err := minio.Core{Client: b.client}.GetObject(ctx, b.bucket, b.prefix+name, minio.GetObjectOptions{})
	return content, b.explain("read", name, err)
}

func (b *s3) List(ctx context.Context, folder string) (files []File, err error) {
	prefix := b.prefix + strings.TrimPrefix(folder+"/", "/")
	for object := range b.client.ListObjectsIter(ctx, b.bucket, minio.ListObjectsOptions{Prefix: prefix, Recursive: true}) {
		if object.Err != nil {
			return nil, b.explain("list", folder, object.Err)
		}
		if !strings.HasSuffix(object.Key, "/") {
			files = append(files, File{strings.TrimPrefix(object.Key, b.prefix), object.Size, object.LastModified})
		}
	}
	// The listing ends without a word when the context does, and half a list must not pass for the whole.
	return files, ctx.Err()
}

func (b *s3) Remove(ctx context.Context, name string) error {
	return b.explain("remove", name, b.client.RemoveObject(ctx, b.bucket, b.prefix+name, minio.RemoveObjectOptions{}))
}
