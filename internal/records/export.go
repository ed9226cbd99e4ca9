package records

import (
	"bufio"
	"context"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/name"
	"github.com/jaunt/jaunt/internal/sequence"
	"github.com/jaunt/jaunt/internal/space"
)

// A space may hold 64 KiB of attributes, so pages are short.
const pageSize = 250

type export struct {
	*Service
	out *jsontext.Encoder
}

// Export writes every record after those that it names. It is no snapshot: it reads a page at a time.
func (s *Service) Export(ctx context.Context, caller access.Caller, w io.Writer) error {
	if err := caller.RequireAdmin("export records"); err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(w, 64<<10)
	e := export{s, jsontext.NewEncoder(buffered, jsontext.PreserveRawStrings(true))}
	for _, part := range []func(context.Context) error{e.sequences, e.namespaces, e.accounts, e.identities, e.spaces, e.members} {
		if err := part(ctx); err != nil {
			return err
		}
	}
	return buffered.Flush()
}

// eachPage passes read the last record of the page before.
func eachPage[T any](last T, read func(after *T) ([]T, error), visit func([]T) error) error {
	for {
		page, err := read(&last)
		if err == nil && len(page) > 0 {
			err = visit(page)
		}
		if err != nil || len(page) < pageSize {
			return err
		}
		last = page[len(page)-1]
	}
}

// writeAll leaves out those for which line gives nil.
func writeAll[T, L any](e export, page []T, line func(*T) *L) error {
	for i := range page {
		if l := line(&page[i]); l != nil {
			if err := json.MarshalEncode(e.out, l); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e export) sequences(ctx context.Context) error {
	return eachPage(sequence.Sequence{},
		func(after *sequence.Sequence) ([]sequence.Sequence, error) {
			return e.Store.Sequences(ctx, after.Name, pageSize)
		},
		func(page []sequence.Sequence) error {
			return writeAll(e, page, func(s *sequence.Sequence) *sequenceLine {
				switch {
				case travels(s.Name):
					return &sequenceLine{Kind: "sequence", Name: s.Name, Next: &s.Next}
				case access.IsOwn(s.Name):
					return nil
				}
				return &sequenceLine{Kind: "sequence", Name: s.Name, Next: &s.Next, Start: &s.Start, Step: s.Step, CreatedAt: s.CreatedAt}
			})
		})
}

func (e export) namespaces(ctx context.Context) error {
	return eachPage(name.Namespace{},
		func(after *name.Namespace) ([]name.Namespace, error) {
			return e.Store.Namespaces(ctx, after.Name, pageSize)
		},
		func(page []name.Namespace) (err error) {
			for i := 0; i < len(page) && err == nil; i++ {
				err = e.namespace(ctx, &page[i])
			}
			return err
		})
}

func (e export) namespace(ctx context.Context, n *name.Namespace) error {
	ids, _, err := e.Store.Sequence(ctx, n.SequenceName())
	if err != nil {
		return err
	}
	line := namespaceLine{Kind: "namespace", Name: n.Name, Folding: n.Folding, IDs: n.IDs, CreatedAt: n.CreatedAt}
	if n.IDs != name.Callers {
		line.Next = ids.Next
	}
	if err := json.MarshalEncode(e.out, &line); err != nil {
		return err
	}
	return eachPage(name.Binding{ID: -1},
		func(after *name.Binding) ([]name.Binding, error) {
			return e.Store.BindingsAfter(ctx, n.ID, after.ID, pageSize)
		},
		func(page []name.Binding) error {
			return writeAll(e, page, func(b *name.Binding) *nameLine {
				return &nameLine{Kind: "name", Namespace: n.Name, ID: &b.ID, Type: b.Type, Name: b.Text(), CreatedAt: b.CreatedAt, ReleasedAt: b.ReleasedAt}
			})
		})
}

func (e export) accounts(ctx context.Context) error {
	return eachPage(account.Account{},
		func(after *account.Account) ([]account.Account, error) {
			return e.Store.AccountsAfter(ctx, after.ID, pageSize)
		},
		func(page []account.Account) error {
			ids := make([]int64, len(page))
			for i := range page {
				ids[i] = page[i].ID
			}
			emails, err := e.Store.SignInEmails(ctx, ids)
			if err != nil {
				return err
			}
			return writeAll(e, page, func(a *account.Account) *accountLine {
				return &accountLine{
					Kind: "account", ID: a.ID, Username: a.Username, Role: a.Role, Email: emails[a.ID], Banned: e.Bans.Has(a.ID),
					CreatedAt: a.CreatedAt, UpdatedAt: a.UpdatedAt,
				}
			})
		})
}

func (e export) identities(ctx context.Context) error {
	return eachPage(account.Identity{},
		func(after *account.Identity) ([]account.Identity, error) {
			return e.Store.IdentitiesAfter(ctx, after.Login, pageSize)
		},
		func(page []account.Identity) error {
			return writeAll(e, page, func(i *account.Identity) *identityLine {
				return &identityLine{Kind: "identity", Account: i.AccountID, Provider: i.Provider, Subject: i.Subject, CreatedAt: i.CreatedAt}
			})
		})
}

func (e export) spaces(ctx context.Context) error {
	return eachPage(space.Space{},
		func(after *space.Space) ([]space.Space, error) {
			return e.Store.SpacesAfter(ctx, 0, "", after.ID, pageSize)
		},
		func(page []space.Space) error {
			joined, err := e.Store.JoinedAt(ctx, page)
			if err != nil {
				return err
			}
			return writeAll(e, page, func(s *space.Space) *spaceLine {
				return &spaceLine{
					Kind: "space", ID: s.ID, Handle: s.Handle, HandleType: string(s.HandleType), Owner: s.Owners[0], OwnerSince: joined[s.ID],
					Creator: s.Creator, Type: s.Type, Name: s.Name, Description: s.Description, Public: s.Public, ByService: s.ByService,
					Flags: s.Flags.Names(), Attributes: s.Attributes, CreatedAt: s.CreatedAt, UpdatedAt: s.UpdatedAt,
				}
			})
		})
}

func (e export) members(ctx context.Context) error {
	return eachPage(space.Member{},
		func(after *space.Member) ([]space.Member, error) {
			return e.Store.MembershipsAfter(ctx, *after, pageSize)
		},
		func(page []space.Member) error {
			ids := make([]int64, len(page))
			for i := range page {
				ids[i] = page[i].SpaceID
			}
			owners, err := e.Store.FirstOwners(ctx, ids)
			if err != nil {
				return err
			}
			return writeAll(e, page, func(m *space.Member) *memberLine {
				// A space's line brings its first owner. But the first space is never added, so its line brings nobody.
				if owner, live := owners[m.SpaceID]; !live || owner == m.AccountID && m.SpaceID != space.FirstID {
					return nil
				}
				return &memberLine{Kind: "member", Space: m.SpaceID, Account: m.AccountID, Role: m.Role, CreatedAt: m.CreatedAt}
			})
		})
}
