package packages

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/internal/testkit"
)

func TestRelease(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	program(t, "dpkg-deb", "Debian's dpkg")
	source(t, "deploy")
	out := t.TempDir()
	output(t, command(nil, source(t, "deploy/release"), "--binary", builtBinary(t), "--fast", "--out", out, "v1.2.3-rc.1"))
	archive, deb := "jaunt_1.2.3-rc.1_linux_"+runtime.GOARCH+".tar.gz", "jaunt_1.2.3-rc.1_"+runtime.GOARCH+".deb"

	verify := command([]string{"LC_ALL=C"}, "sha256sum", "--check", "jaunt_1.2.3-rc.1_SHA256SUMS")
	verify.Dir = out
	if got, want := output(t, verify), archive+": OK\n"+deb+": OK\n"; got != want {
		t.Errorf("the checksums say %q, want %q", got, want)
	}
	t.Run("archive", func(t *testing.T) { testArchive(t, filepath.Join(out, archive)) })
	t.Run("deb", func(t *testing.T) { testDeb(t, filepath.Join(out, deb)) })
}

func testArchive(t *testing.T, archive string) {
	root := t.TempDir()
	folder := filepath.Join(root, "unpacked")
	check(t, os.Mkdir(folder, 0o700))
	output(t, command(nil, "tar", "-xzf", archive, "-C", folder, "--strip-components", "1"))
	for file, place := range map[string]string{"jaunt": "usr/local/bin", "jaunt.toml": "etc/jaunt"} {
		output(t, command(nil, "install", "-D", "-t", filepath.Join(root, place), filepath.Join(folder, file)))
	}
	cmd, data := serviceIn(t, root, filepath.Join(folder, "jaunt.service"))
	server, stop := serve(t, cmd, data)
	shortenAndRedirect(t, cmd.Path, data, server)
	stop()

	licences := read(t, filepath.Join(folder, "THIRD-PARTY-LICENSES"))
	modules := regexp.MustCompile(`\tdep\t(\S+)\t(\S+)`).FindAllStringSubmatch(output(t, command(nil, "go", "version", "-m", cmd.Path)), -1)
	wanted := []string{"The Go Authors", "DuckDB Foundation", "== preact ", "PDDL"}
	wanted = append(wanted, "== Inside DuckDB: Apache-2.0", "== Inside DuckDB: icu", "Jason Evans", "Yann Collet")
	for _, module := range modules {
		wanted = append(wanted, "== "+module[1]+" "+module[2]+": ")
	}
	if len(modules) == 0 {
		t.Error("the binary names no modules")
	}
	for _, want := range wanted {
		if !strings.Contains(licences, want) {
			t.Errorf("the licences lack %q", want)
		}
	}
}

func TestReleaseRefusesBadInput(t *testing.T) {
	t.Parallel()
	script, out := source(t, "deploy/release"), filepath.Join(t.TempDir(), "out")
	for args, cause := range map[string]string{
		"":                          "usage:",
		"latest":                    "is not like 1.2.3",
		"1.2.3 1.2.4":               "give one version",
		"1.2.3 --arch":              "--arch needs a value",
		"1.2.3 --zip":               "unknown option --zip",
		"1.2.3 --arch 386":          "needs a 64-bit system",
		"1.2.3 --binary /bin/false": "is not a build of Jaunt",
	} {
		wantRefusal(t, command(nil, append([]string{script, "--no-deb", "--out", out}, strings.Fields(args)...)...), cause)
	}
	if _, err := os.Stat(out); err == nil {
		t.Error("a refused release made its folder")
	}
}

func TestA32BitBuildSaysWhyItFails(t *testing.T) {
	t.Parallel()
	source(t, "internal/version")
	for _, arch := range []string{"386", "arm"} {
		// With -n nothing is compiled, even if the refusal is gone.
		build := command([]string{"GOARCH=" + arch}, "go", "build", "-n", "-buildvcs=false", "./cmd/jaunt")
		build.Dir = testkit.Root(t)
		wantRefusal(t, build, "Jaunt needs a 64-bit system")
	}
}
