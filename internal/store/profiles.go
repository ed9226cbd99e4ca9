package store

import (
	"context"

	"github.com/jaunt/jaunt/internal/profile"
)

var profileRows = newTable("space_profiles", "space_id", "avatar_version entries",
	func(p *profile.Profile) one[int64] { return key1(p.SpaceID) },
	func(p *profile.Profile, f []any) []any {
		return append(f, &p.SpaceID, &p.AvatarVersion, asJSON(&p.Entries))
	})

var avatarRows = newTable("space_avatars", "space_id", "version content_type image",
	func(a *profile.Avatar) one[int64] { return key1(a.SpaceID) },
	func(a *profile.Avatar, f []any) []any {
		return append(f, &a.SpaceID, &a.Version, &a.ContentType, &a.Image)
	})

func (s *Store) Profile(ctx context.Context, spaceID int64) (profile.Profile, error) {
	p, _, err := readRow(ctx, s.engine, profileRows, key1(spaceID))
	return p, err
}

func (s *Store) Avatar(ctx context.Context, spaceID int64) (profile.Avatar, bool, error) {
	return readRow(ctx, s.engine, avatarRows, key1(spaceID))
}

func (s *Store) WriteProfile(ctx context.Context, apply func(profile.Tx) error) error {
	return s.write(ctx, nil, func(tx *Tx) error { return apply(tx) })
}

func (tx *Tx) Profile(spaceID int64) profile.Profile {
	p, _ := profileRows.in(tx).get(key1(spaceID))
	p.SpaceID = spaceID
	return p
}

func (tx *Tx) PutProfile(p profile.Profile) { profileRows.in(tx).put(p) }
func (tx *Tx) PutAvatar(a profile.Avatar)   { avatarRows.in(tx).put(a) }
func (tx *Tx) RemoveAvatar(spaceID int64)   { avatarRows.in(tx).remove(key1(spaceID)) }
