package pull

import (
	"crypto/sha256"
	"fmt"
	"net/http"
)

const markHeader = "Jaunt-Pull"

// Mark lets an installation know its own pulls. After a move the old address leads to it, and may take the old token,
// and each pull would then add every click once more.
type Mark string

func MarkOf(installation string) Mark {
	return Mark(fmt.Sprintf("%.16x", sha256.Sum256([]byte("pull\n"+installation))))
}

// On makes the client send the mark.
func (m Mark) On(client *http.Client) *http.Client {
	return &http.Client{Transport: marking{client.Transport, m}}
}

type marking struct {
	next http.RoundTripper
	mark Mark
}

func (m marking) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set(markHeader, string(m.mark))
	return m.next.RoundTrip(r)
}

// Refuse passes on every request that lacks the mark.
func (m Mark) Refuse(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get(markHeader) != string(m) {
			next.ServeHTTP(w, r)
			return
		}
		w.Header().Set(markHeader, "own")
		w.WriteHeader(http.StatusConflict)
	})
}

func (a answer) isOwn() bool {
	return a.status == http.StatusConflict && a.header.Get(markHeader) != ""
}
