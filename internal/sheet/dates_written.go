package sheet

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// written is a date as its text has it.
type written struct {
	year, month, day            int
	hour, minute, second, nanos int
	// unordered says that day and month may be the other way round. Those who write dots put the day first.
	unordered, dotted bool
	offset            time.Duration
	hasOffset         bool
	zone              string
}

func takeApart(cell string) (w written, ok bool) {
	if len(cell) > 100 {
		return w, false
	}
	cell = norm.NFKC.String(cell)
	if len(cell) >= 15 && cell[8] == 'T' && digits(cell[:8]) && digits(cell[9:15]) {
		cell = cell[:4] + "-" + cell[4:6] + "-" + cell[6:11] + ":" + cell[11:13] + ":" + cell[13:]
	}
	colon := strings.IndexByte(cell, ':')
	if colon < 0 {
		return w, w.readDay(cell)
	}
	day := strings.TrimRight(cell[:colon], "0123456789")
	rest, ok := w.readClock(cell[len(day):])
	if !ok {
		return w, false
	}
	// Chinese puts the half of the day before the time.
	for _, half := range [...][2]string{{"上午", "am "}, {"下午", "pm "}} {
		if before, found := strings.CutSuffix(strings.TrimSpace(day), half[0]); found {
			day, rest = before, half[1]+rest
		}
	}
	year, ok := w.readAfterClock(rest)
	return w, ok && w.readDay(day+year)
}

func (w *written) readClock(text string) (rest string, ok bool) {
	rest = strings.TrimLeft(text, "0123456789:")
	clock := text[:len(text)-len(rest)]
	for _, part := range []*int{&w.hour, &w.minute, &w.second} {
		var number string
		if number, clock, _ = strings.Cut(clock, ":"); len(number) > 2 || number == "" && part != &w.second {
			return "", false
		}
		*part, _ = strconv.Atoi(cmp.Or(number, "0"))
	}
	if len(rest) > 1 && (rest[0] == '.' || rest[0] == ',') && digits(rest[1:2]) {
		after := strings.TrimLeft(rest[1:], "0123456789")
		w.nanos, _ = strconv.Atoi((rest[1:len(rest)-len(after)] + "00000000")[:9])
		rest = after
	}
	return rest, clock == "" && w.hour < 24 && w.minute < 60 && w.second < 60
}

// readAfterClock takes AM or PM, the zone, and the year, which some programs put last.
func (w *written) readAfterClock(text string) (year string, ok bool) {
	text, _, _ = strings.Cut(strings.ToLower(strings.ReplaceAll(text, ".", "")), "(")
	for word := range strings.FieldsSeq(text) {
		offset := strings.TrimPrefix(strings.TrimPrefix(word, "utc"), "gmt")
		switch {
		case word == "am" || word == "pm":
			if w.hour > 12 {
				return "", false
			}
			if w.hour %= 12; word == "pm" {
				w.hour += 12
			}
		case word == "z" || offset == "":
			w.hasOffset = true
		case offset[0] == '+' || offset[0] == '-':
			hours, minutes, colon := strings.Cut(offset[1:], ":")
			if !colon && len(hours) == 4 {
				hours, minutes = hours[:2], hours[2:]
			}
			var err error
			w.offset, err = time.ParseDuration(offset[:1] + hours + "h" + cmp.Or(minutes, "0") + "m")
			if w.hasOffset = true; err != nil || !digits(hours+minutes) || w.offset.Abs() > 14*time.Hour {
				return "", false
			}
		case len(word) == 4 && digits(word):
			year = " " + word
		case word == "uhr":
		case w.zone == "" && len(word) <= 5 && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz") == "":
			w.zone = word
		default:
			return "", false
		}
	}
	if w.hasOffset {
		w.zone = ""
	}
	return year, true
}

// months has the names in English, German, French, Spanish, Portuguese, Italian and Dutch. Three letters or more of
// one are enough.
var months = [...]string{
	" january januar jänner janvier enero janeiro gennaio januari", " february februar février febrero fevereiro febbraio februari",
	" march märz mrz mars marzo março maart mrt", " april avril abril aprile", " may mai mayo maio maggio mei",
	" june juni juin junio junho giugno", " july juli juillet julio julho luglio", " august août agosto augustus",
	" september septembre septiembre setembro settembre", " october oktober octobre octubre outubro ottobre",
	" november novembre noviembre novembro", " december dezember décembre diciembre dezembro dicembre",
}

func monthOf(word string) (month int) {
	for i, names := range months {
		if len(word) >= 3 && strings.Contains(names, " "+word) {
			if month != 0 {
				return 0
			}
			month = i + 1
		}
	}
	return month
}

func isFiller(word string) bool {
	return slices.Contains([]string{"t", "at", "of", "de", "um", "à", "st", "nd", "rd", "th", "年", "月", "日", "년", "월", "일"}, word) ||
		len(word) >= 3 && strings.Contains(" monday tuesday wednesday thursday friday saturday sunday", " "+word)
}

func (w *written) readDay(text string) bool {
	numbers := make([]string, 0, 3)
	for rest := text; ; {
		if rest = strings.TrimLeftFunc(rest, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("-/.,", r) }); rest == "" {
			break
		}
		after := strings.TrimLeft(rest, "0123456789")
		if after == rest {
			after = strings.TrimLeftFunc(rest, unicode.IsLetter)
		}
		switch word := strings.ToLower(rest[:len(rest)-len(after)]); {
		case digits(word) && (len(word) <= 2 || len(word) == 4):
			numbers = append(numbers, word)
		case isFiller(word):
		case w.month == 0 && monthOf(word) != 0:
			w.month = monthOf(word)
		default:
			return false
		}
		rest = after
	}
	order := []*int{&w.day, &w.month, &w.year}
	if w.month != 0 {
		order = []*int{&w.day, &w.year}
	}
	if len(numbers) != len(order) {
		return false
	}
	yearFirst, shortYear := len(numbers[0]) == 4, len(numbers[0]) < 4 && len(numbers[len(numbers)-1]) == 2
	if yearFirst {
		slices.Reverse(order)
	}
	w.unordered = !yearFirst && w.month == 0
	w.dotted = strings.Count(text, ".") >= 2
	for i, number := range numbers {
		*order[i], _ = strconv.Atoi(number)
	}
	if shortYear {
		w.year = 1970 + (w.year+30)%100
	}
	// 25-03-04 may start with its year as well.
	return (w.year >= 1000 || w.year == 1 && yearFirst) && (!shortYear || !w.unordered || w.dotted || strings.Contains(text, "/"))
}
