package test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/jaunt/jaunt/internal/frame"
	"github.com/jaunt/jaunt/internal/testkit/process"
	pb "github.com/jaunt/jaunt/proto"
)

// exchange reads the answer while it writes, since the server may refuse before the end, and stop reading.
func exchange(t *testing.T, address string, request io.Reader, read func(io.Reader)) {
	t.Helper()
	conn, err := net.Dial("tcp", strings.TrimPrefix(address, "http://"))
	check(t, err)
	check(t, conn.SetDeadline(time.Now().Add(2*time.Minute)))
	written := make(chan struct{})
	go func() {
		defer close(written)
		_, _ = io.Copy(conn, request)
	}()
	defer func() {
		conn.Close()
		<-written
	}()
	read(conn)
}

func sendRaw(t *testing.T, server *process.Server, request io.Reader) (status int, body string) {
	t.Helper()
	exchange(t, server.URL, request, func(answer io.Reader) {
		response, err := http.ReadResponse(bufio.NewReader(answer), nil)
		check(t, err)
		defer response.Body.Close()
		content, err := io.ReadAll(response.Body)
		check(t, err)
		status, body = response.StatusCode, string(content)
	})
	return status, body
}

// headOf starts a call of the API, such as "GET /links". It lacks the empty line.
func headOf(route, key string) string {
	method, path, _ := strings.Cut(route, " ")
	return fmt.Sprintf("%s /api/v1%s HTTP/1.1\r\nHost: sho.example\r\nAuthorization: Bearer %s\r\n", method, path, key)
}

func rawCall(route, key, body string) io.Reader {
	head := fmt.Sprintf("%sContent-Length: %d\r\n\r\n", headOf(route, key), len(body))
	return io.MultiReader(strings.NewReader(head), strings.NewReader(body))
}

func framed(t *testing.T, request *pb.Request) io.Reader {
	t.Helper()
	encoded, err := frame.Append(nil, 1, request)
	check(t, err)
	return strings.NewReader(string(encoded))
}

// sendFrames greets with the key, and returns the first answer that is no welcome.
func sendFrames(t *testing.T, server *process.Server, key string, rest io.Reader) (response *pb.Response) {
	t.Helper()
	hello := framed(t, &pb.Request{Call: &pb.Request_Hello{Hello: &pb.Hello{Key: key}}})
	exchange(t, server.RPCAddress(), io.MultiReader(hello, rest), func(answers io.Reader) {
		for frames := frame.NewReader(answers); response == nil || response.GetWelcome() != nil; {
			_, body, err := frames.Next(frame.MaxBodyBytes)
			response = new(pb.Response)
			check(t, err)
			check(t, proto.Unmarshal(body, response))
		}
	})
	return response
}
