package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/jaunt/jaunt/client"
)

const (
	// JSON takes up to six bytes for one, and a request may have 32 MiB.
	maxBatchBytes = 4 << 20
	// linger is how long a batch waits for more lines, so a person or a slow program gets each answer at once.
	linger = 5 * time.Millisecond
)

// lineResult is a line of --json output. That of a blank line has only its number.
type lineResult struct {
	Line int `json:"line"`
	client.LinkResult
}

// lineFeed reads ahead by one batch while another is with the server.
type lineFeed struct {
	lines chan inputLine
	// err is set before lines is closed.
	err error
}

func feedLines(ctx context.Context, input io.Reader) *lineFeed {
	feed := &lineFeed{lines: make(chan inputLine, client.MaxBulk)}
	go func() {
		defer close(feed.lines)
		for line, err := range readLines(input) {
			if feed.err = err; err != nil {
				return
			}
			select {
			case feed.lines <- line:
			case <-ctx.Done():
				return
			}
		}
	}()
	return feed
}

// nextBatch is empty once the input or the context has ended. Each line counts as overhead bytes more than its own.
func (f *lineFeed) nextBatch(ctx context.Context, overhead int) (batch []inputLine) {
	var deadline <-chan time.Time
	for size := 0; len(batch) < client.MaxBulk && size < maxBatchBytes && ctx.Err() == nil; {
		select {
		case line, open := <-f.lines:
			if !open {
				return batch
			}
			if batch = append(batch, line); deadline == nil {
				deadline = time.After(linger)
			}
			size += len(line.text) + overhead
		case <-deadline:
			return batch
		case <-ctx.Done():
		}
	}
	return batch
}

// tally is what has been printed so far.
type tally struct {
	lines, made, reused, refused, provisional int
	// reusedExpiry is the earliest among the reused links.
	reusedExpiry *time.Time
}

func (s *shortener) shortenLines(ctx context.Context, api *client.Client) error {
	template, err := marshal(s.newLink("", time.Now()))
	if err != nil {
		return err
	}
	ctx, stopReading := context.WithCancel(ctx)
	defer stopReading()
	feed := feedLines(ctx, s.Stdin)
	var total tally
	for {
		batch := feed.nextBatch(ctx, len(template))
		if len(batch) == 0 {
			break
		}
		// An interrupt waits for the answer, so that no link is made without being printed.
		results, err := s.shortenBatch(context.WithoutCancel(ctx), api, batch)
		if err != nil {
			return fmt.Errorf("stopped at line %d: %w", batch[0].number, err)
		}
		if err := s.printResults(results, &total); err != nil {
			return fmt.Errorf("writing the results of lines %d to %d: %w", batch[0].number, total.lines, err)
		}
	}
	if total.reused > 0 {
		s.notef("Reused links: %d. Their earliest expiry: %s", total.reused, formatExpiry(total.reusedExpiry))
	}
	if total.provisional > 0 {
		s.notef("warning: provisional codes: %d. Another region may have given one out first; 'jaunt regions conflicts' lists any that is lost",
			total.provisional)
	}
	switch {
	case ctx.Err() != nil:
		return fmt.Errorf("interrupted before line %d", total.lines+1)
	case feed.err != nil:
		return fmt.Errorf("reading line %d: %w", total.lines+1, feed.err)
	case total.refused > 0:
		return fmt.Errorf("refused %d of %d lines", total.refused, total.lines)
	}
	return nil
}

func (s *shortener) shortenBatch(ctx context.Context, api *client.Client, batch []inputLine) ([]lineResult, error) {
	now := time.Now()
	var links []client.NewLink
	for _, line := range batch {
		if line.text != "" {
			links = append(links, s.newLink(line.text, now))
		}
	}
	answers, err := api.CreateLinks(ctx, links)
	if err != nil {
		return nil, err
	}
	// All lines share the key and the space, so such a refusal would only repeat for each.
	if len(answers) > 0 {
		if problem := answers[0].Error; problem != nil && (problem.Status == http.StatusForbidden || problem.Field == "space") {
			return nil, problem
		}
	}
	results := make([]lineResult, len(batch))
	for i, line := range batch {
		results[i].Line = line.number
		if line.text != "" {
			results[i].LinkResult, answers = answers[0], answers[1:]
		} else if line.refusal != "" {
			results[i].Error = &client.Problem{
				Title: http.StatusText(http.StatusBadRequest), Status: http.StatusBadRequest,
				Code: "unreadable_line", Detail: line.refusal,
			}
		}
	}
	return results, nil
}

func (s *shortener) printResults(results []lineResult, total *tally) error {
	out := bufio.NewWriter(s.Stdout)
	for _, result := range results {
		s.noteResult(result, total)
		switch {
		case s.json:
			if err := printJSON(out, result); err != nil {
				return err
			}
		case result.Link != nil:
			fmt.Fprintln(out, printable(result.Link.ShortURL))
		default:
			fmt.Fprintln(out)
		}
	}
	return out.Flush()
}

func (s *shortener) noteResult(result lineResult, total *tally) {
	total.lines++
	link := result.Link
	switch {
	case result.Error != nil:
		total.refused++
		s.notef("line %d: %s", result.Line, result.Error)
	case result.Reused:
		total.reused++
		if link.ExpiresAt != nil && (total.reusedExpiry == nil || link.ExpiresAt.Before(*total.reusedExpiry)) {
			total.reusedExpiry = link.ExpiresAt
		}
	case link != nil:
		if total.made++; total.made == 1 {
			s.noteExpiry(*link)
		}
	}
	if link != nil && link.Provisional {
		total.provisional++
	}
	if link != nil && len(link.Warnings) > 0 {
		s.noteWarnings(fmt.Sprintf("line %d: ", result.Line), *link)
	}
}
