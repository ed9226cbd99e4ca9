package config

import (
	"errors"
	"fmt"
	"net"
	netmail "net/mail"
	"net/url"
	"time"

	"github.com/jaunt/jaunt/internal/mail"
	"github.com/jaunt/jaunt/internal/signin"
	"github.com/jaunt/jaunt/internal/throttle"
)

type SignIn struct {
	Registration    signin.Registration
	SessionLifetime time.Duration
	// A zero rate is no limit.
	WrongPasswordRate, SignUpRate throttle.Rate

	SMTP, MailFrom string

	OIDCIssuer, OIDCClientID, OIDCClientSecret, OIDCName string
	OIDCAdmits                                           bool
}

var signInSettings = []setting{
	{name: "registration", preset: "closed", help: "`MODE`: closed (only administrators invite newcomers), invite (owners of spaces too) or open",
		set: into(parseRegistration, func(s *Settings) *signin.Registration { return &s.Registration })},
	{name: "session-lifetime", preset: "30d", help: "`PERIOD` after which a browser must sign in again, up to 400d",
		set: into(parseLifetime, func(s *Settings) *time.Duration { return &s.SessionLifetime })},
	{name: "wrong-password-rate", preset: "30/10m", help: "`RATE` of failed sign-ins from each public address, or none",
		set: into(parseRate, func(s *Settings) *throttle.Rate { return &s.WrongPasswordRate })},
	{name: "sign-up-rate", preset: "10/1h", help: "`RATE` of uninvited new accounts from each address, or none",
		set: into(parseRate, func(s *Settings) *throttle.Rate { return &s.SignUpRate })},
	{name: "smtp", secret: true, help: "`URL` of the mail server for invitations and resets, such as smtp://user:password@mail.example.com",
		set: into(parseSMTP, func(s *Settings) *string { return &s.SMTP })},
	{name: "mail-from", help: "`ADDRESS` from which mail is sent, such as \"Jaunt <jaunt@example.com>\"",
		set: into(parseSender, func(s *Settings) *string { return &s.MailFrom })},
	{name: "oidc-issuer", help: "`URL` of an OpenID Connect provider to sign in through",
		set: into(parseIssuer, func(s *Settings) *string { return &s.OIDCIssuer })},
	{name: "oidc-client-id", help: "`ID` that the provider knows Jaunt by",
		set: into(asWritten, func(s *Settings) *string { return &s.OIDCClientID })},
	{name: "oidc-client-secret", secret: true, help: "`SECRET` that goes with --oidc-client-id, unless the client is public",
		set: into(asWritten, func(s *Settings) *string { return &s.OIDCClientSecret })},
	{name: "oidc-name", help: "`NAME` of the provider on the sign-in button (default its host)",
		set: into(asWritten, func(s *Settings) *string { return &s.OIDCName })},
	{name: "oidc-admits", preset: "false", toggle: true, help: "give an account to everyone whom the provider signs in",
		set: into(parseToggle, func(s *Settings) *bool { return &s.OIDCAdmits })},
}

func asWritten(text string) (string, error) { return text, nil }

func parseRegistration(text string) (signin.Registration, error) {
	mode := signin.Registration(text)
	if mode != signin.Closed && mode != signin.ByInvitation && mode != signin.Open {
		return "", fmt.Errorf("%q is not closed, invite or open", text)
	}
	return mode, nil
}

// parseLifetime stops where browsers do.
func parseLifetime(text string) (time.Duration, error) {
	lifetime, err := ParsePeriod(text)
	if err != nil || lifetime < time.Second || lifetime > 400*day {
		return 0, fmt.Errorf("%q is not a period from 1s to 400d", text)
	}
	return lifetime, nil
}

func parseSMTP(text string) (_ string, err error) {
	if text != "" {
		_, err = mail.NewSender(text, "")
	}
	return text, err
}

func parseSender(text string) (string, error) {
	if _, err := netmail.ParseAddress(text); err != nil && text != "" {
		return "", fmt.Errorf("%q is not an email address", text)
	}
	return text, nil
}

func parseIssuer(text string) (string, error) {
	u, err := url.Parse(text)
	if text != "" && (err != nil || u.Host == "" || u.Scheme != "https" && (u.Scheme != "http" || !isLoopback(net.JoinHostPort(u.Hostname(), "0")))) {
		return "", fmt.Errorf("%q is not an https:// URL; http:// will do only on loopback", text)
	}
	return text, nil
}

func (s *SignIn) checkSignIn() error {
	switch {
	case s.SMTP != "" && s.MailFrom == "":
		return errors.New("smtp needs mail-from, the address that mail is sent from")
	case s.OIDCIssuer != "" && s.OIDCClientID == "":
		return errors.New("oidc-issuer needs oidc-client-id")
	case s.OIDCIssuer == "" && (s.OIDCClientID != "" || s.OIDCClientSecret != "" || s.OIDCAdmits):
		return errors.New("the oidc settings need oidc-issuer")
	}
	return nil
}
