package listener

import "bytes"

// parser is the strict reader. It accepts less than net/http does, and never refuses: whatever it does not
// accept is for net/http to judge.
type parser struct {
	req                          Request
	http10, saidClose, saidAlive bool
	// These hold repeated lines once joined.
	forwardedFor, forwarded []byte
}

// parse reads the request at the start of text and returns its length. It returns 0 for one that is
// incomplete, unwanted, or anything but a well-formed, bodiless GET or HEAD.
func (p *parser) parse(text []byte, fast FastHandler) int {
	p.reset()
	rest, ok := p.requestLine(text)
	if !ok || !fast.Wants(p.req.Path) {
		return 0
	}
	for !startsWithCRLF(rest) {
		colon := tokenBytes.span(rest)
		if colon == 0 || colon == len(rest) || rest[colon] != ':' {
			return 0
		}
		end := colon + valueSpan(rest[colon:])
		if !startsWithCRLF(rest[end:]) || !p.field(rest[:colon], clip(trimBlanks(rest[colon+1:end]))) {
			return 0
		}
		rest = rest[end+2:]
	}
	if p.req.Host == nil && !p.http10 {
		return 0
	}
	return len(text) - len(rest) + 2
}

// reset forgets the last request and keeps what belongs to the connection.
func (p *parser) reset() {
	r := &p.req
	r.Head, r.Prefetch, p.saidClose, p.saidAlive = false, false, false, false
	r.Path, r.Query, r.Host, r.UserAgent, r.Referer, r.AcceptLanguage = nil, nil, nil, nil, nil, nil
	r.ForwardedFor, r.Forwarded, r.RealIP, r.CloudflareIP, r.Authorization, r.Cookie = nil, nil, nil, nil, nil, nil
	r.RequestID, r.TraceParent = nil, nil
}

func (p *parser) keepAlive() bool { return !p.saidClose && (p.saidAlive || !p.http10) }

func (p *parser) requestLine(text []byte) (rest []byte, ok bool) {
	switch {
	case bytes.HasPrefix(text, []byte("GET /")):
		text = text[len("GET "):]
	case bytes.HasPrefix(text, []byte("HEAD /")):
		text, p.req.Head = text[len("HEAD "):], true
	default:
		return nil, false
	}
	end := printableSpan(text)
	space := bytes.IndexByte(text[:end], ' ')
	if space < 0 || !startsWithCRLF(text[end:]) {
		return nil, false
	}
	p.setTarget(text[:space])
	version := text[space+1 : end]
	p.http10 = string(version) == "HTTP/1.0"
	return text[end+2:], p.http10 || string(version) == "HTTP/1.1"
}

func (p *parser) setTarget(target []byte) {
	if mark := bytes.IndexByte(target, '?'); mark >= 0 {
		target, p.req.Query = target[:mark], clip(target[mark+1:])
	}
	p.req.Path = clip(target)
}

// field takes note of one header line, and reports whether the request can stay on the fast path.
func (p *parser) field(name, value []byte) bool {
	r := &p.req
	switch {
	case equalFold(name, "host"):
		first := r.Host == nil
		r.Host = value
		return first && hostBytes.covers(value)
	case equalFold(name, "user-agent"):
		keepFirst(&r.UserAgent, value)
	case equalFold(name, "referer"):
		keepFirst(&r.Referer, value)
	case equalFold(name, "accept-language"):
		keepFirst(&r.AcceptLanguage, value)
	case equalFold(name, "authorization"):
		keepFirst(&r.Authorization, value)
	case equalFold(name, "cookie"):
		keepFirst(&r.Cookie, value)
	case equalFold(name, "x-request-id"):
		keepFirst(&r.RequestID, value)
	case equalFold(name, "traceparent"):
		keepFirst(&r.TraceParent, value)
	case equalFold(name, "x-forwarded-for"):
		r.ForwardedFor = join(r.ForwardedFor, value, &p.forwardedFor)
	case equalFold(name, "forwarded"):
		r.Forwarded = join(r.Forwarded, value, &p.forwarded)
	case equalFold(name, "x-real-ip"):
		r.RealIP = value
	case equalFold(name, "cf-connecting-ip"):
		r.CloudflareIP = value
	case equalFold(name, "sec-purpose"), equalFold(name, "purpose"),
		equalFold(name, "x-purpose"), equalFold(name, "x-moz"):
		r.Prefetch = r.Prefetch ||
			containsFold(value, "prefetch") || containsFold(value, "prerender") || containsFold(value, "preview")
	case equalFold(name, "connection"):
		return p.connectionOptions(value)
	case equalFold(name, "content-length"):
		return string(value) == "0"
	case equalFold(name, "transfer-encoding"), equalFold(name, "expect"):
		return false
	}
	return true
}

func (p *parser) connectionOptions(list []byte) bool {
	for len(list) > 0 {
		var option []byte
		option, list, _ = bytes.Cut(list, []byte(","))
		if option = trimBlanks(option); !tokenBytes.covers(option) {
			return false
		}
		p.saidClose = p.saidClose || equalFold(option, "close")
		p.saidAlive = p.saidAlive || equalFold(option, "keep-alive")
	}
	return true
}

func keepFirst(field *[]byte, value []byte) {
	if *field == nil {
		*field = value
	}
}

// join adds a line to the earlier ones. Only a repeated header is copied, into space.
func join(earlier, line []byte, space *[]byte) []byte {
	if earlier == nil {
		return line
	}
	*space = append(append(append((*space)[:0], earlier...), ','), line...)
	return *space
}

// clip keeps a handler's append from overwriting the bytes that follow.
func clip(text []byte) []byte { return text[:len(text):len(text)] }
