package rpc

import (
	"context"
	"fmt"
	"net/http"
	"runtime/debug"

	"google.golang.org/protobuf/proto"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/frame"
	"github.com/jaunt/jaunt/internal/observe"
	"github.com/jaunt/jaunt/internal/receipt"
	pb "github.com/jaunt/jaunt/proto"
)

// call is one request on its way to an answer. Its handler sets the result, which an error then replaces.
type call struct {
	conn   *conn
	number uint32
	// weight is its share of the window.
	weight int
	// request is nil if decoding gave a refusal.
	request  *pb.Request
	refusal  error
	observed observe.Request

	*Services
	ctx      context.Context
	caller   access.Caller
	response pb.Response
}

func (c *call) run() {
	err := c.attempt()
	if err == nil {
		if size := proto.Size(&c.response); size > frame.MaxBodyBytes {
			err = errLargeAnswer
		} else if size > c.weight {
			c.conn.window.overdraw(size - c.weight)
			c.weight = size
		}
	}
	status := http.StatusOK
	if err != nil {
		known := c.conn.report(&c.observed, err)
		c.response.Result, c.response.Created, status = errorOf(known), false, known.Kind.Status()
	}
	c.observed.End(status)
}

var calls = new(pb.Request).ProtoReflect().Descriptor().Oneofs().ByName("call")

// routeOf names a call by its field in the request, which may be nil.
func routeOf(request *pb.Request) observe.Route {
	route := observe.Route{Protocol: observe.TCP, Name: "unknown", Quiet: request.GetPing() != nil}
	if request != nil {
		if field := request.ProtoReflect().WhichOneof(calls); field != nil {
			route.Name = string(field.Name())
		}
	}
	return route
}

func (c *call) attempt() (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	c.Services, c.ctx = &c.conn.server.opts.Services, &c.observed
	if c.caller, err = c.Keys.AuthenticateHash(c.ctx, c.conn.keyHash); err != nil {
		if fault.Is(err, fault.Unauthenticated) {
			// A key that has ended must not keep one of the connections either.
			c.conn.stop(fault.From(err))
		}
		return err
	}
	// A ping only keeps the connection open.
	if c.request.GetPing() == nil {
		if _, err := c.Door.Admit(c.ctx, c.conn.peer, c.caller); err != nil {
			return err
		}
	}
	if c.refusal != nil {
		return c.refusal
	}
	return c.dispatch()
}

func (c *call) dispatch() error {
	switch q := c.request.Call.(type) {
	case *pb.Request_Hello:
		return errSecondHello
	case *pb.Request_Ping:
		return c.done(nil)
	case *pb.Request_NextIds:
		return once(c, q.NextIds, (*call).nextIDs)
	case *pb.Request_CreateSequence:
		return once(c, q.CreateSequence, (*call).createSequence)
	case *pb.Request_GetSequence:
		return c.getSequence(q.GetSequence)
	case *pb.Request_ListSequences:
		return c.listSequences(q.ListSequences)
	case *pb.Request_GetName:
		return c.getName(q.GetName)
	case *pb.Request_ClaimName:
		return once(c, q.ClaimName, (*call).claimName)
	case *pb.Request_EnsureName:
		return c.ensureName(q.EnsureName)
	case *pb.Request_LookUpNames:
		return c.lookUpNames(q.LookUpNames)
	case *pb.Request_RenameName:
		return c.renameName(q.RenameName)
	case *pb.Request_ReleaseName:
		return c.releaseName(q.ReleaseName)
	case *pb.Request_CreateNamespace:
		return once(c, q.CreateNamespace, (*call).createNamespace)
	case *pb.Request_ListNamespaces:
		return c.listNamespaces(q.ListNamespaces)
	case *pb.Request_CreateAccount:
		return once(c, q.CreateAccount, (*call).createAccount)
	case *pb.Request_GetAccount:
		return c.getAccount(q.GetAccount)
	case *pb.Request_EditAccount:
		return c.editAccount(q.EditAccount)
	case *pb.Request_ListAccounts:
		return c.listAccounts(q.ListAccounts)
	case *pb.Request_EnsureIdentity:
		return c.ensureIdentity(q.EnsureIdentity)
	case *pb.Request_GetIdentity:
		return c.getIdentity(q.GetIdentity)
	case *pb.Request_AttachIdentity:
		return once(c, q.AttachIdentity, (*call).attachIdentity)
	case *pb.Request_DetachIdentity:
		return c.detachIdentity(q.DetachIdentity)
	case *pb.Request_ListIdentities:
		return c.listIdentities(q.ListIdentities)
	case *pb.Request_GetSpace:
		return c.getSpace(q.GetSpace)
	case *pb.Request_LookUpSpaces:
		return c.lookUpSpaces(q.LookUpSpaces)
	case *pb.Request_RegisterSpace:
		return once(c, q.RegisterSpace, (*call).registerSpace)
	case *pb.Request_EditSpace:
		return c.editSpace(q.EditSpace)
	case *pb.Request_ListSpaces:
		return c.listSpaces(q.ListSpaces)
	case *pb.Request_SetMember:
		return c.setMember(q.SetMember)
	case *pb.Request_RemoveMember:
		return c.removeMember(q.RemoveMember)
	case *pb.Request_ListMembers:
		return c.listMembers(q.ListMembers)
	}
	return errUnknownCall
}

// done ends a call that has nothing to return.
func (c *call) done(err error) error {
	c.response.Result = &pb.Response_Done{Done: &pb.Done{}}
	return err
}

type repeatable interface {
	proto.Message
	GetIdempotencyKey() string
}

// once runs a call under its idempotency key, if it has one.
func once[Q repeatable](c *call, q Q, handle func(*call, Q) error) error {
	if key := q.GetIdempotencyKey(); key != "" {
		// Encoding it afresh makes a repeat match however the client orders its fields.
		body, err := proto.MarshalOptions{Deterministic: true}.Marshal(c.request)
		if err != nil {
			return err
		}
		if c.ctx, err = receipt.With(c.ctx, c.conn.secret, key, "tcp", body); err != nil {
			return err
		}
	}
	return handle(c, q)
}
