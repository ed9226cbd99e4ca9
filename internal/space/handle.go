package space

import (
	"cmp"
	"fmt"
	"net/mail"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/nyaruka/phonenumbers"
	"golang.org/x/net/idna"
	"golang.org/x/text/unicode/norm"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/name"
	"github.com/jaunt/jaunt/internal/text"
)

// HandleType says how a handle is normalised. Only a URL handle is ever shown to the public.
type HandleType string

const (
	URL   HandleType = "url"
	Email HandleType = "email"
	Phone HandleType = "phone"
)

const (
	maxURLHandle   = 33
	maxEmail       = 254
	minPhoneDigits = 7
	maxPhoneDigits = 15
	// maxTyped leaves room for what normalising removes.
	maxTyped = 4 * maxEmail
)

func parseHandleType(written string) (HandleType, error) {
	t := cmp.Or(HandleType(written), URL)
	if t != URL && t != Email && t != Phone {
		return "", fault.Field("handle_type", fmt.Sprintf("handle_type must be url, email or phone, not %q", text.Excerpt(written)))
	}
	return t, nil
}

// Normalise returns the handle as it is stored and shown. Doing so twice changes nothing.
func (t HandleType) Normalise(typed string) (handle string, err error) {
	if strings.TrimSpace(typed) == "" {
		return "", fault.Field("handle", "handle is required")
	}
	if length := utf8.RuneCountInString(typed); length > maxTyped {
		return "", fault.Field("handle", fmt.Sprintf("handle has %d characters; the limit is %d, or %d for an email address and %d digits for a phone number",
			length, maxURLHandle, maxEmail, maxPhoneDigits))
	}
	if err := text.Line("handle", typed, maxTyped); err != nil {
		return "", err
	}
	switch t {
	case Email:
		handle, err = normalEmail(strings.TrimSpace(norm.NFKC.String(typed)))
	case Phone:
		handle, err = normalPhone(norm.NFKC.String(typed))
	default:
		handle, err = name.CleanWord("handle", typed, maxURLHandle)
	}
	if err != nil {
		return "", err
	}
	return handle, name.Handles.Check("handle", handle)
}

func (t HandleType) key(typed string) (key name.Key, possible bool) {
	// Most handles need no normalising, which would cost as much as the rest of a look-up.
	if t == URL && typed != "" && len(typed) <= maxURLHandle && strings.Trim(typed, "abcdefghijklmnopqrstuvwxyz0123456789") == "" {
		return name.Key{NamespaceID: name.Handles.ID, Type: string(t), Folded: typed}, true
	}
	handle, err := t.Normalise(typed)
	return name.Handles.Key(string(t), handle), err == nil
}

// checkWords looks only at URL handles, since the others are never shown, and are not chosen.
func (s *Service) checkWords(claiming *Space) error {
	if objection := s.Words.Objection(claiming.Handle); objection != "" && claiming.HandleType == URL {
		return fault.New(fault.Invalid, "reserved_handle", fmt.Sprintf("the handle %q %s", claiming.Handle, objection)).On("handle")
	}
	return nil
}

func normalEmail(typed string) (string, error) {
	local, host, _ := strings.Cut(typed, "@")
	host, err := idna.Lookup.ToASCII(strings.TrimSuffix(host, "."))
	address := norm.NFKC.String(strings.ToLower(local)) + "@" + host
	parsed, parseErr := mail.ParseAddress(address)
	hidden := func(r rune) bool { return !unicode.IsGraphic(r) || unicode.IsSpace(r) || name.IsInvisible(r) }
	if err != nil || parseErr != nil || parsed.Address != address || strings.ContainsFunc(address, hidden) {
		return "", fault.Field("handle", fmt.Sprintf("%q is not an email address, such as ada@example.com", text.Excerpt(typed)))
	}
	if length := utf8.RuneCountInString(address); length > maxEmail {
		return "", fault.Field("handle", fmt.Sprintf("the address has %d characters; the limit is %d", length, maxEmail))
	}
	return address, nil
}

func normalPhone(typed string) (string, error) {
	refuse := func(cause string) (string, error) {
		return "", fault.Field("handle", fmt.Sprintf("%q is not a phone number, such as +44 20 7946 0958: %s", text.Excerpt(typed), cause))
	}
	// Contact lists put invisible marks of direction around a number.
	bare := strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.White_Space, unicode.Dash, unicode.Cf) || strings.ContainsRune("()./", r) {
			return -1
		}
		return r
	}, typed)
	digits, international := strings.CutPrefix(bare, "+")
	if !international {
		return refuse("it must start with + and the country's code")
	}
	// The library would dial letters, and drop an extension.
	if strings.ContainsFunc(digits, func(r rune) bool { return r < '0' || r > '9' }) {
		return refuse("only digits and separators may follow the +")
	}
	// It knows where a national 0 after the country's code is no part of the number.
	number, err := phonenumbers.Parse(bare, phonenumbers.UNKNOWN_REGION)
	if err != nil {
		return refuse(err.Error())
	}
	normal := phonenumbers.Format(number, phonenumbers.E164)
	if count := len(normal) - 1; count < minPhoneDigits || count > maxPhoneDigits {
		return refuse(fmt.Sprintf("it needs %d to %d digits", minPhoneDigits, maxPhoneDigits))
	}
	if again, err := phonenumbers.Parse(normal, phonenumbers.UNKNOWN_REGION); err != nil || phonenumbers.Format(again, phonenumbers.E164) != normal {
		return refuse("it repeats a national prefix")
	}
	return normal, nil
}
