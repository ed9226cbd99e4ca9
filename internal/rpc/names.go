package rpc

import (
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/name"
	pb "github.com/jaunt/jaunt/proto"
)

func namespaceOf(n *name.Namespace) *pb.Namespace {
	return &pb.Namespace{Name: n.Name, Folding: string(n.Folding), Ids: string(n.IDs), CreatedAt: n.CreatedAt.UnixMicro()}
}

func (c *call) createNamespace(q *pb.CreateNamespace) error {
	created, err := c.Names.CreateNamespace(c.ctx, c.caller, q.Name, name.Folding(q.Folding))
	c.response.Result = &pb.Response_Namespace{Namespace: namespaceOf(&created)}
	return err
}

func (c *call) listNamespaces(q *pb.ListNamespaces) error {
	found, err := c.Names.Namespaces(c.ctx, c.caller, pageRequest(q.Paging))
	c.response.Result = &pb.Response_NamespacePage{NamespacePage: &pb.NamespacePage{Items: each(found.Items, namespaceOf), NextCursor: found.Next}}
	return err
}

func nameOf(b *name.Binding) *pb.Name {
	if b == nil {
		return nil
	}
	return &pb.Name{Id: b.ID, Name: b.Text(), Type: b.Type, CreatedAt: b.CreatedAt.UnixMicro()}
}

func (c *call) name(b name.Binding, err error) error {
	shown := nameOf(&b)
	shown.Provisional = err == nil && c.Provisional.Name(c.ctx, &b)
	c.response.Result = &pb.Response_Name{Name: shown}
	return err
}

func (c *call) claimName(q *pb.ClaimName) error {
	return c.name(c.Names.Claim(c.ctx, c.caller, name.Draft{Namespace: q.Namespace, Type: q.Type, Name: q.Name, ID: ifPresent(q.Id)}))
}

func (c *call) ensureName(q *pb.EnsureName) error {
	b, created, err := c.Names.Ensure(c.ctx, c.caller, name.Draft{Namespace: q.Namespace, Type: q.Type, Name: q.Name, ID: ifPresent(q.Id)})
	c.response.Created = created
	return c.name(b, err)
}

func (c *call) getName(q *pb.GetName) error {
	return c.name(c.Names.Get(c.ctx, c.caller, q.Namespace, name.Ref{ID: ifPresent(q.Id), Type: q.Type, Name: q.Name}))
}

func (c *call) renameName(q *pb.RenameName) error {
	if q.Id == nil {
		return fault.Field("id", "id is required")
	}
	return c.name(c.Names.Rename(c.ctx, c.caller, q.Namespace, *q.Id, q.Name, ifPresent(q.Type)))
}

func (c *call) releaseName(q *pb.ReleaseName) error {
	return c.done(c.Names.Release(c.ctx, c.caller, q.Namespace, name.Ref{ID: ifPresent(q.Id), Type: q.Type, Name: q.Name}))
}

func (c *call) lookUpNames(q *pb.LookUpNames) (err error) {
	var found []*name.Binding
	switch {
	case len(q.Ids) == 0:
		found, err = c.Names.ByNames(c.ctx, c.caller, q.Namespace, q.Type, q.Names)
	case len(q.Names) == 0 && q.Type == "":
		found, err = c.Names.ByIDs(c.ctx, c.caller, q.Namespace, q.Ids)
	default:
		err = fault.New(fault.Invalid, "invalid_body", "give either ids, or names and perhaps type")
	}
	items := each(found, func(b **name.Binding) *pb.FoundNames_Item { return &pb.FoundNames_Item{Name: nameOf(*b)} })
	for i, provisional := range c.Provisional.Names(c.ctx, found) {
		if provisional {
			items[i].Name.Provisional = true
		}
	}
	c.response.Result = &pb.Response_FoundNames{FoundNames: &pb.FoundNames{Items: items}}
	return err
}
