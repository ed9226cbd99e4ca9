package rpc

import (
	"cmp"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/protobuf/proto"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/frame"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/provisional"
	"github.com/jaunt/jaunt/internal/space"
	pb "github.com/jaunt/jaunt/proto"
)

func spaceOf(s *space.Space, provisional bool) *pb.Space {
	// A space that a service has returned never changes, so waiting answers can share its bytes.
	attributes := unsafe.String(unsafe.SliceData(s.Attributes), len(s.Attributes))
	return &pb.Space{
		Id: s.ID, Handle: s.Handle, HandleType: string(s.HandleType), Type: s.Type, Name: s.Name, Description: s.Description,
		Flags: s.Flags.Names(), Attributes: cmp.Or(attributes, "{}"), Public: s.Public, Creator: s.Creator, Owners: s.Owners,
		CreatedAt: s.CreatedAt.UnixMicro(), UpdatedAt: s.UpdatedAt.UnixMicro(), Provisional: provisional,
	}
}

// spacesOf takes their size from room, and gives up as soon as that runs out.
func spacesOf(spaces []*space.Space, verdicts provisional.Verdicts, room *int) ([]*pb.Space, error) {
	converted := make([]*pb.Space, len(spaces))
	for i, s := range spaces {
		converted[i] = spaceOf(s, verdicts.At(i))
		if *room -= proto.Size(converted[i]); *room < 0 {
			return nil, errLargeAnswer
		}
	}
	return converted, nil
}

// spaceRef refuses an empty reference, which services would take for the key's own space.
func spaceRef(ref *pb.SpaceRef) (access.SpaceRef, error) {
	if (ref.GetId() == 0) == (ref.GetHandle() == "") {
		return access.SpaceRef{}, fault.Field("space", "space must have either an id or a handle")
	}
	return access.SpaceRef{ID: ref.Id, Handle: ref.Handle, HandleType: ref.HandleType}, nil
}

func (c *call) space(s *space.Space, err error) error {
	if err == nil {
		c.response.Result = &pb.Response_Space{Space: spaceOf(s, c.Provisional.Handle(c.ctx, s))}
	}
	return err
}

func (c *call) getSpace(q *pb.GetSpace) error {
	ref, err := spaceRef(q.Space)
	if err != nil {
		return err
	}
	return c.space(c.Spaces.Get(c.ctx, c.caller, ref))
}

func (c *call) registerSpace(q *pb.RegisterSpace) error {
	created, err := c.Spaces.Register(c.ctx, c.caller, space.Draft{Owner: ifPresent(q.Owner), Fields: space.Fields{
		Handle: optional.Of(q.Handle), HandleType: optional.Of(q.HandleType), Type: optional.Of(q.Type),
		Name: optional.Of(q.Name), Description: optional.Of(q.Description), Public: optional.Of(q.Public),
		Flags: optional.Of(q.Flags), Attributes: optional.Of(jsontext.Value(q.Attributes)),
	}})
	return c.space(&created, err)
}

func (c *call) editSpace(q *pb.EditSpace) error {
	ref, err := spaceRef(q.Space)
	if err != nil {
		return err
	}
	edited, err := c.Spaces.Edit(c.ctx, c.caller, ref, space.Fields{
		Handle: ifPresent(q.Handle), HandleType: ifPresent(q.HandleType), Type: ifPresent(q.Type),
		Name: ifPresent(q.Name), Description: ifPresent(q.Description), Public: ifPresent(q.Public),
		AddFlags: q.AddFlags, RemoveFlags: q.RemoveFlags,
		Flags:      optional.Value[[]string]{Given: q.Flags != nil, Value: q.Flags.GetNames()},
		Attributes: optional.Value[jsontext.Value]{Given: q.Attributes != nil, Value: jsontext.Value(q.GetAttributes())},
	})
	return c.space(&edited, err)
}

func (c *call) listSpaces(q *pb.ListSpaces) error {
	found, err := c.Spaces.List(c.ctx, c.caller, space.Query{
		Handle: ifPresent(q.Handle), Account: ifPresent(q.Account), Username: ifPresent(q.Username),
		HandleType: q.HandleType, Type: q.Type, Page: pageRequest(q.Paging),
	})
	if err != nil {
		return err
	}
	items, err := spacesOf(found.Items, c.Provisional.Handles(c.ctx, found.Items), new(frame.MaxBodyBytes))
	c.response.Result = &pb.Response_SpacePage{SpacePage: &pb.SpacePage{Items: items, NextCursor: found.Next}}
	return err
}

func (c *call) lookUpSpaces(q *pb.LookUpSpaces) error {
	lists, err := c.findSpaces(q)
	items, room := make([]*pb.FoundSpaces_Item, len(lists)), frame.MaxBodyBytes
	verdicts := c.Provisional.HandlesOfLists(c.ctx, lists)
	for i := 0; i < len(lists) && err == nil; i++ {
		items[i] = new(pb.FoundSpaces_Item)
		items[i].Spaces, err = spacesOf(lists[i], verdicts, &room)
		if verdicts != nil {
			verdicts = verdicts[len(lists[i]):]
		}
	}
	c.response.Result = &pb.Response_FoundSpaces{FoundSpaces: &pb.FoundSpaces{Items: items}}
	return err
}

func (c *call) findSpaces(q *pb.LookUpSpaces) (lists [][]*space.Space, err error) {
	var singles []*space.Space
	switch given := [...]bool{len(q.Ids) > 0, len(q.Handles) > 0, len(q.Accounts) > 0, len(q.Usernames) > 0}; given {
	case [4]bool{}, [4]bool{0: true}:
		singles, err = c.Spaces.ByIDs(c.ctx, c.caller, q.Ids)
	case [4]bool{1: true}:
		singles, err = c.Spaces.ByHandles(c.ctx, c.caller, q.HandleType, q.Handles)
	case [4]bool{2: true}:
		return c.Spaces.ByAccounts(c.ctx, c.caller, q.Type, q.Accounts)
	case [4]bool{3: true}:
		return c.Spaces.ByUsernames(c.ctx, c.caller, q.Type, q.Usernames)
	default:
		err = fault.New(fault.Invalid, "invalid_body", "give exactly one of ids, handles, accounts and usernames")
	}
	lists = make([][]*space.Space, len(singles))
	for i, one := range singles {
		if one != nil && one.HasType(q.Type) {
			lists[i] = singles[i : i+1]
		}
	}
	return lists, err
}
