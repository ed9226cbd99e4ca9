package cli

import (
	"image/color"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/qr/qrtest"
)

func TestQR(t *testing.T) {
	sh, _ := start(t, func(s *config.Settings) { s.BaseURL = "https://go.example.com" })
	content := sh.run("shorten", "example.com", "--code", "frühling").succeeds().lines()[0] + "?qr"
	const warning = `This link expires at .*\n.*--permanent`
	folder := t.TempDir()
	file := filepath.Join(folder, "code.PNG")

	printed := sh.reading("y\n").run("qr", "frühling", "--level", "q").want(exitSuccess, "█", warning).stdout
	if got, err := qrtest.Scan(qrtest.Screen(printed, color.White, color.Black)); got != (qrtest.Scanned{Text: content, Level: "Q"}) {
		t.Errorf("the terminal scans as %+v, %v", got, err)
	}
	sh.run("qr", "frühling", "-o", "-", "--format", "svg", "--size", "200", "--foreground", "#036").
		want(exitSuccess, `^<svg [^>]*width="200".*#003366`, warning)
	sh.run("qr", "frühling", "--json", "--margin", "0").want(exitSuccess, `"expires_at":"2.*"modules":\["11111110`, warning)

	sh.run("qr", "frühling", "-o", file, "--size", "20", "--permanent").want(exitFailure, "^$", "size must be from")
	sh.run("qr", "frühling", "-o", filepath.Join(folder, "absent", "a.png"), "--permanent").want(exitFailure, "^$", "no such file")
	sh.run("qr", "unknown", "-o", file).want(exitFailure, "^$", "no link")
	if left, _ := os.ReadDir(folder); len(left) > 0 {
		t.Errorf("failures left %v", left)
	}
	for line, want := range map[string]string{
		"-o a.jpg": "must end in", "-o a.png --format svg": "ends in .png", "--size 100": "needs -o", "-o - --json": "both", "--output=": "empty",
	} {
		sh.run(append([]string{"qr", "frühling"}, strings.Fields(line)...)...).want(exitUsage, "^$", want)
	}

	sh.run("qr", "frühling", "-o", file, "--permanent", "--json").want(exitSuccess, `"expires_at":null,"file":`, "now never expires")
	saved, _ := os.ReadFile(file)
	if got, err := qrtest.ScanPNG(saved); got.Text != content {
		t.Errorf("the file scans as %+v, %v", got, err)
	}
	sh.run("qr", "frühling", "-o", file).want(exitSuccess, "^$", "^Saved .*\n$")
}

func TestMisses(t *testing.T) {
	sh, server := start(t)
	sh.run("misses").want(exitSuccess, "^$", "No misses found")
	for _, path := range []string{"/", "/a%E2%80%AEb", "/a%E2%80%AEb"} {
		response, err := http.Get(server.URL + path)
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
	}
	sh.run("misses").want(exitSuccess, `^COUNT.*\n2 .* /a\\u202eb\n1 .* /\n$`, "^$")
	sh.run("misses", "--json", "--limit", "1").want(exitSuccess, `"kind":"unknown_code","count":2(?s).*"next_cursor":"`, "^$")
	sh.run("misses", "clear").want(exitSuccess, "^$", "Cleared")
	sh.run("misses", "list").want(exitSuccess, "^$", "No misses found")
}
