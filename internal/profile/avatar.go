package profile

import (
	"context"
	"crypto/sha256"
	"encoding/hex"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/space"
)

type Avatar struct {
	SpaceID int64
	// Version changes whenever Image does.
	Version, ContentType string
	Image                []byte
}

// Avatar is for the space's members, who see it before it is published.
func (s *Service) Avatar(ctx context.Context, caller access.Caller, ref access.SpaceRef) (Avatar, error) {
	id, err := s.Spaces.Enter(ctx, caller, ref, access.Viewer)
	if err != nil {
		return Avatar{}, err
	}
	avatar, found, err := s.Store.Avatar(ctx, id)
	if err == nil && !found {
		err = fault.New(fault.NotFound, "avatar_not_found", "the space has no avatar")
	}
	return avatar, err
}

// SetAvatar stores a new picture made from the upload, and nothing of the upload itself.
func (s *Service) SetAvatar(ctx context.Context, caller access.Caller, ref access.SpaceRef, upload []byte) (View, error) {
	id, err := s.Spaces.Enter(ctx, caller, ref, access.Owner)
	if err != nil {
		return View{}, err
	}
	avatar := Avatar{SpaceID: id}
	if avatar.Image, avatar.ContentType, err = redraw(ctx, upload); err != nil {
		return View{}, err
	}
	digest := sha256.Sum256(avatar.Image)
	avatar.Version = hex.EncodeToString(digest[:12])
	if err := s.replaceAvatar(ctx, caller, avatar); err != nil {
		return View{}, err
	}
	return s.Get(ctx, caller, access.SpaceRef{ID: id})
}

// RemoveAvatar also succeeds if there is none.
func (s *Service) RemoveAvatar(ctx context.Context, caller access.Caller, ref access.SpaceRef) error {
	id, err := s.Spaces.Enter(ctx, caller, ref, access.Owner)
	if err != nil {
		return err
	}
	return s.replaceAvatar(ctx, caller, Avatar{SpaceID: id})
}

func (s *Service) replaceAvatar(ctx context.Context, caller access.Caller, avatar Avatar) error {
	return s.edit(ctx, caller, avatar.SpaceID, func(tx Tx, owner *space.Space, p *Profile) []string {
		if p.AvatarVersion == avatar.Version {
			return nil
		}
		if p.AvatarVersion = avatar.Version; avatar.Version == "" {
			tx.RemoveAvatar(avatar.SpaceID)
		} else {
			tx.PutAvatar(avatar)
		}
		if !owner.Flags.Has(space.AvatarVerified) {
			return []string{"avatar"}
		}
		// An administrator vouched for the picture that was there.
		owner.Flags &^= space.AvatarVerified
		return []string{"avatar", "flags"}
	})
}
