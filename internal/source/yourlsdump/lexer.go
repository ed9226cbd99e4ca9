package yourlsdump

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"
)

const (
	bufferBytes = 64 << 10
	// maxToken has room for a full TEXT column, in hexadecimal or converted from latin1.
	maxToken = 256 << 10
)

// kind is one of the constants below, or else a mark of punctuation.
type kind int

const (
	end kind = -1 - iota
	// word is a keyword, a bare name, a variable or a number.
	word
	// quoted is in single or double quotes. With ANSI_QUOTES, the latter hold a name.
	quoted
	backticked
)

type position struct{ offset, line int64 }

// lexer splits SQL into tokens. After a failure it gives only end, and err has the cause.
type lexer struct {
	ctx    context.Context
	source io.Reader
	// onRead is told how far the source has been read.
	onRead func(offset int64)
	err    error

	// buffer[at:] is unread, and buffer[0] is at offset base. Lines have been counted up to buffer[counted].
	buffer      []byte
	at, counted int
	base, line  int64
	exhausted   bool

	kind kind
	// text is without quotes and escapes, and valid until the next token. cut says that there was more than maxToken.
	text []byte
	cut  bool
	// discard leaves the text of quoted tokens empty.
	discard bool
	// unclosed says that the source ended in quotes or in a comment.
	unclosed bool
}

func newLexer(ctx context.Context, source io.Reader, from position) *lexer {
	return &lexer{
		ctx: ctx, source: source, onRead: func(int64) {},
		buffer: make([]byte, 0, bufferBytes), base: from.offset, line: from.line,
	}
}

// position is just after the current token.
func (l *lexer) position() position {
	l.line += int64(bytes.Count(l.buffer[l.counted:l.at], []byte{'\n'}))
	l.counted = l.at
	return position{l.base + int64(l.at), l.line}
}

// has reports whether so many bytes are there to be read, and fetches them if need be.
func (l *lexer) has(count int) bool { return len(l.buffer)-l.at >= count || l.fill(count) }

func (l *lexer) fill(count int) bool {
	l.base = l.position().offset
	l.buffer = l.buffer[:copy(l.buffer, l.buffer[l.at:])]
	l.at, l.counted = 0, 0
	for len(l.buffer) < count && !l.exhausted {
		n, err := l.source.Read(l.buffer[len(l.buffer):cap(l.buffer)])
		l.buffer = l.buffer[:len(l.buffer)+n]
		if err == nil {
			err = l.ctx.Err()
		}
		if l.exhausted = err != nil; l.exhausted && err != io.EOF {
			l.err = readFailure(err)
		}
	}
	l.onRead(l.base)
	return len(l.buffer) >= count
}

// ahead reports whether the unread bytes start with the prefix.
func (l *lexer) ahead(prefix string) bool {
	return l.has(len(prefix)) && string(l.buffer[l.at:l.at+len(prefix)]) == prefix
}

func (l *lexer) next() kind {
	l.text, l.cut = l.text[:0], false
	l.kind = l.scan()
	return l.kind
}

func (l *lexer) scan() kind {
	for l.has(1) && l.err == nil {
		c := l.buffer[l.at]
		if inWord[c] {
			l.scanWord()
			return word
		}
		l.at++
		switch {
		case c <= ' ':
		case c == '\'' || c == '"':
			return l.scanQuoted(c, quoted)
		case c == '`':
			return l.scanQuoted(c, backticked)
		case c == '#', c == '-' && l.ahead("-") && (!l.has(2) || l.buffer[l.at+1] <= ' '):
			l.skipPast("\n")
		case c == '/' && l.ahead("*!"):
			// Such a comment holds SQL for servers from the version that follows.
			for l.at += 2; l.has(1) && isDigit(l.buffer[l.at]); {
				l.at++
			}
		case c == '*' && l.ahead("/"):
			l.at++
		case c == '/' && l.ahead("*"):
			l.at++
			l.unclosed = !l.skipPast("*/")
		default:
			return kind(c)
		}
	}
	return end
}

var inWord = func() (set [256]bool) {
	for c := range set {
		set[c] = c >= 0x80 || isDigit(byte(c)) || 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c == '$' || c == '@'
	}
	return set
}()

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func (l *lexer) scanWord() {
	for l.has(1) && inWord[l.buffer[l.at]] {
		start := l.at
		for l.at < len(l.buffer) && inWord[l.buffer[l.at]] {
			l.at++
		}
		l.keep(l.buffer[start:l.at])
	}
}

func (l *lexer) keep(part []byte) {
	switch {
	case l.discard:
	case len(l.text)+len(part) > maxToken:
		l.cut = true
	default:
		l.text = append(l.text, part...)
	}
}

// escapes has what a backslash makes of the bytes that it does not simply stand for.
var escapes = [256]string{'0': "\x00", 'b': "\b", 'n': "\n", 'r': "\r", 't': "\t", 'Z': "\x1a", '%': `\%`, '_': `\_`}

func (l *lexer) scanQuoted(quote byte, result kind) kind {
	for l.has(1) {
		// The search is short, or text full of escapes would be searched again for each of them.
		part := l.buffer[l.at:min(l.at+256, len(l.buffer))]
		length := len(part)
		if i := bytes.IndexByte(part, quote); i >= 0 {
			length = i
		}
		if i := bytes.IndexByte(part[:length], '\\'); i >= 0 && result == quoted {
			length = i
		}
		l.keep(part[:length])
		if l.at += length; length == len(part) {
			continue
		}
		mark := part[length]
		l.at++
		more := l.has(1)
		switch {
		case mark == quote && (!more || l.buffer[l.at] != quote):
			return result
		case !more:
			continue
		case escapes[l.buffer[l.at]] != "":
			l.keep([]byte(escapes[l.buffer[l.at]]))
		default:
			l.keep(l.buffer[l.at : l.at+1])
		}
		l.at++
	}
	l.unclosed = true
	return end
}

// skipPast reports whether it found the mark.
func (l *lexer) skipPast(mark string) bool {
	for l.has(len(mark)) {
		if i := bytes.Index(l.buffer[l.at:], []byte(mark)); i >= 0 {
			l.at += i + len(mark)
			return true
		}
		l.at = len(l.buffer) - len(mark) + 1
	}
	l.at = len(l.buffer)
	return false
}

// skipChatter passes a line such as "mysqldump: [Warning] …", which a redirection put among the statements.
func (l *lexer) skipChatter() bool {
	if l.kind != word {
		return false
	}
	program := l.is("mysqldump") || l.is("Warning")
	if program && l.ahead(":") || l.is("mariadb") && l.ahead("-dump:") {
		l.skipPast("\n")
		return true
	}
	return l.is("Enter") && l.ahead(" password:") && l.skipPast(":")
}

// skipStatement stops at the semicolon.
func (l *lexer) skipStatement() {
	l.discard = true
	for l.kind != ';' && l.kind != end {
		l.next()
	}
	l.discard = false
}

// skipItem stops at the comma or bracket that ends an item of a list.
func (l *lexer) skipItem(visit func()) {
	for depth := 0; l.kind != end && l.kind != ';' && (depth > 0 || l.kind != ',' && l.kind != ')'); l.next() {
		switch {
		case l.kind == '(':
			depth++
		case l.kind == ')':
			depth--
		case depth == 0 && visit != nil:
			visit()
		}
	}
}

func (l *lexer) is(keyword string) bool {
	return l.kind == word && len(l.text) == len(keyword) && strings.EqualFold(string(l.text), keyword)
}

// accept moves on if the current token is the keyword.
func (l *lexer) accept(keyword string) bool {
	found := l.is(keyword)
	if found {
		l.next()
	}
	return found
}

func (l *lexer) isName() bool { return l.kind == word || l.kind == quoted || l.kind == backticked }

// maxName is the most bytes that MySQL's 64 characters can take.
const maxName = 256

func (l *lexer) name() string { return string(l.text[:min(len(l.text), maxName)]) }

// unexpected is the error for a token that has no place where it is.
func (l *lexer) unexpected(wanted string) error {
	switch {
	case l.err != nil:
		return l.err
	case l.kind == end:
		return truncated(fmt.Sprintf("it ends on line %d, in the middle of a statement", l.position().line))
	}
	return spoiled("invalid_dump", "line %d of the dump cannot be read: %s should come there", l.position().line, wanted)
}
