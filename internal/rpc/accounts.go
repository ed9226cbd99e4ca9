package rpc

import (
	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/optional"
	pb "github.com/jaunt/jaunt/proto"
)

func accountOf(a *account.Account) *pb.Account {
	return &pb.Account{
		Id: a.ID, Username: a.Username, Role: string(a.Role), CreatedAt: a.CreatedAt.UnixMicro(), UpdatedAt: a.UpdatedAt.UnixMicro(),
	}
}

func (c *call) account(a account.Account, err error) error {
	shown := accountOf(&a)
	shown.Provisional = err == nil && c.Provisional.Username(c.ctx, &a)
	c.response.Result = &pb.Response_Account{Account: shown}
	return err
}

func (c *call) createAccount(q *pb.CreateAccount) error {
	fields := account.Fields{Username: optional.Of(q.Username), Role: ifPresent((*account.Role)(q.Role))}
	return c.account(c.Accounts.Create(c.ctx, c.caller, fields))
}

func (c *call) getAccount(q *pb.GetAccount) error {
	return c.account(c.Accounts.Get(c.ctx, c.caller, q.Id))
}

func (c *call) editAccount(q *pb.EditAccount) error {
	fields := account.Fields{Username: ifPresent(q.Username), Role: ifPresent((*account.Role)(q.Role))}
	return c.account(c.Accounts.Edit(c.ctx, c.caller, q.Id, fields))
}

func (c *call) listAccounts(q *pb.ListAccounts) error {
	found, err := c.Accounts.List(c.ctx, c.caller, q.Username, pageRequest(q.Paging))
	items := each(found.Items, accountOf)
	for i, provisional := range c.Provisional.Usernames(c.ctx, found.Items) {
		items[i].Provisional = provisional
	}
	c.response.Result = &pb.Response_AccountPage{AccountPage: &pb.AccountPage{Items: items, NextCursor: found.Next}}
	return err
}

func identityOf(i *account.Identity) *pb.Identity {
	return &pb.Identity{Provider: i.Provider, Subject: i.Subject, AccountId: i.AccountID, CreatedAt: i.CreatedAt.UnixMicro()}
}

func (c *call) identity(i account.Identity, err error) error {
	c.response.Result = &pb.Response_Identity{Identity: identityOf(&i)}
	return err
}

func (c *call) ensureIdentity(q *pb.EnsureIdentity) error {
	identity, created, err := c.Accounts.EnsureIdentity(c.ctx, c.caller, account.Login{Provider: q.Provider, Subject: q.Subject})
	c.response.Created = created
	return c.identity(identity, err)
}

func (c *call) getIdentity(q *pb.GetIdentity) error {
	return c.identity(c.Accounts.FindIdentity(c.ctx, c.caller, account.Login{Provider: q.Provider, Subject: q.Subject}))
}

func (c *call) attachIdentity(q *pb.AttachIdentity) error {
	return c.identity(c.Accounts.Attach(c.ctx, c.caller, q.AccountId, account.Login{Provider: q.Provider, Subject: q.Subject}))
}

func (c *call) detachIdentity(q *pb.DetachIdentity) error {
	return c.done(c.Accounts.Detach(c.ctx, c.caller, q.AccountId, account.Login{Provider: q.Provider, Subject: q.Subject}))
}

func (c *call) listIdentities(q *pb.ListIdentities) error {
	found, err := c.Accounts.Identities(c.ctx, c.caller, q.AccountId, pageRequest(q.Paging))
	c.response.Result = &pb.Response_IdentityPage{IdentityPage: &pb.IdentityPage{Items: each(found.Items, identityOf), NextCursor: found.Next}}
	return err
}
