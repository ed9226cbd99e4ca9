package yourlstoken

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/apikey"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/page"
	"github.com/jaunt/jaunt/internal/receipt"
	"github.com/jaunt/jaunt/internal/sequence"
	"github.com/jaunt/jaunt/internal/stamp"
	"github.com/jaunt/jaunt/internal/text"
)

const (
	// A timed signature is tried against every token, and each one makes a blind guess likelier to hit.
	maxTokens = 100
	maxName   = 255
	managing  = "manage YOURLS tokens"
)

// Draft asks for a token to stand for a space key. Without a KeyID, an editor's key is made for it in the Space.
type Draft struct {
	Secret, Name string
	KeyID        optional.Value[int64]
	Space        access.SpaceRef
}

func (s *Service) Add(ctx context.Context, caller access.Caller, d Draft) (added Token, err error) {
	if err := cmp.Or(caller.RequireAdmin(managing), d.check()); err != nil {
		return added, err
	}
	key, err := s.keyFor(ctx, caller, &d)
	if err != nil {
		return added, err
	}
	others, err := s.all(ctx)
	if err != nil {
		return added, err
	}
	token := Token{
		Fingerprint: s.fingerprint(d.Secret), Sealed: s.seal(d.Secret), Name: d.Name, CreatedAt: stamp.Now(),
		KeyHash: key.Hash, KeyID: key.ID, AccountID: key.AccountID, SpaceID: key.SpaceID, OwnsKey: !d.KeyID.Given,
	}
	err = s.store.WriteYourlsTokens(ctx, func(tx Tx) error {
		return receipt.Once(ctx, tx, &added, func() error {
			if old, found := tx.YourlsToken(token.Fingerprint); found {
				return fault.New(fault.Conflict, "token_taken", fmt.Sprintf("this token is registered already, with the ID %d", old.ID)).On("token")
			}
			if len(others) >= maxTokens {
				return fault.New(fault.Conflict, "too_many_tokens", fmt.Sprintf("there are %d YOURLS tokens, which is the limit", maxTokens))
			}
			// A token that came after its space's deletion would miss the erasure.
			if home, found := tx.Space(key.SpaceID); !found || !home.ReclaimedAt.IsZero() {
				return fault.New(fault.NotFound, "space_not_found", "there is no such space").On("space")
			}
			if token.OwnsKey {
				tx.PutKey(key)
				tx.Record(key.Change(change.KeyCreated, caller.AccountID))
			}
			added = token
			added.ID = sequence.NextIn(tx, access.OwnPrefix+"yourls_tokens")
			tx.PutYourlsToken(added)
			tx.Record(added.change(change.YourlsTokenAdded, caller.AccountID))
			return nil
		})
	})
	return added, err
}

func (d *Draft) check() error {
	switch {
	case !LooksLikeToken(d.Secret):
		return fault.Field("token", "a YOURLS token has 10 to 64 of the characters 0-9 and a-f, as its Tools page shows it")
	case d.KeyID.Given && d.Space != (access.SpaceRef{}):
		return fault.Field("space", "a token is for a key or for a space, not for both")
	}
	return text.Line("name", d.Name, maxName)
}

func (s *Service) keyFor(ctx context.Context, caller access.Caller, d *Draft) (apikey.Key, error) {
	if !d.KeyID.Given {
		return s.keys.PlanUnspoken(ctx, caller, apikey.Draft{Name: cmp.Or(d.Name, "YOURLS token"), Space: d.Space})
	}
	key, found, err := s.keys.Store.KeyByID(ctx, d.KeyID.Value)
	switch {
	case err != nil:
		return key, err
	case !found:
		return key, fault.New(fault.NotFound, "key_not_found", fmt.Sprintf("there is no key %d", d.KeyID.Value)).On("key_id")
	case key.Kind != access.SpaceKey:
		return key, fault.Field("key_id", "a token is far weaker than a key, so it can stand only for a key to one space")
	}
	if _, err = s.keys.AuthenticateHash(ctx, key.Hash); fault.Is(err, fault.Unauthenticated) {
		err = fault.Field("key_id", err.Error())
	}
	return key, err
}

func (s *Service) all(ctx context.Context) ([]Token, error) {
	return s.store.YourlsTokensAfter(ctx, 0, math.MaxInt32)
}

func (s *Service) List(ctx context.Context, caller access.Caller, request page.Request) (page.Of[Token], error) {
	if err := caller.RequireAdmin(managing); err != nil {
		return page.Of[Token]{}, err
	}
	return page.Filtered(request,
		func(after int64, limit int) ([]Token, error) { return s.store.YourlsTokensAfter(ctx, after, limit) },
		func(t *Token) (int64, bool) { return t.ID, true })
}

// Remove also revokes a key that was made for the token.
func (s *Service) Remove(ctx context.Context, caller access.Caller, id int64) error {
	if err := caller.RequireAdmin(managing); err != nil {
		return err
	}
	notFound := fault.New(fault.NotFound, "token_not_found", fmt.Sprintf("there is no YOURLS token %d", id))
	next, err := s.store.YourlsTokensAfter(ctx, id-1, 1)
	if err != nil || len(next) == 0 {
		return cmp.Or[error](err, notFound)
	}
	return s.store.WriteYourlsTokens(ctx, func(tx Tx) error {
		token, found := tx.YourlsToken(next[0].Fingerprint)
		if !found || token.ID != id {
			return notFound
		}
		tx.RemoveYourlsToken(token.Fingerprint)
		tx.Record(token.change(change.YourlsTokenRemoved, caller.AccountID))
		if key, found := tx.Key(token.KeyHash); found && token.OwnsKey && key.RevokedAt.IsZero() {
			key.RevokedAt = stamp.Now()
			tx.PutKey(key)
			tx.Record(key.Change(change.KeyRevoked, caller.AccountID))
		}
		return nil
	})
}
