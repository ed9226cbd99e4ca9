package cli

import "testing"

func TestReview(t *testing.T) {
	sh, _ := start(t)
	sh.run("shorten", "https://example.com/prize", "--code", "prize").want(exitSuccess, "/prize\n$", "")
	sh.run("review").want(exitSuccess, "^$", "No items")
	sh.run("review", "show", "prize").want(exitSuccess, `Review +none\n(?s).*Leads to +https://example.com/prize \(url\)\nDigest +[0-9a-f]{32}\n`, "^$")
	sh.run("review", "decide", "ban_link").want(exitUsage, "^$", "give one of")
	sh.run("review", "decide", "allow", "prize").want(exitFailure, "^$", "needs seen")
	sh.run("review", "decide", "ban_link", "1", "--note", "a\u202eb").want(exitSuccess, "^ID +1\nVerdict +ban_link\n", "^$")
	sh.run("links", "show", "prize").want(exitSuccess, "Review +an administrator has banned", "^$")
	sh.run("review", "--status", "decided", "--space", "main").want(exitSuccess, `\n1 +decided +- +0 +main +http\S+/prize +https://example.com/prize\n`, "^$")
	sh.run("review", "verdicts", "--link", "prize").want(exitSuccess, `\n1 +ban_link +1 .* a\\u202eb\n`, "^$")
	sh.run("review", "undo", "1").want(exitSuccess, "Undone +2", "^$")
	sh.run("review", "decide", "ban_space", "--space", "main", "--json").want(exitSuccess, `"verdict":"ban_space"`, "^$")
	sh.run("review", "decide", "ban_account", "--account", "10000").want(exitFailure, "^$", "first administrator")
}
