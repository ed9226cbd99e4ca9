package test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/internal/testkit/process"
)

func TestNoSecretReachesTheLog(t *testing.T) {
	t.Parallel()
	server := start(t, process.Options{RPC: true, Args: []string{
		"--log-level", "debug", "--dns-resolver", "none", "--miss-rate", "2/1m", "--wrong-key-rate", "2/1m", "--key-rate", "5/1m",
	}})
	const password = "correct-horse-battery"
	made, err := process.Call[record](server.Client, process.Request{Method: http.MethodPost, Path: "/keys", IdempotencyKey: "a", Body: struct{}{}})
	check(t, err)
	guarded := fmt.Sprintf(`{"url": "example.com", "code": "guarded", "private": true, "password": %q}`, password)
	if status, body := sendRaw(t, server, rawCall("POST /links", made.Key, guarded)); status != http.StatusCreated {
		t.Fatalf("got %d %s", status, body)
	}

	reset, err := process.Call[struct{ URL string }](server.Client, process.Request{Method: http.MethodPost, Path: "/accounts/10000/resets", Body: struct{}{}})
	check(t, err)
	_, token, _ := strings.Cut(reset.URL, "token=")

	secrets := []string{server.Key, made.Key, "jaunt_akeythatwasmistypedbyaletter", password, token}
	for _, secret := range secrets {
		for _, route := range []string{"GET /links?key=S", "GET /links?q=%zzS", "GET /links/S", "GET /spaces/S", "DELETE /keys/S", "GET /S"} {
			route = strings.ReplaceAll(route, "S", secret)
			sendRaw(t, server, rawCall(route, secret, ""))
			sendRaw(t, server, rawCall(route, server.Key, ""))
		}
		for _, body := range []string{`{"password": "S"}`, `{"password": ["S"]}`, `{"password": "S`, `{"S": 1}`, `{"password": "S\u0000"}`, `S`} {
			for _, route := range []string{"POST /links", "PATCH /links/guarded", "POST /bulk/links"} {
				sendRaw(t, server, rawCall(route, server.Key, strings.ReplaceAll(body, "S", secret)))
			}
		}
		form := "password=" + secret + "&key=" + server.Key
		for _, request := range []string{
			"GET /$S?password=$S HTTP/1.1\r\nHost: sho.example\r\nReferer: https://example.com/$S\r\nCookie: $S\r\n\r\n",
			"GET /guarded HTTP/1.1\r\nHost: $S\r\nAuthorization: Bearer $S\r\nX-Forwarded-For: $S\r\n\r\n",
			"GET /api/segment/get/$S HTTP/1.1\r\nHost: sho.example\r\nAuthorization: Basic $S\r\n\r\n",
			"GET /api/v1/links HTTP/1.1\r\nHost: sho.example\r\nAuthorization Bearer $S\r\n\r\n",
			"GET http://user:$S@sho.example/%zz HTTP/1.1\r\nHost: sho.example\r\n\r\n",
			"Bearer $S\r\n\r\n",
			headOf("POST /links", server.Key) + "Idempotency-Key: $S\r\nTransfer-Encoding: chunked\r\n\r\n$S\r\n",
			fmt.Sprintf("POST /guarded HTTP/1.1\r\nHost: sho.example\r\nContent-Type: application/x-www-form-urlencoded\r\nContent-Length: %d\r\n\r\n%s", len(form), form),
		} {
			sendRaw(t, server, strings.NewReader(strings.ReplaceAll(request, "$S", secret)))
		}
		for _, page := range []string{"reset", "sign-in", "sign-in/code", "join", "forgot", "security", "oidc"} {
			form := strings.ReplaceAll("username=$S&password=$S&token=$S&code=$S&current=$S", "$S", secret)
			sendRaw(t, server, strings.NewReader(fmt.Sprintf("POST /-/%s HTTP/1.1\r\nHost: sho.example\r\nCookie: jaunt_session=%s\r\n"+
				"Content-Type: application/x-www-form-urlencoded\r\nContent-Length: %d\r\n\r\n%s", page, secret, len(form), form)))
		}
		sendFrames(t, server, secret, strings.NewReader(secret))
	}

	check(t, server.Stop())
	log := server.Output()
	for _, setting := range []string{"miss-rate", "wrong-key-rate"} {
		if !strings.Contains(log, "setting="+setting) {
			t.Errorf("the log has no warning about %s, so it may not be whole", setting)
		}
	}
	for _, secret := range secrets {
		if strings.Contains(log, secret) {
			t.Errorf("the log holds %s", secret)
		}
	}
}
