// Package oidc asks an OpenID Connect provider who someone is, by the authorization code flow with PKCE.
package oidc

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/text"
)

var (
	ErrStrayAnswer = fault.New(fault.Forbidden, "stray_answer", "the sign-in did not start in this browser, or took too long; start again")

	// The operator names the provider, so it may be on a private network.
	client = &http.Client{Timeout: 10 * time.Second}
)

// Provider reads its issuer's description at first use, so that the issuer's outage cannot stop a start.
type Provider struct {
	// Name is what the sign-in button calls it.
	Name, Issuer, ClientID, ClientSecret, CallbackURL string

	discovered atomic.Pointer[oidc.Provider]
}

// Attempt ties the provider's answer to the browser that asked, which keeps it meanwhile.
type Attempt struct{ State, Nonce, Verifier string }

// Proof is what the provider says of someone.
type Proof struct{ Issuer, Subject, Username, VerifiedEmail string }

func failed(err error) error {
	// The provider's own answer may quote the code or the client's secret.
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		err = errors.New("the provider refused the code: " + cmp.Or(text.Excerpt(refusal.ErrorCode), refusal.Response.Status))
	}
	return fault.Outage("provider_failed", "signing in through the provider failed; the server's log has the cause", err)
}

func (p *Provider) discover(ctx context.Context) (*oidc.Provider, *oauth2.Config, error) {
	found := p.discovered.Load()
	if found == nil {
		var err error
		if found, err = oidc.NewProvider(oidc.ClientContext(ctx, client), p.Issuer); err != nil {
			return nil, nil, failed(err)
		}
		p.discovered.Store(found)
	}
	return found, &oauth2.Config{
		ClientID: p.ClientID, ClientSecret: p.ClientSecret, RedirectURL: p.CallbackURL, Endpoint: found.Endpoint(),
		Scopes: []string{oidc.ScopeOpenID, "profile", "email"},
	}, nil
}

// Begin gives the address to send the browser to.
func (p *Provider) Begin(ctx context.Context) (string, Attempt, error) {
	_, config, err := p.discover(ctx)
	if err != nil {
		return "", Attempt{}, err
	}
	a := Attempt{State: rand.Text(), Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier()}
	return config.AuthCodeURL(a.State, oidc.Nonce(a.Nonce), oauth2.S256ChallengeOption(a.Verifier)), a, nil
}

// Finish checks the query with which the browser has come back.
func (p *Provider) Finish(ctx context.Context, a Attempt, answer url.Values) (*Proof, error) {
	switch {
	case a.State == "" || answer.Get("state") != a.State:
		return nil, ErrStrayAnswer
	case answer.Has("error"):
		return nil, fault.New(fault.Forbidden, "provider_refused", "the provider did not sign you in: "+text.Excerpt(answer.Get("error")))
	}
	found, config, err := p.discover(ctx)
	if err != nil {
		return nil, err
	}
	ctx = oidc.ClientContext(ctx, client)
	token, err := config.Exchange(ctx, answer.Get("code"), oauth2.VerifierOption(a.Verifier))
	if err != nil {
		return nil, failed(err)
	}
	signed, _ := token.Extra("id_token").(string)
	id, err := found.Verifier(&oidc.Config{ClientID: p.ClientID}).Verify(ctx, signed)
	if err != nil {
		return nil, failed(err)
	}
	if id.Nonce != a.Nonce || id.Subject == "" {
		return nil, ErrStrayAnswer
	}
	var claims struct {
		Username string `json:"preferred_username"`
		Email    string `json:"email"`
		Verified bool   `json:"email_verified"`
	}
	_ = id.Claims(&claims) // They only suggest a name and an address.
	proof := &Proof{Issuer: p.Issuer, Subject: id.Subject, Username: cmp.Or(claims.Username, claims.Email)}
	if claims.Verified {
		proof.VerifiedEmail = claims.Email
	}
	return proof, nil
}
