package server

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"net/url"
	"strings"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/apikey"
	"github.com/jaunt/jaunt/internal/mail"
	"github.com/jaunt/jaunt/internal/oidc"
	"github.com/jaunt/jaunt/internal/signin"
	"github.com/jaunt/jaunt/internal/throttle"
	"github.com/jaunt/jaunt/internal/web"
)

func (s *Server) startSignIn(context.Context) (err error) {
	chosen, services := &s.settings.SignIn, &s.services
	options := signin.Options{
		Store: s.store, Keys: services.Keys, Spaces: services.Spaces, IDs: s.ids, Hasher: services.Links.Passwords, Log: s.log,
		BaseURL: s.baseURL, Registration: chosen.Registration, SessionLifetime: chosen.SessionLifetime,
		ProviderAdmits: chosen.OIDCAdmits, Secret: s.secrets.Visitors[:],
		SignUps:        s.shared.Limiter("sign-up", throttle.New(chosen.SignUpRate, 0)),
		WrongPasswords: s.strikes("wrong-password-rate", chosen.WrongPasswordRate, 0),
	}
	if chosen.SMTP != "" {
		if options.Mail, err = mail.NewSender(chosen.SMTP, chosen.MailFrom); err != nil {
			return fmt.Errorf("smtp: %w", err)
		}
	}
	services.SignIn = signin.New(options)
	s.onStop(services.SignIn.Close)

	s.pages.SignIn, s.pages.Domains, s.pages.Agents = services.SignIn, s.domains, services.Links.Audience.Agents
	if issuer, err := url.Parse(chosen.OIDCIssuer); err == nil && issuer.Host != "" {
		s.pages.Provider = &oidc.Provider{
			Name: cmp.Or(chosen.OIDCName, issuer.Hostname()), Issuer: chosen.OIDCIssuer,
			ClientID: chosen.OIDCClientID, ClientSecret: chosen.OIDCClientSecret, CallbackURL: s.baseURL + web.CallbackPath,
		}
	}
	gates := &s.visitors.Gates
	gates.Member, gates.Pass, gates.SignInURL = s.checkMember, s.passFor, s.baseURL+"/-/open?url="
	return nil
}

func (s *Server) checkMember(ctx context.Context, from netip.Addr, key string, domainID, spaceID int64) (err error) {
	var caller access.Caller
	if strings.HasPrefix(key, signin.PassPrefix) {
		caller, err = s.services.SignIn.PassHolder(ctx, key, domainID)
	} else {
		caller, err = s.services.Door.Authenticate(ctx, from, apikey.Hash(key))
	}
	if err == nil {
		_, err = s.services.Spaces.Enter(ctx, caller, access.SpaceRef{ID: spaceID}, access.Viewer)
	}
	return err
}

func (s *Server) passFor(ctx context.Context, cookies string, domainID int64) string {
	signIn := s.services.SignIn
	p, err := signIn.Identify(ctx, signIn.Cookie.In(cookies))
	if err != nil {
		return ""
	}
	return signIn.Pass(&p, domainID)
}
