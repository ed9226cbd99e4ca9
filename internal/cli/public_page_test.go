package cli

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"testing"

	"github.com/jaunt/jaunt/client"
)

func TestPublicPage(t *testing.T) {
	t.Parallel()
	sh, server := start(t)
	sh.run("shorten", "example.com", "--code", "a").succeeds()
	second := sh.run("shorten", "example.org", "--code", "b").succeeds().lines()[0]
	sh.run("page", "set", "main", second, "a=1+1=2").want(exitSuccess, `(?s)/@main.*no: unpublished.*/b +yes.*/a +yes +1\+1=2`, "^$")
	sh.run("page", "set", "main", "missing").want(exitFailure, "^$", `no link "missing"`)

	var picture bytes.Buffer
	file := filepath.Join(t.TempDir(), "logo.png")
	if err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 3, 2))); err != nil || os.WriteFile(file, picture.Bytes(), 0o600) != nil {
		t.Fatal("cannot write the picture")
	}
	sh.run("page", "avatar", "main", file).want(exitSuccess, `Avatar:? +yes`, "^$")
	api, err := client.New(server.URL, server.Key)
	if err != nil {
		t.Fatal(err)
	}
	if stored, contentType, err := api.Avatar(t.Context(), client.SpaceID(1)); err != nil || contentType != "image/jpeg" || len(stored) == 0 {
		t.Errorf("got %d bytes of %s: %v", len(stored), contentType, err)
	}

	sh.run("page", "remove-avatar", "main").succeeds()
	sh.run("page", "clear", "main").succeeds()
	sh.run("spaces", "edit", "main", "--public").succeeds()
	if got := decoded[client.PublicPage](t, sh.run("page", "show", "main", "--json").succeeds().stdout); got.Hidden+got.Avatar != "" || len(got.Links) > 0 {
		t.Errorf("got %+v", got)
	}
}
