package api

import (
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	linesType = "application/jsonl"
	fileType  = "application/octet-stream"
)

// routeUpload adds an operation whose body is a file of any size. It is left unread in the call's upload.
func routeUpload[P any](a *API, op operation, contentTypes []string, handle func(*call, *P) (stream, error)) {
	routeStream(a, op, contentTypes, handle)
	a.takeUpload(op)
}

// takeUpload gives such a body to the operation that was added last.
func (a *API) takeUpload(op operation) {
	a.listed[len(a.listed)-1].RequestBody = &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{
		fileType: {Schema: &huma.Schema{Type: "string", Format: "binary"}, Example: op.example},
	}}
	a.uploads = append(a.uploads, strings.Replace(op.route, " ", " "+Prefix, 1))
}

// sendLine writes one line of a JSON Lines answer, at once.
func sendLine[T any](w http.ResponseWriter, line T) error {
	encoded, err := json.Marshal(line, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", linesType)
	// nginx would hold the lines back.
	w.Header().Set("X-Accel-Buffering", "no")
	if _, err = w.Write(append(encoded, '\n')); err != nil {
		return err
	}
	return http.NewResponseController(w).Flush()
}
