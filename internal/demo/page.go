package demo

import (
	"bytes"
	"context"
	"image"
	"image/color"
	"image/png"
	"math"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/profile"
	"github.com/jaunt/jaunt/internal/space"
)

// addPage publishes the shop's page. The giveaway is paused, so only the editor shows it.
func (d *Demo) addPage(ctx context.Context) error {
	var choices []profile.Choice
	for _, chosen := range [][2]string{
		{"sale", "Season sale: up to 40% off"}, {"tents", "Ultralight tents"}, {"giveaway", "Photo giveaway"},
		{"新品", "新品上市：轻量徒步装备"}, {"stores", "Find a store"}, {"app", "Get the app"}, {"newsletter", "Get the newsletter"},
	} {
		choices = append(choices, profile.Choice{Address: link.Address{Code: chosen[0]}, Label: chosen[1]})
	}
	first := access.SpaceRef{ID: space.FirstID}
	if _, err := d.Profiles.SetLinks(ctx, d.admin, first, choices); err != nil {
		return err
	}
	var avatar bytes.Buffer
	if err := png.Encode(&avatar, drawMountains()); err != nil {
		return err
	}
	if _, err := d.Profiles.SetAvatar(ctx, d.admin, first, avatar.Bytes()); err != nil {
		return err
	}
	_, err := d.Spaces.Edit(ctx, d.admin, first, space.Fields{Public: optional.Of(true)})
	return err
}

func drawMountains() image.Image {
	const side = 2 * profile.AvatarSide
	picture := image.NewRGBA(image.Rect(0, 0, side, side))
	for row := range side {
		for column := range side {
			x, y := float64(column)/side, float64(row)/side
			paint := color.RGBA{255, uint8(226 - 90*y), uint8(170 - 80*y), 255}
			switch {
			case y > 0.36+1.15*math.Abs(x-0.38):
				paint = color.RGBA{24, 70, 92, 255}
			case y > 0.5+math.Abs(x-0.72):
				paint = color.RGBA{52, 116, 130, 255}
			case math.Hypot(x-0.66, y-0.33) < 0.11:
				paint = color.RGBA{255, 250, 235, 255}
			}
			picture.SetRGBA(column, row, paint)
		}
	}
	return picture
}
