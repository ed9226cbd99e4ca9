package client

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

const linesType = "application/x-ndjson"

func upload(path string, query url.Values, file io.Reader) request {
	return request{method: http.MethodPost, path: path, query: query, file: file}
}

// openStream returns the body of an answer that has one of the types, and may go on for long.
func (c *Client) openStream(ctx context.Context, r request, types ...string) (io.ReadCloser, error) {
	prepared, err := c.prepare(ctx, r)
	if err != nil {
		return nil, err
	}
	prepared.Header.Set("Accept", strings.Join(types, ", "))
	if r.file != nil {
		prepared.Body, prepared.GetBody, prepared.ContentLength = io.NopCloser(r.file), nil, -1
		prepared.Header.Set("Content-Type", cmp.Or(r.fileType, "application/octet-stream"))
		// A refusal then comes before the file is sent.
		prepared.Header.Set("Expect", "100-continue")
	}
	patient := c.http
	patient.Timeout = 0
	response, err := patient.Do(prepared)
	if err != nil {
		return nil, err
	}
	if got, _, _ := strings.Cut(response.Header.Get("Content-Type"), ";"); response.StatusCode == http.StatusOK && slices.Contains(types, got) {
		return response.Body, nil
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(io.LimitReader(response.Body, 1<<20)) // A part of it is no problem document, and is reported so.
	return nil, readProblem(response, answer)
}

// follow passes each line of a JSON Lines answer to each, until that says it was the last.
func follow[T any](ctx context.Context, c *Client, r request, each func(*T) (last bool, err error)) error {
	body, err := c.openStream(ctx, r, linesType)
	if err != nil {
		return err
	}
	defer body.Close()
	for lines := json.NewDecoder(body); ; {
		var line T
		if err := lines.Decode(&line); errors.Is(err, io.EOF) {
			return fmt.Errorf("the server's answer was cut short: %w", io.ErrUnexpectedEOF)
		} else if err != nil {
			return fmt.Errorf("the server's answer was cut short: %w", err)
		}
		if last, err := each(&line); last || err != nil {
			return err
		}
	}
}
