package code

import (
	"crypto/aes"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
)

const (
	// A length serves IDs up to this fraction of its codes, so at least nine guesses in ten find nothing.
	sparseness = 10
	// A hashed code gains a character after this many collisions.
	saltsPerLength = 8
)

// Generator makes codes that cannot be guessed without its key. It is safe for concurrent use.
// Its output for given arguments must never change: printed links depend on it.
type Generator struct {
	permutations map[Alphabet]*[MaxLength + 1]*ff1
	digestKey    []byte
}

func NewGenerator(key [32]byte) (*Generator, error) {
	subkeys, err := hkdf.Key(sha256.New, key[:], nil, "jaunt codes", 64)
	if err != nil {
		return nil, fmt.Errorf("derive the keys for codes: %w", err)
	}
	block, err := aes.NewCipher(subkeys[:32])
	if err != nil {
		return nil, fmt.Errorf("set up the cipher for codes: %w", err)
	}
	g := &Generator{permutations: map[Alphabet]*[MaxLength + 1]*ff1{}, digestKey: subkeys[32:]}
	for alphabet, digits := range alphabetDigits {
		var byLength [MaxLength + 1]*ff1
		for length := MinLength; length <= MaxLength; length++ {
			byLength[length] = newFF1(block, digits, length, nil)
		}
		g.permutations[alphabet] = &byLength
	}
	return g, nil
}

// FromSequence returns the code of a sequence number. Within one format no two numbers share a code.
// The code is longer than f.Length once id reaches a tenth of the codes of that length.
func (g *Generator) FromSequence(id int64, f Format) string {
	f = f.orDefaults()
	number, length := uint64(id), f.Length
	for !fits(number, f.Alphabet, length) {
		length++
	}
	permutation := g.permutations[f.Alphabet][length]
	left, right := permutation.split(number)
	return permutation.encrypt(left, right)
}

// IsShared reports whether an alphabet of higher rank can give a code from the sequence too. Two regions could then both give it.
func (g *Generator) IsShared(code string, f Format) bool {
	for _, alphabet := range []Alphabet{Base62, Readable} {
		if alphabet == f.orDefaults().Alphabet {
			break
		}
		if number, ok := g.permutations[alphabet][len(code)].decrypt(code); ok && number <= math.MaxInt64 && fits(number, alphabet, len(code)) {
			return true
		}
	}
	return false
}

// fits is true from sixteen digits on, which hold every ID in any alphabet. More would overflow.
func fits(number uint64, alphabet Alphabet, length int) bool {
	return length >= 16 || wide(number).times(sparseness).less(power(uint64(len(alphabetDigits[alphabet])), length))
}

// Numbers returns those that FromSequence would turn into the code, in one alphabet or another.
func (g *Generator) Numbers(code string) (numbers []int64) {
	if len(code) < MinLength || len(code) > MaxLength {
		return nil
	}
	for _, byLength := range g.permutations {
		if number, ok := byLength[len(code)].decrypt(code); ok && number <= math.MaxInt64 {
			numbers = append(numbers, int64(number))
		}
	}
	return numbers
}

// FromDigest returns the code that the hash scheme gives a canonical destination in a space. The caller starts with
// salt 0 and adds one for each code that is taken; every eighth salt makes the code longer, up to MaxLength.
func (g *Generator) FromDigest(space int64, canonical string, salt int, f Format) string {
	f = f.orDefaults()
	digits := alphabetDigits[f.Alphabet]
	length := min(f.Length+max(salt, 0)/saltsPerLength, MaxLength)

	// The format is hashed too, so that a short code gives away nothing of a longer one.
	message := append(make([]byte, 0, 18+len(canonical)), byte(len(digits)), byte(length))
	message = binary.BigEndian.AppendUint64(message, uint64(space))
	message = binary.BigEndian.AppendUint64(message, uint64(salt))
	mac := hmac.New(sha256.New, g.digestKey)
	mac.Write(append(message, canonical...))
	sum := mac.Sum(nil)

	// The code is the last digits of the digest, read as one big-endian number.
	var code [MaxLength]byte
	for i := length - 1; i >= 0; i-- {
		var remainder uint64
		for word := sum; len(word) > 0; word = word[8:] {
			var quotient uint64
			quotient, remainder = bits.Div64(remainder, binary.BigEndian.Uint64(word), uint64(len(digits)))
			binary.BigEndian.PutUint64(word, quotient)
		}
		code[i] = digits[remainder]
	}
	return string(code[:length])
}
