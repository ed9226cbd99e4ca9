package pull

import (
	"bytes"
	"context"
	"encoding/json"
	"net/url"
	"strconv"
	"strings"

	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/source"
	"github.com/jaunt/jaunt/internal/source/jsonl"
)

// yourls lists links newest first. Its other orders go by clicks, which change during a pull.
type yourls struct {
	*caller
	linksOnly
}

func newYOURLS(c *caller) *yourls {
	c.name = "YOURLS"
	c.trimBase("/yourls-api.php", "/index.php", "/tools.php", "/admin")
	return &yourls{caller: c}
}

func (y *yourls) check(ctx context.Context) error {
	_, err := y.list(ctx, 0, 1)
	return err
}

func (y *yourls) list(ctx context.Context, offset, limit int) (listing, error) {
	// In a form, the key stays out of the source's access log.
	form := url.Values{
		"action": {"stats"}, "filter": {"last"}, "format": {"json"}, "start": {strconv.Itoa(offset)}, "limit": {strconv.Itoa(limit)},
		jsonl.Parameter: {"1"},
	}
	if y.key != "" {
		form.Set("signature", y.key)
	}
	a, err := y.call(ctx, "/yourls-api.php", nil, form)
	if err != nil {
		return listing{}, err
	}
	var body struct {
		Links rows `json:"links"`
		Stats *struct {
			TotalLinks count `json:"total_links"`
		} `json:"stats"`
		ErrorCode count `json:"errorCode"`
	}
	// PHP prints its notices before the answer, and then can no longer set the status.
	err = json.Unmarshal(a.body[max(0, bytes.Index(a.body, []byte(`{"`))):], &body)
	if body.ErrorCode == 403 {
		return listing{}, y.judge(answer{status: 403}, nil)
	}
	if a.isMissing() || err != nil || body.Stats == nil || body.Stats.TotalLinks < 0 {
		return listing{}, y.foreign(a)
	}
	page := listing{start: offset, total: int(body.Stats.TotalLinks)}
	for _, row := range body.Links {
		page.entries = append(page.entries, y.entry(row))
	}
	return page, nil
}

type yourlsLink struct {
	ShortURL  string          `json:"shorturl"`
	URL       string          `json:"url"`
	Title     string          `json:"title"`
	Timestamp string          `json:"timestamp"`
	Clicks    count           `json:"clicks"`
	Export    json.RawMessage `json:"jaunt"`
}

func (y *yourls) entry(row []byte) entry {
	in, err := decodeRow[yourlsLink](row)
	if in.Export != nil {
		return exportedEntry(in.Export)
	}
	c := checker{err}
	l := &source.Link{
		Address:   source.Address{Code: y.keyword(in.ShortURL)},
		CreatedAt: c.time("timestamp", in.Timestamp), Visits: c.count("clicks", in.Clicks), Counted: true,
	}
	l.URL, l.Title = optional.Of(in.URL), unlessZero(in.Title)
	return newEntry(row, l, c.refusal, in.Timestamp)
}

// keyword undoes how YOURLS makes a short URL: its own address, a slash, and the keyword without escapes.
func (y *yourls) keyword(shortURL string) string {
	_, rest, _ := strings.Cut(shortURL, "://")
	host, path, _ := strings.Cut(rest, "/")
	if keyword, found := strings.CutPrefix("/"+path, y.base.Path+"/"); found && strings.EqualFold(host, y.base.Host) {
		return keyword
	}
	// It calls itself by another address, whose folder is not known. Only plug-ins allow a slash in a keyword.
	return path[strings.LastIndex(path, "/")+1:]
}
