package server

import (
	"io"
	"net/http"
	"strings"

	"github.com/jaunt/jaunt/internal/api"
	"github.com/jaunt/jaunt/internal/code"
	"github.com/jaunt/jaunt/internal/metrics"
	"github.com/jaunt/jaunt/internal/version"
	"github.com/jaunt/jaunt/internal/web"
)

const referencePath = "/-/docs"

// router serves what the listener's fast path leaves to net/http.
func (s *Server) router(visitors visitorHandler, operations *api.API) http.Handler {
	own := http.NewServeMux()
	own.Handle(api.Prefix+"/", operations)
	own.Handle("GET "+api.Prefix+"/openapi.json", operations.Document())
	own.Handle("GET "+referencePath, operations.Reference())
	own.HandleFunc("GET /api/segment/get/{name}", operations.Leaf)
	own.Handle(api.SharedPrefix+"/", operations.Shared())
	own.Handle("GET /-/healthy", plainText("ok\n"))
	own.Handle("GET /-/ready", s.ready(operations))
	own.Handle("GET "+metrics.Path, operations.ForAdministrators("read the metrics", s.metrics))
	// Links stay open to crawlers, which must follow them to show a preview.
	own.Handle("GET /robots.txt", plainText("User-agent: *\nDisallow: /-/\nDisallow: /api/v1/\nDisallow: /api/segment/\n"))
	own.HandleFunc("GET /favicon.ico", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Cache-Control", "max-age=86400")
		w.WriteHeader(http.StatusNoContent)
	})
	own.Handle("GET /.well-known/{name}", s.associationFile(operations))
	own.HandleFunc("GET /.well-known/acme-challenge/{token}", func(w http.ResponseWriter, r *http.Request) {
		if !s.certificates.Automatic.AnswerChallenge(w, r) {
			api.NotFound(w, r)
		}
	})
	s.pages.Facts = web.Facts{DefaultExpiry: s.settings.DefaultExpiry, MaxExpiry: s.settings.MaxExpiry, Demo: s.settings.Demo, Region: s.settings.Region}
	site := web.New(s.pages, s.baseURL, s.services.Trust, s.log)
	own.Handle("/-/", site)
	s.mountYourls(own)
	own.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/@") {
			site.ServeHTTP(w, r)
		} else {
			api.NotFound(w, r)
		}
	})

	routed := s.observed(s.pullMark().Refuse(s.admit(s.shlinkBefore(own), operations, site)), operations)
	belowBase := http.StripPrefix(strings.TrimSuffix("/"+s.domains.Default().Prefix, "/"), routed)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Codes go first, since the mux would clean their paths.
		switch {
		case code.Reserved([]byte(strings.TrimPrefix(r.URL.Path, "/"))):
			routed.ServeHTTP(w, r)
		case visitors.Wants([]byte("/" + strings.TrimPrefix(r.URL.EscapedPath(), "/"))):
			visitors.ServeHTTP(w, r)
		default:
			belowBase.ServeHTTP(w, r)
		}
	})
}

func plainText(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		_, _ = io.WriteString(w, text) // It fails only when the client is gone.
	}
}

func (s *Server) status() api.Status {
	clicks := s.clicks.Status()
	links, spaces := s.cacheStatus()
	status := api.Status{
		Version: version.String(), Region: int64(s.settings.Region), Cache: links, Spaces: spaces, NATS: s.natsStatus(), Redis: s.redisStatus(),
		Clicks: api.ClickStatus{
			Recorded: clicks.Recorded, Stored: clicks.Stored, Dropped: clicks.Dropped, BacklogBytes: clicks.BacklogBytes,
		},
	}
	if clicks.Err != nil {
		status.Clicks.Error = clicks.Err.Error()
	}
	return status
}
