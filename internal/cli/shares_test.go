package cli

import "testing"

func TestShareCommands(t *testing.T) {
	t.Parallel()
	sh, _ := start(t)
	sh.say("shorten https://example.com/ --code spring").want(exitSuccess, "spring", "")
	sh.say("shares create --link spring --expires 30d --name Posters").want(exitSuccess, `^http://\S+/-/share/\w{26}\n$`, "share 1 of the link spring")
	sh.say("shares create --tag print --json").want(exitSuccess, `"tag": ?"print"`, "the tag print")
	sh.run("shares", "create", "--tag", "").want(exitUsage, "^$", "cannot be empty")
	sh.say("shares create --link absent").want(exitFailure, "^$", "absent")
	sh.say("shares").want(exitSuccess, `1 +active .*the link spring +Posters\n2 +active +never .*the tag print`, "^$")
	sh.say("shares revoke 1").want(exitSuccess, "^$", "^Revoked")
	sh.say("shares revoke 1").want(exitFailure, "^$", "no share 1")
}
