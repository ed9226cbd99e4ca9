package domain

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/sequence"
	"github.com/jaunt/jaunt/internal/stamp"
	"github.com/jaunt/jaunt/internal/text"
)

// Proof is how a claim came to count. Proofs are stored, so their texts never change.
type Proof string

const (
	ByDNS      Proof = "dns"
	ByApproval Proof = "approval"
)

const (
	// The record has a name of its own, because the host itself is often a CNAME, which allows no other record.
	proofLabel    = "_jaunt."
	lookUpTimeout = 10 * time.Second
)

// Record returns the name and the value of the TXT record that proves the claim.
func (c *Claim) Record() (name, value string) {
	return proofLabel + NameOf(c.Host), "jaunt-proof=" + c.Token
}

// Prove gives the host to the claim's space, unless another was first. Proving it again changes nothing.
func (s *Service) Prove(ctx context.Context, caller access.Caller, at Address, proof Proof) (View, error) {
	c, err := s.find(ctx, caller, at, access.Owner)
	switch {
	case err != nil:
	case proof != ByDNS && proof != ByApproval:
		err = fault.Field("method", fmt.Sprintf("method must be dns or approval, not %q", text.Excerpt(string(proof))))
	case proof == ByApproval && !caller.Admin:
		err = caller.RequireAdmin("approve a domain")
	case c.SpaceID == 0 || c.Proof != "":
		return s.view(c), nil
	case proof == ByDNS:
		err = s.lookUp(ctx, &c)
	}
	if err != nil {
		return View{}, err
	}
	var proved Claim
	err = s.IDs.Spend(ctx, sequence.Domains, func(id int64) (used bool, err error) {
		err = s.Store.WriteDomains(ctx, func(tx Tx) error {
			used = false
			if proved, _ = tx.DomainClaim(c.Place); proved.Token != c.Token {
				return notFound(c.Host)
			}
			if err := s.checkNotDefault(c.Host); err != nil || proved.Proof != "" {
				return err
			}
			p, free := occupy(tx, c.Host, id)
			if !free {
				return taken(c.Host, &p)
			}
			used, p.SpaceID = p.ID == id, c.SpaceID
			proved.Proof, proved.ProvedAt = proof, stamp.Now()
			tx.PutDomainClaim(proved)
			return p.save(tx, c.Host, c.change(change.DomainAdded, caller))
		})
		return used, err
	})
	if err == nil {
		err = s.hearOthers()
	}
	return s.view(proved), err
}

// lookUp quotes nothing that it finds, since the resolver may know names that the caller should not.
func (s *Service) lookUp(ctx context.Context, c *Claim) error {
	if s.DNS == nil {
		return fault.New(fault.Invalid, "dns_proof_off",
			"this server looks up no DNS records because dns-resolver is none; an administrator can approve the domain instead").On("method")
	}
	ctx, cancel := context.WithTimeout(ctx, lookUpTimeout)
	defer cancel()
	name, value := c.Record()
	// The final dot keeps the machine's search domains out of it.
	records, err := s.DNS.LookupTXT(ctx, name+".")
	if failure, ok := errors.AsType[*net.DNSError](err); err != nil && (!ok || !failure.IsNotFound) {
		if ok {
			// Its full text names the machine's resolver, even if another was asked.
			err = errors.New(failure.Err)
		}
		return fault.Outage("dns_unavailable", "the DNS gave no answer for "+name+"; check its name servers, and try again", err)
	}
	if slices.ContainsFunc(records, func(record string) bool { return strings.Trim(record, `" `) == value }) {
		return nil
	}
	return fault.New(fault.Invalid, "proof_not_found",
		fmt.Sprintf("%s has no TXT record with the value %s; a new record can take a while to be seen", name, value))
}
