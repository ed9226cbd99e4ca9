package locale

import (
	"strings"
	"testing"
)

func TestChoose(t *testing.T) {
	for _, c := range []struct {
		cookies, accept string
		want            Language
	}{
		{"", "", English},
		{"", "*", English},
		{"", "fr-FR,de;q=0.5", English},
		{"", ";;q=,\xff", English},
		{"", "zh", SimplifiedChinese},
		{"", "zh-CN,zh;q=0.9,en;q=0.8", SimplifiedChinese},
		{"", "zh-SG", SimplifiedChinese},
		{"", "zh-Hans-HK", SimplifiedChinese},
		{"", "zh-TW,zh;q=0.9", TraditionalChinese},
		{"", "zh-hk", TraditionalChinese},
		{"", "zh-MO", TraditionalChinese},
		{"", "zh-Hant-CN", TraditionalChinese},
		{"", "en-GB,zh;q=0.9", English},
		{"", "en;q=0.2,zh-TW;q=0.7", TraditionalChinese},
		{"", "ja,zh-TW;q=0.5,en;q=0.1", TraditionalChinese},
		{"", "zh;q=0", English},
		{"", "zh-TW" + strings.Repeat(",fr;q=0.5", 1000), TraditionalChinese},
		{"", strings.Repeat("z", 1000), English},
		{"jaunt_lang=en", "zh-CN", English},
		{"a=b; jaunt_lang=zh-Hant; c=d", "zh-CN", TraditionalChinese},
		{"jaunt_lang=tlh", "zh-CN", SimplifiedChinese},
		{"my_jaunt_lang=zh-Hant", "", English},
	} {
		cookies, accept := []byte(c.cookies), []byte(c.accept)
		for range 2 {
			if got := Choose(cookies, accept); got != c.want {
				t.Errorf("%q and %.40q choose %s, want %s", cookies, accept, got, c.want)
			}
		}
		if allocations := testing.AllocsPerRun(10, func() { Choose(cookies, accept) }); allocations > 0 {
			t.Errorf("%q and %.40q allocate %v times", cookies, accept, allocations)
		}
	}
}

func FuzzChoose(f *testing.F) {
	f.Add([]byte("a=b; jaunt_lang=zh"), []byte("zh-TW,zh;q=0.9,en;q=0.8"))
	f.Fuzz(func(t *testing.T, cookies, accept []byte) {
		if l := Choose(cookies, accept); l >= Count || l != Choose(cookies, accept) {
			t.Errorf("the choice %d is unknown, or changes once remembered", l)
		}
	})
}
