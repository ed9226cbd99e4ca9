package config

import (
	"errors"
	"fmt"

	"github.com/jaunt/jaunt/internal/bucket"
)

type ClickStorage struct {
	// ClickBucket is the s3:// URL that the archive's Parquet files move to. It is empty if they stay.
	ClickBucket string
}

var clickStorageSettings = []setting{
	{name: "click-storage", secret: true,
		help: "s3:// `URL` of the bucket and folder that the Parquet files of --click-retention move to (default none: they stay in the data folder)",
		set:  into(parseClickBucket, func(s *Settings) *string { return &s.ClickBucket })},
}

func parseClickBucket(text string) (string, error) {
	if text == "" || text == "none" {
		return "", nil
	}
	if !bucket.IsS3(text) {
		return "", errors.New("this is not a bucket's URL: write s3://BUCKET/FOLDER?endpoint=https://HOST")
	}
	_, err := bucket.Open(text)
	return text, err
}

func (s *Settings) checkClickStorage(origins map[string]string) error {
	switch {
	case s.ClickBucket == "":
	case s.Warehouse != "":
		return fmt.Errorf("%s cannot go with %s, since ClickHouse keeps all of its clicks itself", origins["click-storage"], origins["warehouse"])
	case s.Demo:
		return fmt.Errorf("%s cannot go with %s, which keeps its sample data to itself", origins["click-storage"], origins["demo"])
	}
	return nil
}
