package test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/jaunt/jaunt/internal/testkit/process"
	pb "github.com/jaunt/jaunt/proto"
)

// blanks is an endless stream.
type blanks struct{}

func (blanks) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = ' '
	}
	return len(p), nil
}

func peakMiB(t *testing.T, server *process.Server) int {
	t.Helper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", server.PID()))
	check(t, err)
	kiB, err := strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]))
	check(t, err)
	return kiB >> 10
}

func TestLimitsHoldUnderAMemoryCap(t *testing.T) {
	t.Parallel()
	const far, capMiB = 24 << 20, 320
	server := start(t, process.Options{RPC: true, Args: []string{"--memory", "128MiB", "--dns-resolver", "none"}})
	call := func(route, body string) io.Reader { return rawCall(route, server.Key, body) }
	succeeds := func(t *testing.T, request io.Reader) string {
		t.Helper()
		status, body := sendRaw(t, server, request)
		if status/100 != 2 {
			t.Fatalf("got %d %.300s", status, body)
		}
		return body
	}
	stored := func(t *testing.T) (all string) {
		for _, path := range strings.Fields("/links?limit=1 /spaces /sequences/ids /namespaces") {
			all += succeeds(t, call("GET "+path, ""))
		}
		return all
	}
	succeeds(t, call("POST /sequences", `{"name": "ids"}`))
	succeeds(t, call("POST /namespaces", `{"name": "known"}`))

	// filled makes requests whose body has the filler in place of %s, size-less times.
	filled := func(route, body, filler string, less int) func(int) io.Reader {
		return func(size int) io.Reader { return call(route, fmt.Sprintf(body, strings.Repeat(filler, size-less))) }
	}
	const link = `{"url":"example.com"}`
	for _, limit := range []struct {
		name      string
		most, far int
		request   func(size int) io.Reader
		status    int
		mention   string
	}{
		{"destination", 16384, far, filled("POST /links", `{"url": "https://example.com/%s"}`, "a", 20), 422, "16384"},
		{"destination that grows by escaping", 2727, far / 2, filled("POST /links", `{"url": "https://example.com/ab%s"}`, "é", 0), 422, "16384"},
		{"custom code of wide characters", 128, far / 3, filled("POST /links", `{"url": "example.com", "code": "%s"}`, "春", 0), 422, "128"},
		{"custom code", 128, far, filled("POST /links", `{"url": "example.com", "code": "%s"}`, "a", 0), 422, "128"},
		{"generated code", 22, 1 << 30, func(size int) io.Reader {
			return call("POST /links", fmt.Sprintf(`{"url": "example.com", "length": %d}`, size))
		}, 422, "22"},
		{"handle", 33, far, filled("POST /spaces", `{"handle": "%s"}`, "a", 0), 422, "33"},
		{"email handle", 254, far, filled("POST /spaces",
			`{"handle_type": "email", "handle": "%s@`+strings.Repeat(strings.Repeat("d", 60)+".", 3)+`example"}`, "a", 191), 422, "254"},
		{"phone handle", 15, far, filled("POST /spaces", `{"handle_type": "phone", "handle": "+49%s"}`, "1", 2), 422, "15"},
		{"name", 255, far, filled("POST /names/nicks", `{"name": "%s"}`, "a", 0), 422, "255"},
		{"bytes of attributes", 65535, far, filled("POST /spaces", `{"handle": "wide", "attributes": {"a":"%s"}}`, "a", 8), 422, "65,535"},
		{"levels of attributes", 32, 9000, func(size int) io.Reader {
			return call("POST /spaces", `{"handle": "deep", "attributes": `+strings.Repeat(`{"a":`, size)+"1"+strings.Repeat("}", size+1))
		}, 422, "32"},
		{"bulk links", 1000, far / len(link), filled("POST /bulk/links", `{"links": [%s`+link+`]}`, link+",", 1), 413, "1000"},
		{"bulk look-up", 1000, far / 2, filled("POST /bulk/spaces/lookup", `{"ids": [%s1]}`, "1,", 1), 413, "1000"},
		{"bulk look-up of handles", 1000, far / 4, filled("POST /bulk/spaces/lookup", `{"handles": [%s"a"]}`, `"a",`, 1), 413, "1000"},
		{"bulk look-up of names", 1000, far / 4, filled("POST /bulk/names/known/lookup", `{"names": [%s"a"]}`, `"a",`, 1), 413, "1000"},
		{"request head", 64 << 10, 1 << 30, func(size int) io.Reader {
			head, tail := headOf("GET /keys/current", server.Key)+"Cookie: a", "\r\n\r\n"
			return io.MultiReader(strings.NewReader(head), io.LimitReader(blanks{}, int64(size-len(head+tail))), strings.NewReader(tail))
		}, 431, "64 KiB"},
		{"body of a stated length", 32 << 20, 1 << 30, func(size int) io.Reader {
			head := fmt.Sprintf("%sContent-Length: %d\r\n\r\n%s", headOf("POST /links", server.Key), size, link)
			return io.MultiReader(strings.NewReader(head), io.LimitReader(blanks{}, int64(size-len(link))))
		}, 413, "32 MiB"},
		{"body of unknown length", 32 << 20, 1 << 30, func(size int) io.Reader {
			head := fmt.Sprintf("%sTransfer-Encoding: chunked\r\n\r\n%x\r\n%s", headOf("POST /links", server.Key), size, link)
			return io.MultiReader(strings.NewReader(head), io.LimitReader(blanks{}, int64(size-len(link))), strings.NewReader("\r\n0\r\n\r\n"))
		}, 413, "32 MiB"},
		// This is last, since a draw leases the next segment in the background.
		{"count", 100_000, 1 << 30, func(size int) io.Reader { return call(fmt.Sprint("POST /sequences/ids/next?count=", size), "") }, 422, "100000"},
	} {
		t.Run(limit.name, func(t *testing.T) {
			before := stored(t)
			for _, size := range []int{limit.most + 1, limit.far} {
				if status, body := sendRaw(t, server, limit.request(size)); status != limit.status || !strings.Contains(body, limit.mention) || len(body) > 1000 {
					t.Errorf("%d gave %d %.300s; want %d, naming %s", size, status, body, limit.status, limit.mention)
				}
			}
			if stored(t) != before {
				t.Error("a refusal stored something")
			}
			succeeds(t, limit.request(limit.most))
			t.Logf("the peak is %d MiB", peakMiB(t, server))
		})
	}
	t.Run("shortest codes", func(t *testing.T) {
		if status, body := sendRaw(t, server, call("POST /links", `{"url": "example.com", "length": 5}`)); status != 422 || !strings.Contains(body, " 6 ") {
			t.Errorf("a length of 5 gave %d %s", status, body)
		}
		succeeds(t, call("POST /links", `{"url": "example.com", "length": 6}`))
		succeeds(t, call("POST /links", `{"url": "example.com", "code": "z"}`))
	})
	t.Run("over TCP", func(t *testing.T) { tryLimitsOverTCP(t, server) })
	t.Run("many large bodies at once", func(t *testing.T) {
		body := `{"url": "example.com", "length": 99` + strings.Repeat(" ", far) + "}"
		var senders sync.WaitGroup
		for range 12 {
			senders.Go(func() {
				if status, answer := sendRaw(t, server, call("POST /links", body)); status != 422 && status != 503 {
					t.Errorf("got %d %.300s", status, answer)
				}
			})
		}
		senders.Wait()
		t.Logf("the peak is %d MiB", peakMiB(t, server))
	})
	t.Run("frame", func(t *testing.T) {
		// No call has a use for 4 MiB, so it is enough that this one is read and judged.
		large := &pb.Request{Call: &pb.Request_GetSequence{GetSequence: &pb.GetSequence{Name: strings.Repeat("a", 4<<20-11)}}}
		if got := sendFrames(t, server, server.Key, framed(t, large)).GetError(); got.GetStatus() != 404 && got.GetStatus() != 422 {
			t.Errorf("a frame at the limit gave %.300v", got)
		}
		for _, size := range []uint32{4<<20 + 1, 1 << 30} {
			head := binary.BigEndian.AppendUint32([]byte("JT\x01\x00\x00\x00\x00\x02"), size)
			huge := io.MultiReader(bytes.NewReader(head), io.LimitReader(blanks{}, int64(size)))
			if got := sendFrames(t, server, server.Key, huge).GetError(); got.GetStatus() != 413 || !strings.Contains(got.GetDetail(), "4194304") {
				t.Errorf("a frame of %d bytes gave %v", size, got)
			}
		}
	})
	if peak := peakMiB(t, server); peak > capMiB {
		t.Errorf("the server took %d MiB, and the cap is %d", peak, capMiB)
	}
}

func tryLimitsOverTCP(t *testing.T, server *process.Server) {
	const far = 4<<20 - 100 // It still fits in a frame.
	register := func(space *pb.RegisterSpace) *pb.Request {
		return &pb.Request{Call: &pb.Request_RegisterSpace{RegisterSpace: space}}
	}
	for _, limit := range []struct {
		most    int
		mention string
		request func(size int) *pb.Request
	}{
		{33, "33", func(size int) *pb.Request { return register(&pb.RegisterSpace{Handle: strings.Repeat("t", size)}) }},
		{65535, "65,535", func(size int) *pb.Request {
			return register(&pb.RegisterSpace{Handle: "wide-over-tcp", Attributes: `{"a":"` + strings.Repeat("a", size-8) + `"}`})
		}},
		{255, "255", func(size int) *pb.Request {
			return &pb.Request{Call: &pb.Request_ClaimName{ClaimName: &pb.ClaimName{Namespace: "known", Name: strings.Repeat("t", size)}}}
		}},
		{1000, "1000", func(size int) *pb.Request {
			return &pb.Request{Call: &pb.Request_LookUpSpaces{LookUpSpaces: &pb.LookUpSpaces{Ids: slices.Repeat([]int64{1}, size)}}}
		}},
		{100_000, "100000", func(size int) *pb.Request {
			return &pb.Request{Call: &pb.Request_NextIds{NextIds: &pb.NextIds{Sequence: "ids", Count: new(int32(size))}}}
		}},
	} {
		for _, size := range []int{limit.most + 1, far, limit.most} {
			refusal := sendFrames(t, server, server.Key, framed(t, limit.request(size))).GetError()
			named := refusal.GetStatus()/100 == 4 && strings.Contains(refusal.GetDetail(), limit.mention) && len(refusal.GetDetail()) < 1000
			if size > limit.most && !named || size == limit.most && refusal != nil {
				t.Errorf("%d, against the limit of %s, gave %.300v", size, limit.mention, refusal)
			}
		}
	}
}
