package bus

import (
	"context"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/nats-io/nats.go"

	"github.com/jaunt/jaunt/internal/change"
)

// changeMessage is public: fields may be added, but these must never change. It names its fields one by one, since a
// change also holds keys' hashes and personal data.
type changeMessage struct {
	ID        string      `json:"id"`
	At        time.Time   `json:"at"`
	Kind      change.Kind `json:"kind"`
	Subject   int64       `json:"subject,omitzero"`
	Space     int64       `json:"space,omitzero"`
	Namespace int64       `json:"namespace,omitzero"`
	Account   int64       `json:"account,omitzero"`
	Actor     int64       `json:"actor,omitzero"`
	Name      string      `json:"name,omitempty"`
	Fields    []string    `json:"fields,omitempty"`
}

func (s *stream) publishChanges(ctx context.Context, changes []change.Change, bodyBytes int) error {
	messages := make([]*nats.Msg, 0, len(changes))
	for i := range changes {
		c := &changes[i]
		if c.Merged {
			continue
		}
		m := changeMessage{
			ID: fmt.Sprintf("%d:%d", c.Lane, c.Number), At: time.UnixMicro(c.Clock).UTC(), Kind: c.Kind, Subject: c.ID,
			Space: c.SpaceID, Namespace: c.NamespaceID, Account: c.AccountID, Actor: c.Actor, Name: c.PublicName(), Fields: c.Fields,
		}
		body := encode(&m)
		// A message that NATS refuses would hold up its lane for good.
		if len(body) > bodyBytes {
			m.Name, m.Fields = "", nil
			body = encode(&m)
		}
		messages = append(messages, s.message(string(c.Kind), m.ID, body))
	}
	return s.publish(ctx, messages)
}

func encode[T changeMessage | clickItem](message *T) []byte {
	body, _ := json.Marshal(message, jsontext.AllowInvalidUTF8(true)) // These types always have an encoding.
	return body
}
