// Package transfer moves links in from files and other shorteners, and out to files.
package transfer

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/source"
	"github.com/jaunt/jaunt/internal/source/files"
	"github.com/jaunt/jaunt/internal/source/jsonl"
	"github.com/jaunt/jaunt/internal/source/pull"
	"github.com/jaunt/jaunt/internal/source/yourlsdump"
	"github.com/jaunt/jaunt/internal/spool"
	"github.com/jaunt/jaunt/internal/stats"
	"github.com/jaunt/jaunt/internal/text"
)

type Service struct {
	Links   *link.Service
	Domains *domain.Service
	Stats   *stats.Service
	Spool   *spool.Folder
	// NewLedger keeps its file in the folder.
	NewLedger func(folder string) spool.Ledger
	// PullClient reaches what such a caller may pull from.
	PullClient func(admin bool) *http.Client
	// MemoryBytes is the server's whole budget.
	MemoryBytes int64
}

// Request says where links go, and whether they are stored.
type Request struct {
	Space access.SpaceRef
	// Domain takes the links that name none. DomainMap gives others in place of the source's.
	Domain    string
	DomainMap map[string]string
	// DryRun reports what an import would do. Verify reports how the space differs from the source.
	DryRun, Verify bool
}

// Summary is described with client.ImportSummary.
type Summary struct {
	Format    string `json:"format"`
	Added     int64  `json:"added"`
	Existing  int64  `json:"existing"`
	Changed   int64  `json:"changed"`
	Refused   int64  `json:"refused"`
	Missing   int64  `json:"missing"`
	Different int64  `json:"different"`
	Paused    int64  `json:"paused"`
	Visits    int64  `json:"visits"`

	Clicks          int64 `json:"clicks"`
	KnownClicks     int64 `json:"known_clicks"`
	UnmatchedClicks int64 `json:"unmatched_clicks"`

	Notes []string `json:"notes"`
}

const dumpFormat = "yourls-sql"

// Formats are the values of source.Options.Format.
func Formats() []string { return slices.Concat(files.Formats, []string{jsonl.Format, dumpFormat}) }

// OpenFile saves and recognises an upload. The caller must Close the import.
func (s *Service) OpenFile(ctx context.Context, caller access.Caller, r Request, options source.Options, upload spool.Upload) (*Import, error) {
	if options.Format != "" && !slices.Contains(Formats(), options.Format) {
		return nil, fault.Field("format", fmt.Sprintf("the format must be one of %s, not %q", strings.Join(Formats(), ", "), text.Excerpt(options.Format)))
	}
	return s.open(ctx, caller, r, func(turn *spool.Turn) (source.Source, error) {
		file, err := turn.Save(upload)
		if err != nil {
			return nil, err
		}
		return recognise(file, options)
	})
}

func recognise(file *io.SectionReader, options source.Options) (source.Source, error) {
	switch guessing := options.Format == ""; {
	case options.Format == jsonl.Format || guessing && jsonl.Recognises(file):
		return jsonl.Open(file)
	case options.Format == dumpFormat || guessing && yourlsdump.Recognises(file):
		return yourlsdump.Open(file, options)
	}
	return files.Open(file, options)
}

// OpenLive reaches another shortener's API. The caller must Close the import.
func (s *Service) OpenLive(ctx context.Context, caller access.Caller, r Request, from pull.Request) (*Import, error) {
	return s.open(ctx, caller, r, func(*spool.Turn) (source.Source, error) { return pull.Open(ctx, s.PullClient(caller.Admin), from) })
}

// open checks the request before it touches the source, which may be large.
func (s *Service) open(ctx context.Context, caller access.Caller, r Request, reach func(*spool.Turn) (source.Source, error)) (*Import, error) {
	spaceID, err := s.Links.Guard.Enter(ctx, caller, r.Space, access.Editor)
	if err != nil {
		return nil, err
	}
	m := &Import{service: s, caller: caller, request: r, rehearsing: r.DryRun || r.Verify}
	if m.homes, err = s.newHomes(caller, spaceID, &r, m.rehearsing); err != nil {
		return nil, err
	}
	if m.turn, err = s.Spool.Begin(caller.AccountID); err != nil {
		return nil, err
	}
	if m.source, err = reach(m.turn); err == nil {
		m.links, err = s.Links.BeginImport(ctx, caller, access.SpaceRef{ID: spaceID},
			link.ImportMode{Rehearse: m.rehearsing, MayBeOwn: mayBeOwn(m.source.Format()), MemoryBytes: s.MemoryBytes})
	}
	if err != nil {
		m.Close()
		return nil, err
	}
	return m, nil
}

// mayBeOwn reports whether a file could be an export of this server, perhaps edited, and so hold its own counts.
func mayBeOwn(format string) bool {
	return !slices.ContainsFunc([]string{"bitly", "dub", "golink", "kutt", "shlink", "sink", "yourls"},
		func(product string) bool { return strings.HasPrefix(format, product) })
}
