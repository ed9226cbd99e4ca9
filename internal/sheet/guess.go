package sheet

import (
	"strings"
	"unicode"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
)

// Bytes of one encoding are mostly valid in the others too, but there they make rare characters. These are common
// ones, in both scripts.
const (
	commonHan = "的一是不了在人有我他中大上到和你地出道也年得就那要下以生自去之家可她里后小心多天而能好都然日起成事只作想看文无手十用主行方又如前所" +
		"本面公同三已老两知民分外但身些高意把法此回二理美月明其全工部正名定女力等很最新什打便位因重被走四第相次政海口使教西再平真世信北少并加化由代入" +
		"先山五太水市眼体别才性通目期活品商店首页网站京港台春夏秋冬优惠折扣促特价告官博客视频音音片章格式表注登服支付下推介限物食安手城州深南"
	commonSimplified  = "这个们来为国说时着会过对学么于没还发当开见经头从动长样现将与进实点种声话儿问机给几业间电门东听气关却军产万总书报链接测试标题码号数据广销节录册务欢迎购买单户页网视频优价"
	commonTraditional = "這個們來為國說時著會過對學麼於沒還發當開見經頭從動長樣現將與進實點種聲話兒問機給幾業間電門東聽氣關卻軍產萬總書報連結測試標題碼號數據廣銷節錄冊務歡迎購買單戶頁網視頻優價後裡無兩體臺灣資訊"
)

// guess returns the one of Windows-1252, GBK and Big5 in which a sample reads as ordinary text, or nil.
func guess(sample []byte) (found encoding.Encoding) {
	for _, candidate := range []struct {
		encoding.Encoding
		ordinary func([]rune) bool
	}{
		{charmap.Windows1252, western},
		{simplifiedchinese.GB18030, func(text []rune) bool { return chinese(text, commonHan+commonSimplified) }},
		{traditionalchinese.Big5, func(text []rune) bool { return chinese(text, commonHan+commonTraditional) }},
	} {
		if text, err := candidate.NewDecoder().Bytes(sample); err == nil && candidate.ordinary([]rune(string(text))) {
			if found != nil {
				return nil
			}
			found = candidate.Encoding
		}
	}
	return found
}

func chinese(text []rune, common string) bool {
	var all, usual, invalid int
	for _, r := range text {
		switch {
		case r == unicode.ReplacementChar:
			invalid++
		case r > unicode.MaxASCII && !unicode.IsPunct(r):
			if all++; strings.ContainsRune(common, r) {
				usual++
			}
		}
	}
	return usual >= 2 && usual*3 >= all && invalid*200 <= all
}

// western expects accents to stand among plain letters, and signs outside of words.
func western(text []rune) bool {
	var all, odd, run int
	for i, r := range text {
		if r <= unicode.MaxASCII {
			run = 0
			continue
		}
		before, after := ' ', ' '
		if i > 0 {
			before = text[i-1]
		}
		if i+1 < len(text) {
			after = text[i+1]
		}
		all++
		switch {
		case strings.ContainsRune("\u00a0’´–—…·", r):
		case r == unicode.ReplacementChar || unicode.IsControl(r) || strings.ContainsRune("¤¦¨¬¯¸ˆ˜ƒ‡", r):
			odd++
		case unicode.IsLetter(r) && r != 'º' && r != 'ª':
			alone := !unicode.IsLetter(before) && !unicode.IsLetter(after)
			doubled := before > unicode.MaxASCII && unicode.IsLetter(before) && !unicode.IsLetter(after) && run == 1 && (i < 2 || !unicode.IsLetter(text[i-2]))
			if run++; run > 3 || doubled || unicode.IsUpper(r) && unicode.IsLower(before) || alone && !strings.ContainsRune("àÀéÉèÈåÅáÁíóöôøØµ", r) {
				odd++
			}
		case unicode.IsLetter(after) && (unicode.IsLetter(before) || !strings.ContainsRune("‘“„‚«»‹›¿¡°•©", r)),
			unicode.IsLetter(before) && strings.ContainsRune("¹¼½¾¿¡£¥±¶§÷", r):
			odd++
		}
	}
	return odd*20 <= all
}
