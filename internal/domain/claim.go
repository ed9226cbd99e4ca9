package domain

import (
	"context"
	"crypto/rand"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/receipt"
	"github.com/jaunt/jaunt/internal/stamp"
)

const (
	maxNameBytes = 253
	// Each domain costs a certificate, of which authorities give only so many.
	maxClaims = 100
)

var dnsName = regexp.MustCompile(`^([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?\.)+[a-z]([a-z0-9-]{0,61}[a-z0-9])?$`)

// IsDNSName reports whether a host's name is one that can be proved, and certified: no address, and no single word.
func IsDNSName(name string) bool { return len(name) <= maxNameBytes && dnsName.MatchString(name) }

// Place is the key of a claim.
type Place struct {
	Host    string `json:"host"`
	SpaceID int64  `json:"space"`
}

// Claim is a space's wish for a host. Until it is proved it gives nothing, and keeps nobody else from claiming.
type Claim struct {
	Place
	// Token is what the TXT record must hold.
	Token     string    `json:"token"`
	CreatedAt time.Time `json:"created_at"`
	// Proof is empty while there is none.
	Proof    Proof     `json:"proof"`
	ProvedAt time.Time `json:"proved_at"`
}

func (c *Claim) change(kind change.Kind, caller access.Caller) change.Change {
	return change.Change{Kind: kind, SpaceID: c.SpaceID, Actor: caller.AccountID, Names: []string{c.Host}}
}

func (s *Service) Claim(ctx context.Context, caller access.Caller, at Address) (View, error) {
	spaceID, err := s.Guard.Enter(ctx, caller, at.Space, access.Owner)
	if err != nil {
		return View{}, err
	}
	host, err := cleanHost(at.Host)
	if err != nil {
		return View{}, err
	}
	if name := NameOf(host); !IsDNSName(name) || len(proofLabel+name) > maxNameBytes {
		return View{}, fault.Field("host", fmt.Sprintf("%s is not a name in the DNS, such as go.example.com", name))
	}
	// This is not in cleanHost, so that such a domain which is stored can still be removed.
	if strings.HasSuffix(host, ":0") {
		return View{}, fault.Field("host", host+" has a port that is not from 1 to 65535")
	}
	others, err := s.Store.DomainClaims(ctx, spaceID, Place{}, maxClaims)
	if err != nil {
		return View{}, err
	}
	fresh := Claim{Place: Place{Host: host, SpaceID: spaceID}, Token: strings.ToLower(rand.Text()), CreatedAt: stamp.Now()}
	var c Claim
	err = s.Store.WriteDomains(ctx, func(tx Tx) error {
		return receipt.Once(ctx, tx, &c, func() error {
			if err := s.checkClaimable(tx, fresh.Place); err != nil {
				return err
			}
			if len(others) == maxClaims && !caller.Admin {
				return fault.New(fault.Invalid, "too_many_domains",
					fmt.Sprintf("the space has %d domains and claims, which is the limit; an administrator can add more", maxClaims)).On("host")
			}
			if err := s.Quotas.CheckDomain(tx, spaceID, caller.AccountID); err != nil {
				return err
			}
			c = fresh
			tx.PutDomainClaim(c)
			tx.Record(c.change(change.DomainClaimed, caller))
			return nil
		})
	})
	return s.view(c), err
}

func (s *Service) checkClaimable(tx Tx, at Place) error {
	if _, found := tx.DomainClaim(at); found {
		return fault.New(fault.Conflict, "domain_claimed", "the space has already claimed "+at.Host).On("host")
	}
	if r, found := tx.Domain(at.Host); found {
		if p := tx.DomainProfile(r.ID); !p.vacantIn(tx) {
			return taken(at.Host, &p)
		}
	}
	return s.checkNotDefault(at.Host)
}

// checkNotDefault is for a default domain that has no record, since no base URL was set.
func (s *Service) checkNotDefault(host string) error {
	if host == s.Domains.standard.Host {
		return taken(host, &Profile{ID: DefaultID})
	}
	return nil
}

func taken(host string, holder *Profile) error {
	detail := host + " belongs to another space, whose owners or an administrator must remove it first"
	if holder.ID == DefaultID {
		detail = host + " serves the default domain's links"
	} else if holder.shared() {
		detail = host + " is a domain for all spaces, which an administrator must remove first"
	}
	return fault.New(fault.Conflict, "domain_taken", detail).On("host")
}

// Remove withdraws a claim, or gives a domain up. The links on it go on working, and their codes stay taken.
func (s *Service) Remove(ctx context.Context, caller access.Caller, at Address) error {
	c, err := s.find(ctx, caller, at, access.Owner)
	if err != nil {
		return err
	}
	return s.Store.WriteDomains(ctx, func(tx Tx) error {
		if stored, found := tx.DomainClaim(c.Place); found && stored.Proof == "" {
			tx.RemoveDomainClaim(c.Place)
			tx.Record(c.change(change.DomainWithdrawn, caller))
			return nil
		}
		p, err := s.held(tx, c.Place)
		if err != nil {
			return err
		}
		if p.ID == DefaultID {
			return fault.New(fault.Conflict, "default_domain", "the default domain cannot be removed; it follows the setting base-url")
		}
		p = p.emptied(tx, c.Host)
		p.Removed = true
		return p.save(tx, c.Host, c.change(change.DomainRemoved, caller))
	})
}

// held locks a domain, and checks that it is still the space's, or everyone's.
func (s *Service) held(tx Tx, at Place) (Profile, error) {
	r, found := Record{ID: DefaultID}, true
	if at.Host != s.Domains.standard.Host {
		r, found = tx.Domain(at.Host)
	}
	if found {
		if p := tx.DomainProfile(r.ID); p.SpaceID == at.SpaceID && !p.Removed {
			return p, nil
		}
	}
	return Profile{}, notFound(at.Host)
}
