package api

import (
	"net/http"

	"github.com/jaunt/jaunt/internal/integrity"
	"github.com/jaunt/jaunt/internal/spool"
)

type integrityQuery struct {
	DryRun        bool `query:"dry_run" doc:"If true, repair nothing."`
	LowerCounters bool `query:"lower_counters" doc:"If true, also lower the counters that are higher than the warehouse accounts for."`
}

type integritySummary struct {
	DryRun    bool               `json:"dry_run"`
	Repaired  int64              `json:"repaired"`
	Remaining int64              `json:"remaining"`
	Noted     int64              `json:"noted"`
	Unlisted  int64              `json:"unlisted"`
	Parts     []integrityPart    `json:"parts"`
	Findings  []integrityFinding `json:"findings"`
}

type integrityPart struct {
	Name     string `json:"name"`
	Examined int64  `json:"examined"`
}

type integrityFinding struct {
	Outcome integrity.Outcome `json:"outcome"`
	Code    string            `json:"code"`
	Subject string            `json:"subject"`
	Detail  string            `json:"detail"`
}

func (a *API) routeCheck() {
	routeStream(a, operation{
		route: "POST /check", id: "checkIntegrity", tag: "Server", summary: "Check what is stored, and repair what can be derived",
		description: "For administrators. Lines with progress keep the connection alive, and the last has a summary or an error. " +
			"The summary counts what was repaired, is remaining or was only noted, and has findings, each with an outcome, a code, a subject and a detail.",
	}, []string{linesType}, a.checkIntegrity)
}

func (a *API) checkIntegrity(c *call, q *integrityQuery) (stream, error) {
	check, err := a.Integrity.Begin(c.caller, integrity.Options(*q))
	return func(w http.ResponseWriter) error {
		return narrate(a, w, check.Progress, func(func(spool.Row) error) (integritySummary, error) {
			r, err := check.Run(c)
			if err != nil {
				return integritySummary{}, err
			}
			return integritySummary{
				DryRun: r.DryRun, Repaired: r.Repaired, Remaining: r.Remaining, Noted: r.Noted, Unlisted: r.Unlisted,
				Parts:    each(r.Parts, func(p *integrity.Part) integrityPart { return integrityPart(*p) }),
				Findings: each(r.Findings, func(f *integrity.Finding) integrityFinding { return integrityFinding(*f) }),
			}, nil
		})
	}, err
}
