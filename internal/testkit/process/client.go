package process

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// Client shows a server's answers as they are: it neither retries a refusal nor follows a redirect.
type Client struct {
	URL  string
	key  string
	http *http.Transport
}

func NewClient(url, key string) *Client {
	return &Client{URL: url, key: key, http: &http.Transport{MaxIdleConnsPerHost: 64, ResponseHeaderTimeout: patience}}
}

type Answer struct {
	Status int
	Header http.Header
	Body   []byte
}

// Refusal is an answer of the API outside 2xx.
type Refusal struct {
	Request string
	Answer
}

func (r *Refusal) Error() string { return fmt.Sprintf("%s gave %d: %s", r.Request, r.Status, r.Body) }

// Visit asks for a path as a visitor, without the key.
func (c *Client) Visit(method, path string, header http.Header) (Answer, error) {
	return c.send(method, "/"+path, header, nil)
}

// CheckRedirect fails unless the code leads to the destination. It asks with HEAD, which counts no click.
func (c *Client) CheckRedirect(code, destination string) error {
	answer, err := c.Visit(http.MethodHead, code, nil)
	if err != nil {
		return err
	}
	if location := answer.Header.Get("Location"); answer.Status != http.StatusFound || location != destination {
		return fmt.Errorf("/%s gave %d to %q, want 302 to %q", code, answer.Status, location, destination)
	}
	return nil
}

// Request is a call of the API. Its path follows /api/v1.
type Request struct {
	Method, Path, IdempotencyKey string
	// Body is sent as JSON unless it is nil.
	Body any
}

// Call decodes the answer to a request, or returns a *Refusal.
func Call[T any](c *Client, r Request) (result T, err error) {
	header := http.Header{"Authorization": {"Bearer " + c.key}}
	if r.IdempotencyKey != "" {
		header.Set("Idempotency-Key", r.IdempotencyKey)
	}
	var body []byte
	if r.Body != nil {
		header.Set("Content-Type", "application/json")
		if body, err = json.Marshal(r.Body); err != nil {
			return result, err
		}
	}
	answer, err := c.send(r.Method, "/api/v1"+r.Path, header, body)
	if err != nil {
		return result, err
	}
	if answer.Status/100 != 2 {
		return result, &Refusal{Request: r.Method + " " + r.Path, Answer: answer}
	}
	if answer.Status == http.StatusNoContent {
		return result, nil
	}
	if err := json.Unmarshal(answer.Body, &result); err != nil {
		return result, fmt.Errorf("%s %s gave %.200q: %w", r.Method, r.Path, strings.TrimSpace(string(answer.Body)), err)
	}
	return result, nil
}

func (c *Client) send(method, path string, header http.Header, body []byte) (Answer, error) {
	request, err := http.NewRequest(method, c.URL+path, bytes.NewReader(body))
	if err != nil {
		return Answer{}, err
	}
	if header != nil {
		request.Header = header
	}
	response, err := c.http.RoundTrip(request)
	if err != nil {
		return Answer{}, err
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	return Answer{Status: response.StatusCode, Header: response.Header, Body: content}, err
}
