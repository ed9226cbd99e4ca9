// Package dnstest runs a DNS server on loopback, so that no test asks a real one.
package dnstest

import (
	"net"
	"strings"
	"sync"
	"testing"

	"github.com/miekg/dns"
)

// Server gives 127.0.0.1 as the address of every name. It fails for the names below broken.example.
type Server struct {
	UDP, TCP string

	mu    sync.Mutex
	texts map[string][]string
}

// Start runs a server until the test ends.
func Start(t testing.TB) *Server {
	t.Helper()
	packets, err := new(net.ListenConfig).ListenPacket(t.Context(), "udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	streams, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s := &Server{UDP: packets.LocalAddr().String(), TCP: streams.Addr().String(), texts: map[string][]string{}}
	for _, server := range []*dns.Server{{PacketConn: packets}, {Listener: streams}} {
		started := make(chan struct{})
		server.Handler, server.NotifyStartedFunc = dns.HandlerFunc(s.answer), func() { close(started) }
		go func() { _ = server.ActivateAndServe() }()
		<-started
		t.Cleanup(func() { _ = server.Shutdown() })
	}
	return s
}

// Publish adds a TXT record.
func (s *Server) Publish(name, value string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.texts[name+"."] = append(s.texts[name+"."], value)
}

func (s *Server) answer(w dns.ResponseWriter, request *dns.Msg) {
	s.mu.Lock()
	defer s.mu.Unlock()
	reply, question := new(dns.Msg).SetReply(request), request.Question[0]
	reply.Authoritative, reply.Compress = true, true
	header := dns.RR_Header{Name: question.Name, Rrtype: question.Qtype, Class: dns.ClassINET}
	switch {
	case strings.HasSuffix(question.Name, ".broken.example."):
		reply.Rcode = dns.RcodeServerFailure
	case question.Qtype == dns.TypeA:
		reply.Answer = []dns.RR{&dns.A{Hdr: header, A: net.IPv4(127, 0, 0, 1)}}
	case question.Qtype == dns.TypeTXT:
		for _, value := range s.texts[question.Name] {
			reply.Answer = append(reply.Answer, &dns.TXT{Hdr: header, Txt: []string{value}})
		}
	}
	_ = w.WriteMsg(reply) // The client then times out.
}
