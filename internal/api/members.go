package api

import (
	"strconv"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/space"
)

type MemberRole struct {
	Role string `json:"role" enum:"owner,editor,viewer" doc:"A viewer reads links and statistics, an editor also changes links, and an owner also the space, its members and its keys."`
}

type Member struct {
	Space     int64     `json:"space"`
	Account   int64     `json:"account"`
	Username  string    `json:"username,omitzero" doc:"Only in answers to GET."`
	Role      string    `json:"role"`
	CreatedAt time.Time `json:"created_at" doc:"When the account joined."`
}

func memberOf(m *space.Member) Member {
	return Member{Space: m.SpaceID, Account: m.AccountID, Role: string(m.Role), CreatedAt: m.CreatedAt}
}

type Departure struct {
	Reclaimed bool `json:"reclaimed" doc:"True when the last owner left."`
}

type memberQuery struct {
	SpaceAddress
	Paging
}

type MemberAddress struct {
	SpaceAddress
	Account string `path:"account" example:"10001" doc:"The account's ID, or @ and its username."`
}

type removal struct {
	MemberAddress
	Reclaim bool `query:"reclaim" default:"true" doc:"If false, removing the last owner gives 409 instead of reclaiming the space."`
}

func (a *API) accountAt(c *call, at *MemberAddress) (int64, error) {
	if id, err := strconv.ParseUint(at.Account, 10, 63); err == nil {
		return int64(id), nil
	}
	return a.Spaces.AccountNamed(c, c.caller, at.ref(), at.Account)
}

func (a *API) getMember(c *call, at *MemberAddress) (member Member, err error) {
	accountID, err := a.accountAt(c, at)
	if err != nil {
		return member, err
	}
	m, err := a.Spaces.Member(c, c.caller, at.ref(), accountID)
	if member = memberOf(&m); err == nil {
		member.Username, err = a.Spaces.UsernameOf(c, &m)
	}
	return member, err
}

func (a *API) routeMembers() {
	const tag = "Members"
	route(a, operation{route: "GET /spaces/{id}/members", id: "listMembers", tag: tag, summary: "List a space's members"},
		func(c *call, q *memberQuery) (Page[Member], error) {
			found, err := a.Spaces.Members(c, c.caller, q.ref(), q.request())
			members := pageOf(found, memberOf)
			for i := 0; i < len(members.Items) && err == nil; i++ {
				members.Items[i].Username, err = a.Spaces.UsernameOf(c, &found.Items[i])
			}
			return members, err
		})
	routeBody(a, operation{
		route: "PUT /spaces/{id}/members/{account}", id: "setMember", tag: tag, summary: "Add a member, or change a role",
		description: "For owners. The last owner cannot take a lower role.", example: `{"role": "editor"}`,
	}, func(c *call, at *MemberAddress, body *MemberRole) (Member, error) {
		accountID, err := a.accountAt(c, at)
		if err != nil {
			return Member{}, err
		}
		m, err := a.Spaces.SetMember(c, c.caller, at.ref(), accountID, access.Role(body.Role))
		return memberOf(&m), err
	})
	route(a, operation{route: "GET /spaces/{id}/members/{account}", id: "getMember", tag: tag, summary: "Describe one member"}, a.getMember)
	route(a, operation{
		route: "DELETE /spaces/{id}/members/{account}", id: "removeMember", tag: tag, summary: "Remove a member, or leave",
		description: "When the last owner leaves, the space is reclaimed for good: its handle is free, its keys die, and its links answer 410.",
	}, func(c *call, at *removal) (answer Departure, err error) {
		accountID, err := a.accountAt(c, &at.MemberAddress)
		if err == nil && at.Reclaim {
			answer.Reclaimed, err = a.Spaces.RemoveMember(c, c.caller, at.ref(), accountID)
		} else if err == nil {
			err = a.Spaces.RemoveUnlessLast(c, c.caller, at.ref(), accountID)
		}
		return answer, err
	})
}
