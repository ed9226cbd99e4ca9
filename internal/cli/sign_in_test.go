package cli

import "testing"

func TestSignInCommands(t *testing.T) {
	t.Parallel()
	sh, _ := start(t)
	sh.run("recover").want(exitSuccess, `^http://\S+/-/reset\?token=\w+\n$`, "works once")
	sh.run("accounts", "reset", "admin", "--json").want(exitSuccess, `"mailed": ?false`, "^$")
	sh.run("accounts", "reset", "nobody").want(1, "^$", "nobody")
	sh.run("accounts", "sign-in", "admin").want(exitSuccess, `Password:? +no`, "^$")
	sh.run("accounts", "sign-out", "admin").want(exitSuccess, "^$", "out everywhere")

	sh.run("invitations", "create", "ada@example.com", "--space", "main", "--role", "viewer").want(exitSuccess, `/-/join\?token=`, "works once")
	sh.run("invitations", "create", "ada").want(1, "^$", "email address")
	sh.run("invitations").want(exitSuccess, `1 +1 \(main\) +viewer .*admin\) +ada@example.com`, "^$")
	sh.run("invitations", "withdraw", "1").want(exitSuccess, "^$", "Withdrew")
	sh.run("invitations", "withdraw", "1").want(1, "^$", "no open invitation")
}
