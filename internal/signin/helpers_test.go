package signin_test

import (
	"cmp"
	"fmt"
	"io"
	"mime"
	"mime/quotedprintable"
	"net"
	"net/mail"
	"reflect"
	"regexp"
	"testing"
	"time"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"

	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

func TestMain(m *testing.M) { servers.Main(m) }

const (
	password = apitest.Password
	security = "/-/security"
)

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func found(t *testing.T, pattern, text string) string {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(text)
	if match == nil {
		t.Fatalf("no %s in %s", pattern, text)
	}
	return match[len(match)-1]
}

func signIn(t *testing.T, g *apitest.Guest, who, typed string) apitest.Landing {
	t.Helper()
	return g.Submit(t, "/-/sign-in", "username", who, "password", typed)
}

func isIn(t *testing.T, g *apitest.Guest, username string) {
	t.Helper()
	g.Open(t, security).Shows(t, 200, "signed in as "+username)
}

func isOut(t *testing.T, g *apitest.Guest) {
	t.Helper()
	g.Call(t, "GET /spaces", "").Has(t, 401)
	equal(t, "the page", g.Open(t, security).URL.Path, "/-/sign-in")
}

type invitation struct {
	ID             int64
	URL            string
	Mailed, Admits bool
	MailError      string `json:"mail_error"`
}

func (i invitation) path() string { return fmt.Sprint("/invitations/", i.ID) }

func invite(t *testing.T, s *apitest.Server, body string) invitation {
	t.Helper()
	return apitest.Made[invitation](t, s, "/invitations", "%s", body)
}

func listen(t *testing.T) net.Listener {
	t.Helper()
	socket, err := (&net.ListenConfig{}).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	return socket
}

type letter struct{ to, subject, text string }

// mailbox is a real SMTP server that wants a password, and refuses mail for nobody@example.com.
type mailbox struct {
	address string
	letters chan letter
}

func newMailbox(t *testing.T) *mailbox {
	socket := listen(t)
	box := &mailbox{address: socket.Addr().String(), letters: make(chan letter, 100)}
	server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return &delivery{box: box}, nil }))
	server.AllowInsecureAuth = true
	go func() { _ = server.Serve(socket) }()
	t.Cleanup(func() { _ = server.Close() })
	return box
}

func (m *mailbox) use(s *config.Settings) {
	s.SMTP, s.MailFrom = "smtp://jaunt:p%40ss@"+m.address, "Jaunt <jaunt@example.com>"
}

func (m *mailbox) link(t *testing.T, to string) string {
	t.Helper()
	return m.next(t, to).link(t)
}

func (l letter) link(t *testing.T) string {
	t.Helper()
	return found(t, `http\S+token=\w+`, l.text)
}

// next waits for a letter.
func (m *mailbox) next(t *testing.T, to string) letter {
	t.Helper()
	select {
	case l := <-m.letters:
		equal(t, "the recipient", l.to, to)
		return l
	case <-time.After(time.Minute):
		t.Fatal("no mail came for", to)
		return letter{}
	}
}

type delivery struct {
	box    *mailbox
	to     string
	proved bool
}

func (d *delivery) AuthMechanisms() []string { return []string{sasl.Plain} }
func (d *delivery) Reset()                   {}
func (d *delivery) Logout() error            { return nil }

func (d *delivery) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, user, password string) error {
		d.proved = user == "jaunt" && password == "p@ss"
		return nil
	}), nil
}

func (d *delivery) Mail(string, *smtp.MailOptions) error {
	if !d.proved {
		return smtp.ErrAuthRequired
	}
	return nil
}

func (d *delivery) Rcpt(to string, _ *smtp.RcptOptions) error {
	if d.to = to; to == "nobody@example.com" {
		return &smtp.SMTPError{Code: 550, Message: "no such mailbox"}
	}
	return nil
}

func (d *delivery) Data(r io.Reader) error {
	message, err := mail.ReadMessage(r)
	if err != nil {
		return err
	}
	text, err := io.ReadAll(quotedprintable.NewReader(message.Body))
	subject, subjectErr := new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject"))
	d.box.letters <- letter{d.to, subject, string(text)}
	return cmp.Or(err, subjectErr)
}
