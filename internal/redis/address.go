package redis

import (
	"cmp"
	"errors"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"
)

const defaultTimeout = 250 * time.Millisecond

// Address says how to reach one server or one cluster.
type Address struct {
	hosts          []string
	user, password string
	database       int
	secure         bool
	timeout        time.Duration
}

// ParseAddress quotes nothing, since any part of a mistyped URL may be its password.
func ParseAddress(text string) (a Address, err error) {
	u, err := url.Parse(text)
	switch {
	case err != nil || !strings.Contains(text, "://") || strings.Contains(text, "#"):
		return a, errors.New("it is not a URL")
	case u.Scheme != "redis" && u.Scheme != "rediss":
		return a, errors.New("it has an unknown scheme")
	}
	a = Address{user: u.User.Username(), secure: u.Scheme == "rediss", timeout: defaultTimeout}
	a.password, _ = u.User.Password()
	database, err := strconv.ParseUint(cmp.Or(strings.TrimPrefix(u.Path, "/"), "0"), 10, 16)
	if a.database = int(database); err != nil {
		return a, errors.New("its path is not the number of a database")
	}
	query, err := url.ParseQuery(u.RawQuery)
	for name := range query {
		if name != "addr" && name != "timeout" {
			err = errors.ErrUnsupported
		}
	}
	if err != nil {
		return a, errors.New("it has a parameter other than addr and timeout")
	}
	if query.Has("timeout") {
		if a.timeout, err = time.ParseDuration(query.Get("timeout")); err != nil || a.timeout < time.Millisecond || a.timeout > 10*time.Second {
			return a, errors.New("its timeout is not from 1ms to 10s")
		}
	}
	for _, written := range append([]string{u.Host}, query["addr"]...) {
		host, err := parseHost(written)
		if err != nil {
			return a, err
		}
		a.hosts = append(a.hosts, host)
	}
	return a, nil
}

func parseHost(text string) (string, error) {
	u, err := url.Parse("redis://" + text)
	switch {
	case strings.Contains(text, ","):
		return "", errors.New("it lists hosts between commas, where each further one needs addr=host:port")
	// Without a host, the client would dial this machine.
	case err != nil || u.Host != text || u.Hostname() == "":
		return "", errors.New("it has no host, or an addr that is not one")
	}
	port := cmp.Or(u.Port(), "6379")
	if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 {
		return "", errors.New("it has a port that is not from 1 to 65535")
	}
	return net.JoinHostPort(u.Hostname(), port), nil
}
