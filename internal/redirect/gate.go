package redirect

import (
	"context"
	"net/http"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/listener"
	"github.com/jaunt/jaunt/internal/locale"
	"github.com/jaunt/jaunt/internal/password"
	"github.com/jaunt/jaunt/internal/signin"
)

// Gates are the checks of guarded links.
type Gates struct {
	Passwords *password.Guard
	// Member refuses a key, or a pass, that may not read the space's links.
	Member func(ctx context.Context, from netip.Addr, key string, domainID, spaceID int64) error
	// Pass is empty unless the cookies are of someone who has signed in.
	Pass func(ctx context.Context, cookies string, domainID int64) string
	// SignInURL, followed by a private link's escaped address, leads to a pass for it.
	SignInURL string
	Spend     func(ctx context.Context, linkID int64) (granted bool, err error)
}

// admit reports whether the visitor gets the destination of a guarded link, and otherwise answers.
func (h *Handler) admit(v *visit, resp *listener.Response) bool {
	smart := v.route.Smart
	ctx, key := context.Background(), access.BearerKey(string(v.Authorization))
	if smart.Private && key == "" && len(v.Cookie) > 0 {
		key = h.Gates.Pass(ctx, string(v.Cookie), v.home.ID)
	}
	// Mail scanners look like people, but press no buttons.
	asks := smart.PasswordHash != "" || smart.MaxClicks == 1 || smart.Private && key == ""
	if v.posted != nil {
		ctx = v.posted.Context()
		if v.posted.PostForm.Has("referrer") {
			v.Referer = []byte(v.posted.PostForm.Get("referrer"))
		}
		if typed := strings.TrimSpace(v.posted.PostForm.Get("key")); typed != "" {
			key = typed
		}
	}
	if strings.HasPrefix(key, signin.PassPrefix) {
		v.pass = key
	}
	bot := h.isBot(v)
	switch {
	case v.posted != nil && smart.MaxClicks > 0 && (bot || v.Prefetch):
		h.gatePage(v, http.StatusForbidden, "", locale.Say("This link opens only in a browser.")).answer(resp)
		return false
	case v.posted == nil && (asks || smart.MaxClicks > 0 && (bot || v.Head || v.Prefetch)):
		status := http.StatusOK
		if smart.Private && key == "" {
			status = http.StatusUnauthorized
		}
		if h.gatePage(v, status, "", locale.Phrase{}).answer(resp); bot {
			h.count(v, nil, "")
		}
		return false
	}
	return (!smart.Private || h.checkMember(ctx, v, key, resp)) &&
		(smart.PasswordHash == "" || h.checkPassword(ctx, v, resp)) &&
		(smart.MaxClicks == 0 || h.spend(ctx, v, resp))
}

func (h *Handler) checkMember(ctx context.Context, v *visit, key string, resp *listener.Response) bool {
	switch err := h.Gates.Member(ctx, h.addressOf(v.Request), key, v.home.ID, v.route.SpaceID); {
	case err == nil:
		return true
	case !fault.Settled(err):
		answerOutage(v, "cannot check the key for a private link", err, resp)
	case fault.Is(err, fault.TooMany):
		seconds := strconv.Itoa(fault.From(err).RetryAfter())
		refusal := h.gatePage(v, http.StatusTooManyRequests, "key", locale.Say("There were too many wrong keys. Try again in %s s.", seconds))
		refusal.header = append(refusal.header, listener.Field{Name: "Retry-After", Value: seconds})
		refusal.answer(resp)
	case v.pass != "" && fault.Is(err, fault.Unauthenticated):
		v.pass = ""
		h.gatePage(v, http.StatusUnauthorized, "", locale.Say("That took too long. Try again.")).answer(resp)
	case v.pass != "":
		v.pass = ""
		h.gatePage(v, http.StatusForbidden, "", locale.Say("Your account is not a member of the link's space.")).answer(resp)
	case fault.Is(err, fault.Unauthenticated):
		h.gatePage(v, http.StatusUnauthorized, "key", locale.Say("That key is not valid.")).answer(resp)
	default:
		h.gatePage(v, http.StatusForbidden, "key", locale.Say("That key is not of a member of the link's space.")).answer(resp)
	}
	return false
}

func (h *Handler) checkPassword(ctx context.Context, v *visit, resp *listener.Response) bool {
	typed := v.posted.PostForm.Get("password")
	if typed == "" {
		h.gatePage(v, http.StatusForbidden, "password", locale.Say("Enter the password.")).answer(resp)
		return false
	}
	verdict, err := h.Gates.Passwords.Check(ctx, password.Guess{
		Target: v.route.LinkID, From: h.addressOf(v.Request), At: v.Now, Hash: v.route.Smart.PasswordHash, Password: typed,
	})
	switch seconds := int(verdict.Wait / time.Second); {
	case err != nil:
		answerOutage(v, "cannot check the password of a link", err, resp)
	case seconds > 0:
		refusal := h.gatePage(v, http.StatusTooManyRequests, "password", locale.Say("There were too many wrong passwords. Try again in %d s.", seconds))
		refusal.header = append(refusal.header, listener.Field{Name: "Retry-After", Value: strconv.Itoa(seconds)})
		refusal.answer(resp)
	case !verdict.Right:
		h.gatePage(v, http.StatusForbidden, "password", locale.Say("That is not the password.")).answer(resp)
	}
	return err == nil && verdict.Right
}

func (h *Handler) spend(ctx context.Context, v *visit, resp *listener.Response) bool {
	granted, err := h.Gates.Spend(ctx, v.route.LinkID)
	if err != nil {
		answerOutage(v, "cannot count a click against a link's limit", err, resp)
	} else if !granted {
		h.answerEnded(v, link.StatusUsedUp, resp)
	}
	return granted
}
