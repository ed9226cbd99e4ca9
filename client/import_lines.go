package client

import (
	"context"
	"io"
)

// RowOutcome is what became of a row of a file.
type RowOutcome string

const (
	RowRefused RowOutcome = "refused"
	// RowChanged is a link that is there, but leads elsewhere than at its source. It is left as it is.
	RowChanged RowOutcome = "changed"
	// RowNoted came in, but not quite as it was.
	RowNoted RowOutcome = "noted"
	// RowMissing and RowDifferent are found by verifying.
	RowMissing   RowOutcome = "missing"
	RowDifferent RowOutcome = "different"
)

// RowReport is about one row of a file. Rows that simply came in, or were there, get none.
type RowReport struct {
	Line    int64      `json:"line"`
	Outcome RowOutcome `json:"outcome"`
	// Subject is what the row is about, such as a short link, if that is known.
	Subject string `json:"subject,omitzero"`
	// Code is stable, like that of a [Problem].
	Code   string `json:"code"`
	Detail string `json:"detail"`
}

// Watcher hears of an upload while the server works on it. Either function may be nil.
type Watcher struct {
	// Progress gets the share that is done, from 0 to 1.
	Progress func(float64)
	// Row stops the work if it fails.
	Row func(RowReport) error
}

type importLine[S any] struct {
	Progress *float64   `json:"progress"`
	Row      *RowReport `json:"row"`
	Part     []byte     `json:"part"`
	Summary  *S         `json:"summary"`
	Error    *Problem   `json:"error"`
}

// watch makes a request that the server narrates, and returns its summary.
func watch[S any](ctx context.Context, c *Client, r request, w Watcher) (summary S, err error) {
	return watchFile[S](ctx, c, r, io.Discard, w)
}

// watchFile is watch for an answer that carries the parts of a file.
func watchFile[S any](ctx context.Context, c *Client, r request, file io.Writer, w Watcher) (summary S, err error) {
	err = follow(ctx, c, r, func(line *importLine[S]) (bool, error) {
		switch {
		case line.Error != nil:
			return true, line.Error
		case line.Summary != nil:
			summary = *line.Summary
			return true, nil
		case line.Part != nil:
			_, err := file.Write(line.Part)
			return false, err
		case line.Row != nil && w.Row != nil:
			return false, w.Row(*line.Row)
		case line.Progress != nil && w.Progress != nil:
			w.Progress(*line.Progress)
		}
		return false, nil
	})
	return summary, err
}
