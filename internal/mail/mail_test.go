package mail

import (
	"errors"
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/emersion/go-smtp"
)

// closedOffice refuses every letter, in words that show that the sender began one.
type closedOffice struct{ smtp.Session }

func (closedOffice) Mail(string, *smtp.MailOptions) error { return errors.New("the office is closed") }
func (closedOffice) Reset()                               {}
func (closedOffice) Logout() error                        { return nil }

func TestARemoteServerGetsNothingInTheClearUnlessAskedFor(t *testing.T) {
	socket, err := (&net.ListenConfig{}).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return closedOffice{}, nil }))
	go func() { _ = server.Serve(socket) }()
	defer server.Close()

	for query, want := range map[string]string{"": "STARTTLS", "?tls=none": "the office is closed"} {
		sender, err := NewSender(fmt.Sprintf("smtp://mail.example.com:%d%s", socket.Addr().(*net.TCPAddr).Port, query), "jaunt@example.com")
		if err != nil {
			t.Fatal(err)
		}
		// The name has settled the policy, and the letter must not leave this machine.
		sender.host = "127.0.0.1"
		if err := sender.Send(t.Context(), Letter{To: "ada@example.com"}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("with %q: got %v, want %s", query, err, want)
		}
	}
}
