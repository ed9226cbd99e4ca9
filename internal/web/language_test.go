package web_test

import (
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

func startOpen(t *testing.T) *apitest.Server {
	t.Helper()
	t.Parallel()
	return apitest.Start(t, "", func(s *config.Settings) { s.AllowAnonymous, s.Registration = true, "open" })
}

func isIn(t *testing.T, a apitest.Answer, tag string, status int, texts ...string) {
	t.Helper()
	a.Shows(t, status, append(texts, `<html lang="`+tag+`"`)...)
	if a.Header.Get("Content-Language") != tag || a.Header.Get("Vary") != "Accept-Language, Cookie" {
		t.Errorf("%v has the headers %v, want those of %s", a, a.Header, tag)
	}
}

func TestVisitorsPagesFollowTheBrowser(t *testing.T) {
	s := startOpen(t)
	s.Create(t, `{"url": "https://example.com/", "code": "door", "password": "sésame", "max_clicks": 1}`)
	s.Create(t, `{"url": "https://example.com/", "code": "plain"}`)

	isIn(t, s.Visit(t, "/unknown"), "en", 404, "There is no such link")
	isIn(t, s.Visit(t, "/unknown", "Accept-Language: zh-CN"), "zh-Hans", 404, "链接不存在")
	isIn(t, s.Visit(t, "/unknown", "Accept-Language: zh-CN", "Cookie: jaunt_lang=zh-Hant"), "zh-Hant", 404, "找不到這個連結")
	isIn(t, s.Visit(t, "/plain+", "Accept-Language: zh-HK"), "zh-Hant", 200, "這個連結會前往", "檢舉這個連結")
	// A link's query belongs to its destination.
	isIn(t, s.Visit(t, "/plain+?lang=zh-Hans"), "en", 200)
	if a := s.Visit(t, "/plain", "Accept-Language: zh-CN"); a.Status != 302 || a.Header.Get("Vary")+a.Header.Get("Content-Language") != "" {
		t.Errorf("%v has the headers %v, want a redirect in no language", a, a.Header)
	}

	g := s.Guest()
	g.Header.Set("Accept-Language", "zh")
	refused := g.Submit(t, "/door", "password", "wrong").Answer
	isIn(t, refused, "zh-Hans", 403, "请向分享者获取密码。此链接只能打开一次。", "密码不正确。")
	blames(t, refused, "password")
}

func TestUsersTextIsNotTranslated(t *testing.T) {
	s := startOpen(t)
	s.Create(t, `{"url": "https://example.com/", "code": "card", "preview": {"title": "Sign in", "description": "Password"}}`)
	card := s.Visit(t, "/card", "User-Agent: Twitterbot/1.0", "Accept-Language: zh")
	isIn(t, card, "zh-Hans", 200, "<h1>Sign in</h1>", ">Password</p>", "继续访问")
	if strings.Contains(card.Body, "<header") {
		t.Error("the wordmark stands above an owner's words")
	}
	g := s.SignedIn(t, s.NewUser(t, "Password").ID)
	isIn(t, g.Open(t, "/-/security?lang=zh-Hans").Answer, "zh-Hans", 200, "当前登录账号：Password")
	s.Call(t, "GET /links/unknown", "", "Accept-Language: zh").Refuses(t, 404, "link_not_found", "there is no link")
}

var switchToTraditional = regexp.MustCompile(`<a href="([^"]*)" lang="zh-Hant"`)

func TestTheSwitcherKeepsThePageAndTheChoice(t *testing.T) {
	s := startOpen(t)
	g := s.Guest()
	switched := func(from apitest.Landing) apitest.Answer {
		t.Helper()
		link := switchToTraditional.FindStringSubmatch(from.Body)
		if link == nil {
			t.Fatalf("%v has no switcher", from)
		}
		return g.Open(t, from.URL.Path+html.UnescapeString(link[1])).Answer
	}
	isIn(t, switched(g.Open(t, "/-/report?url=a%26b&lang=en")), "zh-Hant", 200, "檢舉連結", `value="a&amp;b"`)
	isIn(t, g.Open(t, "/-/sign-in?lang=tlh").Answer, "zh-Hant", 200, "登入")
	isIn(t, g.Open(t, "/unknown").Answer, "zh-Hant", 404)
	isIn(t, switched(g.Submit(t, "/-/sign-in", "username", "x", "password", "y", "next", "/-/confirm")), "zh-Hant", 200, `value="/-/confirm"`)

	made := g.Submit(t, "/-/shorten", "url", "https://example.com/")
	isIn(t, made.Answer, "zh-Hant", 200, "短網址已建立")
	if switchToTraditional.MatchString(made.Body) {
		t.Error("a switcher leads away from a short link that is shown only once")
	}
	if cookie := s.Visit(t, "/-/sign-in?lang=en").Header.Get("Set-Cookie"); !strings.HasPrefix(cookie, "jaunt_lang=en; Path=/;") || strings.Contains(cookie, "HttpOnly") {
		t.Errorf("the cookie is %q, want one that the dashboard can read", cookie)
	}
}

func TestTheThemeCookie(t *testing.T) {
	s := startOpen(t)
	for theme, want := range map[string]string{"dark": ` data-theme="dark"`, "light": ` data-theme="light"`, "pink": ""} {
		s.Visit(t, "/-/sign-in", "Cookie: jaunt_theme="+theme).Shows(t, 200, `<html lang="en"`+want+">")
	}
}

var invalidInput = regexp.MustCompile(`name="(\w+)"[^>]* aria-invalid="true"`)

func blames(t *testing.T, a apitest.Answer, field string) {
	t.Helper()
	if marked := invalidInput.FindAllStringSubmatch(a.Body, -1); len(marked) != 1 || marked[0][1] != field || strings.Count(a.Body, " autofocus") != 1 {
		t.Errorf("%v marks %q, want only %s marked and focused", a, marked, field)
	}
}

func TestRefusalsAreTranslatedAndMarkTheirField(t *testing.T) {
	s := startOpen(t)
	ada := s.NewUser(t, "ada")
	member, guest := s.SignedIn(t, ada.ID), s.Guest()
	member.Submit(t, "/-/security", "change", "two_step_on", "current", apitest.Password).Has(t, 200)
	s.Call(t, "POST /blocklist", `{"host": "bad.example"}`).Has(t, 201)
	for _, c := range []struct {
		by          *apitest.Guest
		address     string
		form        []string
		status      int
		field, want string
	}{
		{guest, "/-/sign-in", []string{"username", "ada", "password", "wrong"}, 401, "password", "用户名或密码不正确。"},
		{guest, "/-/sign-up", []string{"username", "ada", "password", apitest.Password}, 409, "username", "用户名“ada”已被占用。"},
		{guest, "/-/sign-up", []string{"username", "a b", "password", apitest.Password}, 422, "username", "用户名不能包含“ ”"},
		{guest, s.ResetLink(t, ada.ID), []string{"password", "short"}, 422, "password", "密码至少需要 10 个字符。"},
		{guest, "/-/report", []string{"url", "x"}, 422, "reason", "请从列表中选择举报原因。"},
		{guest, "/-/report", []string{"url", "x", "reason", "spam"}, 404, "url", "链接“x”不存在。"},
		{guest, "/-/report", []string{"reason", "spam", "note", strings.Repeat("长", 1001)}, 422, "note", "补充说明有 1001 个字符，不能超过 1000 个。"},
		{guest, "/-/shorten", []string{"url", "javascript:1"}, 422, "url", "不允许使用 javascript: 协议。"},
		{guest, "/-/shorten", []string{"url", "https://bad.example/"}, 422, "url", "本站已屏蔽此网址：https://bad.example/"},
		{member, "/-/security", []string{"change", "two_step_on", "current", "wrong"}, 403, "current", "当前密码不正确。"},
		{member, "/-/security/authenticator", []string{"code", "x"}, 422, "code", "验证码不正确或已被使用。"},
	} {
		c.by.Header.Set("Accept-Language", "zh-CN")
		answer := c.by.Submit(t, c.address, c.form...).Answer
		isIn(t, answer, "zh-Hans", c.status, c.want)
		blames(t, answer, c.field)
	}
}

// Visitors' pages carry their own styles, to load in one request.
func TestVisitorsPagesHaveTheColoursOfTheForms(t *testing.T) {
	s := startOpen(t)
	s.Create(t, `{"url": "https://example.com/", "code": "plain"}`)
	forms, page := strings.ReplaceAll(s.Visit(t, "/-/assets/forms.css").Body, " ", ""), s.Visit(t, "/plain+").Body
	colours := regexp.MustCompile(`--[\w-]+:[^;}]+`).FindAllString(page, -1)
	if len(colours) == 0 {
		t.Error("the page names no colours")
	}
	for _, colour := range colours {
		if !strings.Contains(forms, colour) {
			t.Errorf("forms.css lacks %s", colour)
		}
	}
}
