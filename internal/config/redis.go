package config

import (
	"fmt"

	"github.com/jaunt/jaunt/internal/redis"
)

type SecondCache struct {
	// Redis is the URL of one server or one cluster. It is empty if there is none.
	Redis string
}

var redisSettings = []setting{
	{name: "redis", secret: true,
		help: "redis:// or rediss:// `URL` of Redis or Valkey, for a second cache and shared rate limits (default none)",
		set:  into(parseRedis, func(s *Settings) *string { return &s.Redis })},
}

func parseRedis(text string) (string, error) {
	if _, err := redis.ParseAddress(text); text != "" && err != nil {
		return "", fmt.Errorf("%w: write redis://user:password@host:port, or rediss:// for TLS, with any of /?#%%@ in the password percent-encoded", err)
	}
	return text, nil
}
