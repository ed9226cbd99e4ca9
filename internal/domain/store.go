package domain

import (
	"context"
	"time"

	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/quota"
	"github.com/jaunt/jaunt/internal/receipt"
	"github.com/jaunt/jaunt/internal/region"
)

type Store interface {
	Domains(ctx context.Context) ([]Record, error)
	DomainProfiles(ctx context.Context) ([]Profile, error)
	DomainClaim(ctx context.Context, at Place) (Claim, bool, error)
	// DomainClaims returns the claims after a place, in order: those of a space, or for 0 all.
	DomainClaims(ctx context.Context, spaceID int64, after Place, limit int) ([]Claim, error)
	DomainFile(ctx context.Context, domainID int64, name string) (File, bool, error)
	// HasCodes reports whether a link was ever made on the domain.
	HasCodes(ctx context.Context, domainID int64) (bool, error)
	WriteDomains(ctx context.Context, apply func(Tx) error) error
	CatchUp() change.CatchUp
}

type Tx interface {
	change.Log
	receipt.Tx
	quota.DomainTx
	Domain(host string) (Record, bool)
	PutDomain(Record)
	// DomainProfile is that of a shared domain, if none is stored.
	DomainProfile(id int64) Profile
	PutDomainProfile(Profile)
	DomainClaim(Place) (Claim, bool)
	PutDomainClaim(Claim)
	RemoveDomainClaim(Place)
	PutDomainFile(File)
	RemoveDomainFile(domainID int64, name string)
	ClearMisses(domainID int64, at time.Time)
	Reclaimed(spaceID int64) bool
	Seat() region.ID
}
