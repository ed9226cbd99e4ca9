package blocklist

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"
)

const (
	maxFeedBytes = 256 << 20
	maxLineBytes = 1 << 20
)

var errFeedTooLarge = fmt.Errorf("the feed is larger than the limit of %d MiB", maxFeedBytes>>20)

// keySet is sorted, and never changes.
type keySet []key

func (s keySet) holds(k key) bool {
	_, found := slices.BinarySearch(s, k)
	return found
}

// list is one reading of a feed.
type list struct {
	keys keySet
	// entries counts different hosts and URLs, and skipped those that could not be read.
	entries, skipped int
	// endsLine says that the text ended with a line break.
	endsLine bool
}

// parser tells the forms apart line by line, so a feed needs no setting for its own.
type parser struct {
	list
	marks map[key]struct{}
}

func parseFeed(content io.Reader) (list, error) {
	p := parser{marks: map[key]struct{}{}}
	limited := &io.LimitedReader{R: content, N: maxFeedBytes + 1}
	lines := bufio.NewScanner(limited)
	lines.Buffer(nil, maxLineBytes)
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		advance, line, err := bufio.ScanLines(data, atEOF)
		if advance > 0 {
			p.endsLine = data[advance-1] == '\n'
		}
		return advance, line, err
	})
	for first := true; lines.Scan(); {
		line := strings.TrimSpace(strings.TrimPrefix(lines.Text(), "\ufeff"))
		if line == "" || strings.IndexByte("#!;", line[0]) >= 0 {
			continue
		}
		if first && line[0] == '<' {
			return list{}, errors.New("the feed is a web page, not a list")
		}
		first = false
		p.readLine(line)
	}
	switch {
	case lines.Err() != nil:
		return list{}, fmt.Errorf("read the feed: %w", lines.Err())
	case limited.N == 0:
		return list{}, errFeedTooLarge
	case p.skipped > 0 && p.skipped >= len(p.keys):
		return list{}, fmt.Errorf("the feed is not a list of hosts or URLs: %d of its items cannot be read, and %d can", p.skipped, len(p.keys))
	case len(p.keys) == 0:
		return list{}, errors.New("the feed is empty")
	}
	slices.Sort(p.keys)
	p.keys = slices.Compact(p.keys)
	p.entries = len(p.keys)
	for mark := range p.marks {
		p.keys = append(p.keys, mark)
	}
	slices.Sort(p.keys)
	p.keys = slices.Clone(p.keys)
	return p.list, nil
}

func (p *parser) readLine(line string) {
	if first, _, found := strings.Cut(line, ","); found && strings.Trim(first, `"0123456789`) == "" {
		// URLhaus: id, dateadded, url, and more.
		if record, err := csv.NewReader(strings.NewReader(line)).Read(); err == nil && len(record) > 3 && strings.Contains(record[2], "://") {
			p.addURL(record[2])
		} else {
			p.skipped++
		}
		return
	}
	words := strings.Fields(line)
	if comment := slices.IndexFunc(words, func(word string) bool { return word[0] == '#' }); comment >= 0 {
		words = words[:comment]
	}
	if len(words) == 1 && strings.Contains(words[0], "/") || len(words) > 1 && strings.Contains(words[0], "://") {
		p.addURL(strings.Join(words, " "))
		return
	}
	if len(words) == 1 && !strings.ContainsAny(strings.Trim(words[0], "."), ".:") {
		// It is more likely a word of a notice than a host.
		p.skipped++
		return
	}
	if len(words) > 1 {
		if _, err := netip.ParseAddr(words[0]); err != nil {
			p.skipped++
			return
		}
		words = words[1:]
	}
	for _, word := range words {
		name, _, commented := strings.Cut(word, "#")
		if p.addHost(name); commented {
			break
		}
	}
}

func (p *parser) addHost(written string) {
	if host, err := cleanHost(written); err != nil {
		p.skipped++
	} else if !isSpared(host) {
		p.keys = append(p.keys, hostSeed.with(host))
	}
}

var userPart = regexp.MustCompile(`^(\w+://)[^/?#]*@`)

func (p *parser) addURL(written string) {
	page, _, hasFragment := strings.Cut(userPart.ReplaceAllString(written, "$1"), "#")
	prefix, err := cleanPrefix(page)
	if _, path, _ := strings.Cut(prefix, "/"); hasFragment && path == "" {
		// Without its fragment it would stand for the whole host.
		p.skipped++
		return
	}
	// Read as a URL, a range of addresses would be a page that nobody links to.
	if _, notRange := netip.ParsePrefix(written); err != nil || notRange == nil {
		p.skipped++
		return
	}
	if host, _, _ := strings.Cut(prefix, "/"); !isSpared(strings.Trim(host, "[]")) {
		p.keys = append(p.keys, prefixSeed.with(prefix[:min(len(prefix), maxPrefixBytes)]))
		p.marks[markOf(prefix)] = struct{}{}
	}
}

// isSpared reports whether a host is what hosts files say of the machine itself, or stands for a whole registry.
func isSpared(host string) bool {
	if isAddress(host) {
		return !netip.MustParseAddr(host).IsGlobalUnicast()
	}
	if !strings.Contains(host, ".") || strings.HasSuffix(host, ".localhost") || strings.HasSuffix(host, ".localdomain") {
		return true
	}
	suffix, icann := publicsuffix.PublicSuffix(host)
	return icann && suffix == host
}
