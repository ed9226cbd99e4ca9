package signin_test

import (
	"testing"

	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

func TestLettersAreInTheLanguageOfWhoeverAsks(t *testing.T) {
	t.Parallel()
	box := newMailbox(t)
	s := apitest.Start(t, "", box.use)

	s.Call(t, "POST /invitations", `{"email": "ada@example.com"}`, "Accept-Language: zh-TW").Has(t, 201)
	invitation := box.next(t, "ada@example.com")
	equal(t, "the invitation", invitation.subject, "邀請你加入 Jaunt")
	found(t, `有效期限至 \d{4}年\d+月\d+日 \d\d:\d\d \(UTC\)。`, invitation.text)
	ada := s.Guest()
	signUp(t, ada, invitation.link(t), "ada").Has(t, 200)

	s.Guest().Submit(t, "/-/forgot?lang=zh-Hans", "username", "ada").Has(t, 200)
	equal(t, "the reset", box.next(t, "ada@example.com").subject, "重置你的 Jaunt 密码")

	ada.Submit(t, security, "change", "email", "email", "new@example.com", "current", password).Has(t, 200)
	confirmation := box.next(t, "new@example.com")
	equal(t, "the confirmation", confirmation.subject, "Confirm your email address for Jaunt")
	found(t, `The link works once, until \d+ \w+ \d{4}, \d\d:\d\d UTC\.`, confirmation.text)
}
