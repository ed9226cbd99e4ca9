package sheet

import (
	"slices"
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
		"先山五太水市眼体别才性通目期活品商店首页网站京港台春夏秋冬优惠折扣促特价告官博客视频音片章格式表注登服支付下推介限物食安手城州深南"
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
	return usual >= 3 && usual*3 >= all && invalid*200 <= all
}

// western expects accents to stand among plain letters, and signs outside of words.
func western(text []rune) bool {
	at := func(i int) rune {
		if i < 0 || i >= len(text) {
			return ' '
		}
		return text[i]
	}
	// all counts what is not ASCII, and run the accented letters in a row.
	var all, odd, run int
	for i, r := range text {
		if r <= unicode.MaxASCII || !unicode.IsLetter(r) {
			run = 0
		} else {
			run++
		}
		if r <= unicode.MaxASCII {
			continue
		}
		all++
		wholeWord := run > 0 && !unicode.IsLetter(at(i-run)) && !unicode.IsLetter(at(i+1))
		if run > 3 || wholeWord && (run > 1 || !strings.ContainsRune("àÀéÉèÈåÅáÁíóöôøØµºª", r)) || misplaced(at(i-1), r, at(i+1)) {
			odd++
		}
	}
	hungarian := slices.Contains(text, 'á') && slices.Contains(text, 'ö') && (slices.Contains(text, 'õ') || slices.Contains(text, 'û'))
	return odd*20 <= all && !hungarian
}

// misplaced also knows what the letters of Czech, Hungarian, Polish and Turkish become in Windows-1252.
func misplaced(before, r, after rune) bool {
	switch {
	case strings.ContainsRune("\u00a0’´–—…·ºª", r):
		return false
	case r == unicode.ReplacementChar || unicode.IsControl(r) || strings.ContainsRune("¤¦¨¬¯¸ˆ˜ƒ‡ýÝþÞðÐšŠžŽŸ", r):
		return true
	case r == 'ì' || r == 'ù':
		return unicode.IsLetter(after)
	case r == 'õ':
		return after != 'e'
	case r == 'ñ':
		return !isVowel(after)
	case r == 'è' && isVowel(after), r == 'æ' && strings.ContainsRune("aiyœ", before), r == 'ø' && strings.ContainsRune("iíá", after):
		return true
	case r == 'œ':
		return !strings.ContainsRune("uidnsc", after)
	case r == '³' && unicode.IsLetter(before):
		return before != 'm' || unicode.IsLetter(after)
	case unicode.IsLetter(r):
		return unicode.IsUpper(r) && unicode.IsLower(before)
	case unicode.IsLetter(after):
		return unicode.IsLetter(before) || !strings.ContainsRune("‘“„‚«»‹›¿¡°•©", r)
	}
	return unicode.IsLetter(before) && strings.ContainsRune("¹¼½¾¿¡£¥±¶§÷", r)
}

func isVowel(r rune) bool { return strings.ContainsRune("aeiouáéíóú", unicode.ToLower(r)) }
