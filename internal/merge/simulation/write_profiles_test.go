package simulation

import (
	"github.com/jaunt/jaunt/internal/profile"
)

// setAvatar writes as package profile does, without its pictures.
func (w *world) setAvatar(n *node) error {
	ref := w.someSpace()
	if _, err := n.Spaces.Get(w.ctx, admin, ref); err != nil {
		return err
	}
	p, err := n.Store.Profile(w.ctx, ref.ID)
	w.must(err)
	p.SpaceID = ref.ID
	text, kind, choice := w.secret("spaces", ref.ID), pick(w, []string{"image/png", "image/jpeg"}), w.rand.IntN(4)
	w.note("   of %d, choice %d", ref.ID, choice)
	return n.Store.WriteProfile(w.ctx, func(tx profile.Tx) error {
		switch choice {
		case 0:
			p.Entries = []profile.Entry{{LinkID: 1, Label: text}}
		case 1:
			if p.AvatarVersion == "" {
				return errNothing
			}
			p.AvatarVersion = ""
			tx.RemoveAvatar(ref.ID)
		default:
			p.AvatarVersion = text
			tx.PutAvatar(profile.Avatar{SpaceID: ref.ID, Version: text, ContentType: kind, Image: []byte(kind + text)})
		}
		tx.PutProfile(p)
		return nil
	})
}
