// Command describe prints the OpenAPI document, from which the dashboard's types are made.
package main

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"

	"github.com/jaunt/jaunt/internal/api"
)

func main() {
	answer := httptest.NewRecorder()
	api.New(api.Services{}, "http://localhost", "", slog.Default()).Document().ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/", nil))
	if _, err := answer.Body.WriteTo(os.Stdout); err != nil || answer.Code != http.StatusOK {
		os.Exit(1)
	}
}
