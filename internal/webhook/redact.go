package webhook

import (
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
)

// Redact takes the links, hosts, conflicts and clicks of deleted spaces out of a message, and reports whether it held any.
func (m *Message) Redact(deleted func(spaceID int64) bool) (bool, error) {
	if m.Type == string(clickBatch) {
		return redact(m, func(data *clickData) bool {
			before := len(data.Clicks)
			data.Clicks = slices.DeleteFunc(data.Clicks, func(c clickItem) bool { return deleted(c.Space) })
			return len(data.Clicks) < before
		})
	}
	return redact(m, func(data *changeData) bool {
		held := deleted(data.Space) && (data.Link != nil || data.Conflict != nil || data.Name != "")
		data.Link, data.Conflict, data.Name = nil, nil, ""
		return held
	})
}

func redact[Data changeData | clickData](m *Message, strip func(*Data) bool) (bool, error) {
	var p payload[Data]
	if err := json.Unmarshal([]byte(m.Payload), &p); err != nil {
		return false, fmt.Errorf("read the message %s: %w", m.ID, err)
	}
	if !strip(&p.Data) {
		return false, nil
	}
	stripped, err := newMessage(p.Type, p.Timestamp, p.Data)
	m.Payload = stripped.Payload
	return true, err
}
