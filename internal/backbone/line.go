package backbone

import (
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/klauspost/compress/s2"
	"golang.org/x/crypto/chacha20poly1305"

	"github.com/jaunt/jaunt/internal/bus"
	"github.com/jaunt/jaunt/internal/region"
)

// ErrSeal says that a message was sealed with another key, or has been changed.
var ErrSeal = errors.New("the message's seal does not open")

// Line is the backbone as those use it who share a secret.
type Line struct {
	*Backbone
	installation string
	seal         cipher.AEAD
	// routes holds the server on which each region was last found.
	routes [region.Last + 1]atomic.Int64
	// streams holds the topics whose streams are known to exist.
	streams sync.Map
}

// Line takes the installation's name in hexadecimal.
func (b *Backbone) Line(installation string, secret []byte) *Line {
	// Neither fails for these sizes.
	key, _ := hkdf.Key(sha256.New, secret, nil, "jaunt regions", chacha20poly1305.KeySize)
	seal, _ := chacha20poly1305.NewX(key)
	return &Line{Backbone: b, installation: installation[:min(len(installation), bus.InstallationDigits)], seal: seal}
}

func (l *Line) subject(of region.ID, rest string) string {
	return fmt.Sprintf("jaunt.%s.regions.%d.%s", l.installation, of, rest)
}

// pack binds a body to where it is going.
func (l *Line) pack(subject string, body []byte) []byte {
	nonce := make([]byte, l.seal.NonceSize())
	rand.Read(nonce)
	return l.seal.Seal(nonce, nonce, s2.Encode(nil, body), []byte(subject))
}

func (l *Line) unpack(subject string, packed []byte) ([]byte, error) {
	size := l.seal.NonceSize()
	if len(packed) < size {
		return nil, ErrSeal
	}
	compressed, err := l.seal.Open(nil, packed[:size], packed[size:], []byte(subject))
	if err != nil {
		return nil, ErrSeal
	}
	return s2.Decode(nil, compressed)
}

// eachRoute tries the connected servers, beginning with the last that had the region, until one has it.
func (l *Line) eachRoute(to region.ID, try func(*session) (found bool, err error)) error {
	first, err := int(l.routes[to].Load()), errOffline
	for i := range l.servers {
		place := (first + i) % len(l.servers)
		session := l.servers[place].online()
		if session == nil {
			continue
		}
		l.routes[to].Store(int64(place))
		var found bool
		if found, err = try(session); found {
			return err
		}
	}
	return err
}

// reroute makes the next try begin with another server, after one that has gone silent.
func (l *Line) reroute(to region.ID) { l.routes[to].Add(1) }
