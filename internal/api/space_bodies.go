package api

import (
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/space"
)

// attributes is a JSON object as it was written.
type attributes jsontext.Value

func (a *attributes) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	return json.UnmarshalDecode(d, (*jsontext.Value)(a))
}

func (a attributes) MarshalJSON() ([]byte, error) {
	if len(a) == 0 {
		return []byte("{}"), nil
	}
	return a, nil
}

func (attributes) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeObject, AdditionalProperties: true}
}

// SpaceSettings are the fields that registering and editing a space share.
type SpaceSettings struct {
	HandleType  nullable[string]          `json:"handle_type,omitzero" doc:"url (the default), email or phone. The last two are never shown to the public."`
	Type        nullable[string]          `json:"type,omitzero" doc:"Any word of up to 64 bytes, such as team."`
	Name        nullable[string]          `json:"name,omitzero" doc:"Up to 255 characters."`
	Description nullable[string]          `json:"description,omitzero" doc:"Up to 4,096 characters."`
	Flags       nullable[bounded[string]] `json:"flags,omitzero" doc:"All the flags: bit16 to bit63, and banned and avatar_verified, which only an administrator changes."`
	Attributes  nullable[attributes]      `json:"attributes,omitzero" doc:"Any JSON object of up to 65,535 bytes and 32 levels. A patch replaces the keys that it names, and removes those that are null."`
	Public      nullable[bool]            `json:"public,omitzero" doc:"Whether the space's page is shown at /@handle. False by default."`
}

func (s *SpaceSettings) fields() space.Fields {
	return space.Fields{
		HandleType: s.HandleType.orZero(), Type: s.Type.orZero(), Name: s.Name.orZero(), Description: s.Description.orZero(),
		Public:     s.Public.orZero(),
		Flags:      optional.Value[[]string]{Given: s.Flags.given, Value: s.Flags.value},
		Attributes: optional.Value[jsontext.Value]{Given: s.Attributes.given, Value: jsontext.Value(s.Attributes.value)},
	}
}

type NewSpace struct {
	Handle string `json:"handle" doc:"Up to 33 letters, digits, -, _ and . for url; an address for email; + and the country's code first for phone."`
	SpaceSettings
	Owner nullable[int64] `json:"owner,omitzero" doc:"An account. By default, the key's. Only an administrator or the space service names another."`
}

func (n *NewSpace) draft() space.Draft {
	d := space.Draft{Fields: n.fields(), Owner: n.Owner.orAbsent()}
	d.Handle = optional.Of(n.Handle)
	return d
}

type SpacePatch struct {
	Handle nullable[string] `json:"handle,omitzero" doc:"A new handle. The old one is free at once."`
	SpaceSettings
	AddFlags    bounded[string] `json:"add_flags,omitzero" doc:"Sets these, and leaves the others."`
	RemoveFlags bounded[string] `json:"remove_flags,omitzero" doc:"Clears these, and leaves the others."`
}

func (p *SpacePatch) fields() space.Fields {
	f := p.SpaceSettings.fields()
	f.Handle, f.AddFlags, f.RemoveFlags = p.Handle.orZero(), p.AddFlags, p.RemoveFlags
	return f
}

type Space struct {
	ID          int64      `json:"id"`
	Handle      string     `json:"handle"`
	HandleType  string     `json:"handle_type"`
	Provisional bool       `json:"provisional" doc:"True while another region may turn out to have granted the handle first. Always false without regions."`
	Type        string     `json:"type"`
	Name        string     `json:"name"`
	Description string     `json:"description"`
	Flags       []string   `json:"flags" nullable:"false"`
	Attributes  attributes `json:"attributes"`
	Public      bool       `json:"public"`
	Creator     int64      `json:"creator" doc:"Its first owner."`
	Owners      []int64    `json:"owners" nullable:"false"`
	CreatedAt   time.Time  `json:"created_at"`
	UpdatedAt   time.Time  `json:"updated_at"`
}

func spaceOf(s *space.Space, provisional bool) Space {
	return Space{
		ID: s.ID, Handle: s.Handle, HandleType: string(s.HandleType), Type: s.Type, Name: s.Name, Description: s.Description,
		Flags: s.Flags.Names(), Attributes: attributes(s.Attributes), Public: s.Public, Creator: s.Creator, Owners: s.Owners,
		CreatedAt: s.CreatedAt, UpdatedAt: s.UpdatedAt, Provisional: provisional,
	}
}

func spaceAt(s **space.Space) Space { return spaceOf(*s, false) }

type SpaceLookup struct {
	IDs        bounded[int64]  `json:"ids,omitzero"`
	Handles    bounded[string] `json:"handles,omitzero"`
	Accounts   bounded[int64]  `json:"accounts,omitzero"`
	Usernames  bounded[string] `json:"usernames,omitzero"`
	HandleType string          `json:"handle_type,omitzero" doc:"Of all the handles."`
	Type       string          `json:"type,omitzero" doc:"Only spaces of this type."`
}

type FoundSpaces struct {
	Items []spaceOrList `json:"items" nullable:"false" doc:"For an ID or a handle, the space or null. For an account or a username, a list of spaces."`
}

type spaceOrList struct {
	one         *space.Space
	provisional bool
	list        []Space
}

func (s spaceOrList) MarshalJSONTo(e *jsontext.Encoder) error {
	switch {
	case s.list != nil:
		return json.MarshalEncode(e, s.list)
	case s.one != nil:
		return json.MarshalEncode(e, new(spaceOf(s.one, s.provisional)))
	}
	return e.WriteToken(jsontext.Null)
}

func (spaceOrList) Schema(registry huma.Registry) *huma.Schema {
	one := schemaOf[Space](registry)
	return &huma.Schema{OneOf: []*huma.Schema{one, {Type: huma.TypeArray, Items: one}, {Type: "null"}}}
}
