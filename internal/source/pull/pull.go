// Package pull reads the links of a running Shlink, YOURLS or Kutt through its API.
package pull

import (
	"context"
	"fmt"
	"log/slog"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/source"
)

// Products are the values of Request.Product.
var Products = []string{"shlink", "yourls", "kutt"}

const maxKey = 1024

// Request names a service by its address, which may have a path. Only a public YOURLS needs no key.
type Request struct{ Product, URL, Key string }

// String leaves out the key, and the address that it might have been pasted into.
func (r Request) String() string { return "a pull from " + r.Product }

func (r Request) LogValue() slog.Value { return slog.StringValue(r.String()) }

// product is one API.
type product interface {
	// check asks for one link, to learn whether the address and the key are right.
	check(ctx context.Context) error
	// list gives about limit links, from the offset or a little before it.
	list(ctx context.Context, offset, limit int) (listing, error)
	// give hands on a link with what belongs to it.
	give(ctx context.Context, e entry, each func(source.Item) error) error
}

// Open checks the address and the key with one call. Its errors, and those of Read, are *fault.Error and never hold the
// key. Their Field is "from", "url" or "key".
func Open(ctx context.Context, client *http.Client, r Request) (source.Source, error) {
	return open(ctx, client, r, sleep)
}

func open(ctx context.Context, client *http.Client, r Request, wait waiter) (*service, error) {
	if !slices.Contains(Products, r.Product) {
		return nil, fault.Field("from", "--from must be one of "+strings.Join(Products, ", "))
	}
	key := strings.TrimSpace(r.Key)
	if key == "" && r.Product != "yourls" {
		return nil, fault.Field("key", "the source's API key is missing; the command reads it from JAUNT_SOURCE_KEY")
	}
	if len(key) > maxKey || strings.ContainsFunc(key, func(c rune) bool { return c <= ' ' || c > '~' }) {
		return nil, fault.Field("key", fmt.Sprintf("the source's API key must be at most %d characters of ASCII, without spaces", maxKey))
	}
	base, err := parseBase(r.URL)
	if err != nil {
		return nil, err
	}
	c := newCaller(client, base, key, wait)
	s := &service{format: r.Product + "-api"}
	switch r.Product {
	case "shlink":
		s.product, s.pageSize, s.maxPageSize, s.hasClicks = newShlink(c), 200, 3200, true
	case "yourls":
		s.product, s.pageSize, s.maxPageSize = newYOURLS(c), 1000, 16000
	default:
		s.product, s.pageSize, s.maxPageSize = newKutt(c), 50, 50
	}
	if err := s.product.check(ctx); err != nil {
		return nil, err
	}
	c.patient = true
	return s, nil
}

// parseBase never quotes the address, which may hold a secret.
func parseBase(address string) (*url.URL, error) {
	base, err := url.Parse(strings.TrimSpace(address))
	switch {
	case err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Hostname() == "":
		return nil, fault.Field("url", "the source's address must be an http or https URL, such as https://s.example")
	case base.User != nil || base.RawQuery != "" || base.Fragment != "":
		return nil, fault.Field("url", "the source's address must have no user, query or fragment; the key goes in JAUNT_SOURCE_KEY")
	}
	return &url.URL{Scheme: base.Scheme, Host: base.Host, Path: strings.TrimRight(base.Path, "/")}, nil
}

type service struct {
	product               product
	format                string
	hasClicks             bool
	pageSize, maxPageSize int
	progress              atomic.Uint64
}

func (s *service) Format() string { return s.format }

func (s *service) HasClicks() bool { return s.hasClicks }

func (s *service) Progress() float64 { return math.Float64frombits(s.progress.Load()) }

func (s *service) advance(progress float64) {
	s.progress.Store(math.Float64bits(max(s.Progress(), min(1, progress))))
}

func (s *service) Read(ctx context.Context, each func(source.Item) error) error {
	s.progress.Store(0)
	var line int64
	numbered := func(item source.Item) error {
		line++
		item.Line = line
		return each(item)
	}
	if err := s.readPages(ctx, numbered); err != nil {
		return err
	}
	s.advance(1)
	return nil
}
