package code

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/subtle"
	"encoding/binary"
	"strings"
)

// ff1 is the FF1 encryption of NIST SP 800-38G for one key, alphabet, length and tweak. It holds up to MaxLength
// digits of a radix up to 62. Then all that varies fits the last block of the round function's input, so a round
// is one AES call and needs no big numbers.
type ff1 struct {
	block       cipher.Block
	digits      string
	left, right half
	numberBytes int     // b in the standard
	outputBytes int     // d in the standard
	chained     uint128 // the CBC-MAC so far, XORed with the fixed bytes of the last block
}

// half describes one side of the Feistel network.
type half struct {
	length int
	size   uint128 // radix^length, which passes 64 bits for the longest codes
	unit   uint64  // radix^(length-1), which never does
}

const ff1Rounds = 10

func newFF1(block cipher.Block, digits string, length int, tweak []byte) *ff1 {
	radix := uint64(len(digits))
	newHalf := func(length int) half { return half{length, power(radix, length), power(radix, length-1).lo} }
	f := &ff1{block: block, digits: digits, left: newHalf(length / 2), right: newHalf(length - length/2)}
	f.numberBytes = (f.right.size.minus(wide(1)).bitLength() + 7) / 8
	f.outputBytes = 4*((f.numberBytes+3)/4) + 4

	// P and Q of the standard, with zeros for the round and the number.
	input := []byte{1, 2, 1, 0, 0, byte(radix), ff1Rounds, byte(f.left.length)}
	input = binary.BigEndian.AppendUint32(input, uint32(length))
	input = binary.BigEndian.AppendUint32(input, uint32(len(tweak)))
	input = append(input, tweak...)
	padding := -(len(tweak) + 1 + f.numberBytes) & (aes.BlockSize - 1)
	input = append(input, make([]byte, padding+1+f.numberBytes)...)

	state := input[:aes.BlockSize]
	for rest := input[aes.BlockSize:]; len(rest) > 0; rest = rest[aes.BlockSize:] {
		block.Encrypt(state, state)
		subtle.XORBytes(state, state, rest[:aes.BlockSize])
	}
	f.chained = load(state)
	return f
}

// split returns the values of the two halves of a number's digits.
func (f *ff1) split(number uint64) (left, right uint128) {
	if size := f.right.size; size.hi == 0 {
		return wide(number / size.lo), wide(number % size.lo)
	}
	return wide(0), wide(number)
}

func (f *ff1) encrypt(a, b uint128) string {
	buffer := make([]byte, aes.BlockSize)
	for round := range ff1Rounds {
		y, side := f.mix(buffer, round, b)
		c := a.plus(y)
		if !c.less(side.size) {
			c = c.minus(side.size)
		}
		a, b = b, c
	}
	var code [MaxLength]byte
	length := f.left.length + f.right.length
	f.spell(code[:f.left.length], a)
	f.spell(code[f.left.length:length], b)
	return string(code[:length])
}

// decrypt takes a code of the right length, and reports false if it holds another character or no 64-bit number.
func (f *ff1) decrypt(code string) (number uint64, ok bool) {
	a, okLeft := f.read(code[:f.left.length])
	b, okRight := f.read(code[f.left.length:])
	if !okLeft || !okRight {
		return 0, false
	}
	buffer := make([]byte, aes.BlockSize)
	for round := ff1Rounds - 1; round >= 0; round-- {
		y, side := f.mix(buffer, round, a)
		if b.less(y) {
			b = b.plus(side.size)
		}
		a, b = b.minus(y), a
	}
	if a.hi != 0 || a.lo != 0 && f.right.size.hi != 0 {
		return 0, false
	}
	whole := f.right.size.times(a.lo).plus(b)
	return whole.lo, whole.hi == 0
}

// mix is the round function. It returns the half that its result is for.
func (f *ff1) mix(buffer []byte, round int, other uint128) (y uint128, side *half) {
	binary.BigEndian.PutUint64(buffer, f.chained.hi^other.hi)
	binary.BigEndian.PutUint64(buffer[8:], f.chained.lo^other.lo)
	buffer[aes.BlockSize-1-f.numberBytes] ^= byte(round)
	f.block.Encrypt(buffer, buffer)
	if side = &f.left; round%2 == 1 {
		side = &f.right
	}
	return f.reduce(load(buffer).shiftRight(uint(8*(aes.BlockSize-f.outputBytes))), side), side
}

func (f *ff1) read(spelt string) (number uint128, ok bool) {
	for i := range len(spelt) {
		digit := strings.IndexByte(f.digits, spelt[i])
		if digit < 0 {
			return number, false
		}
		number = number.times(uint64(len(f.digits))).plus(wide(uint64(digit)))
	}
	return number, true
}

// reduce returns y modulo the size of a half.
func (f *ff1) reduce(y uint128, side *half) uint128 {
	if side.size.hi == 0 {
		_, remainder := y.divide(side.size.lo)
		return wide(remainder)
	}
	quotient, lowDigits := y.divide(side.unit)
	_, firstDigit := quotient.divide(uint64(len(f.digits)))
	return wide(side.unit).times(firstDigit).plus(wide(lowDigits))
}

func (f *ff1) spell(dst []byte, number uint128) {
	for i := len(dst) - 1; i >= 0; i-- {
		var digit uint64
		number, digit = number.divide(uint64(len(f.digits)))
		dst[i] = f.digits[digit]
	}
}
