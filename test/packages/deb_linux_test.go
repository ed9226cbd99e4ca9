package packages

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// debianRoot is an empty system for dpkg to install into.
type debianRoot string

func newDebianRoot(t *testing.T) debianRoot {
	t.Helper()
	// Unlike t.TempDir, the service's user can enter this one.
	root, err := os.MkdirTemp("", "jaunt-root-")
	check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(root) })
	check(t, os.Chmod(root, 0o755))
	for _, folder := range []string{"etc", "var/lib/dpkg/info", "var/lib/dpkg/updates"} {
		check(t, os.MkdirAll(filepath.Join(root, folder), 0o755))
	}
	for _, file := range []string{"etc/passwd", "etc/group", "var/lib/dpkg/status"} {
		check(t, os.WriteFile(filepath.Join(root, file), nil, 0o644))
	}
	return debianRoot(root)
}

func (r debianRoot) path(name string) string { return filepath.Join(string(r), name) }

func (r debianRoot) dpkg(t *testing.T, args ...string) {
	t.Helper()
	output(t, command([]string{"PATH=" + os.Getenv("PATH") + ":/usr/sbin:/sbin"}, append([]string{
		"dpkg", "--root", string(r), "--log", r.path("dpkg.log"), "--force-script-chrootless,not-root,depends", "--path-include", "*",
	}, args...)...))
}

// serviceUser is the user that the package has made.
func (r debianRoot) serviceUser(t *testing.T) *syscall.Credential {
	t.Helper()
	entry := regexp.MustCompile(`^jaunt:[^:]*:([1-9]\d{0,2}):([1-9]\d{0,2}):.*/nologin\n$`).FindStringSubmatch(read(t, r.path("etc/passwd")))
	if entry == nil {
		t.Fatalf("the users are %q, want the system user jaunt", read(t, r.path("etc/passwd")))
	}
	user, _ := strconv.Atoi(entry[1])
	group, _ := strconv.Atoi(entry[2])
	return &syscall.Credential{Uid: uint32(user), Gid: uint32(group)}
}

func wantAccess(t *testing.T, path string, user, group uint32, mode os.FileMode) {
	t.Helper()
	info, err := os.Stat(path)
	check(t, err)
	if owner := info.Sys().(*syscall.Stat_t); owner.Uid != user || owner.Gid != group || info.Mode().Perm() != mode {
		t.Errorf("%s is %d:%d %v, want %d:%d %v", path, owner.Uid, owner.Gid, info.Mode().Perm(), user, group, mode)
	}
}

func testDeb(t *testing.T, deb string) {
	control := output(t, command(nil, "dpkg-deb", "--field", deb, "Version", "Depends"))
	if !regexp.MustCompile(`^Version: 1\.2\.3~rc\.1\nDepends: libc6 \(>= 2\.\d+\), .*libstdc\+\+6 \(>= \d`).MatchString(control) {
		t.Errorf("the package says %q", control)
	}

	// Only root can run the package's scripts, which give files away.
	asRoot, root := os.Geteuid() == 0, newDebianRoot(t)
	var user *syscall.Credential
	if asRoot {
		root.dpkg(t, "--install", deb)
		user = root.serviceUser(t)
	} else {
		root.dpkg(t, "--unpack", deb)
		check(t, os.Rename(root.path("etc/jaunt/jaunt.toml.dpkg-new"), root.path("etc/jaunt/jaunt.toml")))
	}
	service := func() (*exec.Cmd, string) {
		cmd, data := serviceIn(t, string(root), root.path("lib/systemd/system/jaunt.service"))
		cmd.SysProcAttr.Credential = user
		return cmd, data
	}
	cmd, data := service()
	server, stop := serve(t, cmd, data)
	code := shortenAndRedirect(t, cmd.Path, data, server)
	if log := stop(); strings.Contains(log, "Jaunt is ready at") {
		t.Errorf("the log has the welcome, with its link that signs in:\n%s", log)
	}
	if script := read(t, root.path("usr/share/bash-completion/completions/jaunt")); !strings.Contains(script, "__start_jaunt") {
		t.Errorf("the completion script is %.200q", script)
	}
	if !asRoot {
		t.Skip("the package works unpacked; its upgrade and purge need root")
	}

	settings := root.path("etc/jaunt/jaunt.toml")
	edited := read(t, settings) + "default-expiry = \"never\"\n"
	check(t, os.WriteFile(settings, []byte(edited), 0o600))
	root.dpkg(t, "--install", deb)
	if read(t, settings) != edited {
		t.Error("an upgrade changed the operator's settings")
	}
	wantAccess(t, settings, 0, user.Gid, 0o640)

	root.dpkg(t, "--purge", "jaunt")
	for _, gone := range []string{settings, cmd.Path} {
		if _, err := os.Stat(gone); err == nil {
			t.Errorf("a purge left %s", gone)
		}
	}
	wantAccess(t, data, user.Uid, user.Gid, 0o700)
	root.dpkg(t, "--install", deb)
	cmd, _ = service()
	server, _ = serve(t, cmd, data)
	check(t, server.CheckRedirect(code, destination))
}
