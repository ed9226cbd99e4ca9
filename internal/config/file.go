package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxFileBytes = 1 << 20

func readFile(path string) ([]choice, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("reading the settings file: %w", err)
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return nil, fmt.Errorf("reading the settings file: %w", err)
	}
	if len(content) > maxFileBytes {
		return nil, fmt.Errorf("%s is larger than the 1 MiB that a settings file may be", path)
	}
	return parseFile(path, content)
}

func parseFile(path string, content []byte) ([]choice, error) {
	content, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err != nil || bytes.IndexByte(content, 0) >= 0 {
		return nil, fmt.Errorf("%s is not text in UTF-8, or in UTF-16 with a byte order mark; save it as UTF-8", path)
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(content))
	var document map[string]any
	if err := toml.Unmarshal([]byte(text), &document); err != nil {
		return nil, syntaxError(path, text, err)
	}

	var choices []choice
	var problems []error
	for _, key := range slices.Sorted(maps.Keys(document)) {
		chosen, err := readKey(path, key, document)
		if err != nil {
			problems = append(problems, err)
			continue
		}
		choices = append(choices, chosen)
	}
	return choices, errors.Join(problems...)
}

func readKey(path, key string, document map[string]any) (choice, error) {
	name := strings.ReplaceAll(key, "_", "-")
	index := slices.IndexFunc(table, func(row setting) bool { return row.name == name })
	if _, isSection := document[key].(map[string]any); isSection {
		return choice{}, fmt.Errorf("%s has the section %q, but every setting is a top-level key", path, key)
	}
	if index < 0 {
		var names []string
		for _, row := range table {
			names = append(names, row.name)
		}
		return choice{}, fmt.Errorf("unknown key %q in %s%s", key, path, DidYouMean(key, names))
	}
	if _, twice := document[name]; twice && key != name {
		return choice{}, fmt.Errorf("%s sets both %s and %s, which are one setting", path, name, key)
	}
	origin := key + " in " + path
	if on, isBool := document[key].(bool); isBool && table[index].toggle {
		return choice{&table[index], strconv.FormatBool(on), origin}, nil
	}
	text, err := valueText(document[key], table[index].list)
	if err != nil {
		return choice{}, fmt.Errorf("%s: %w", origin, err)
	}
	return choice{&table[index], text, origin}, nil
}

// valueText writes a TOML value as a flag would give it.
func valueText(value any, list bool) (string, error) {
	switch value := value.(type) {
	case string:
		return value, nil
	case int64:
		return strconv.FormatInt(value, 10), nil
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64), nil
	case []any:
		if !list {
			return "", errors.New("it takes one value, not a list")
		}
		entries := make([]string, len(value))
		for i, entry := range value {
			var isText bool
			if entries[i], isText = entry.(string); !isText {
				return "", errors.New("each entry must be text in quotes")
			}
		}
		return strings.Join(entries, ","), nil
	}
	return "", errors.New("the value must be text in quotes")
}

func syntaxError(path, text string, err error) error {
	decodeErr, located := errors.AsType[*toml.DecodeError](err)
	if !located {
		return fmt.Errorf("%s is not valid TOML: %w", path, err)
	}
	number, column := decodeErr.Position()
	lines := strings.Split(text, "\n")
	line := lines[min(number, len(lines))-1]
	cause := strings.TrimPrefix(decodeErr.Error(), "toml: ")
	// Of a pasted no-break space or curly quote, the parser names only the first byte.
	if r, size := utf8.DecodeRuneInString(line[min(column-1, len(line)):]); size > 1 {
		cause = fmt.Sprintf("%#U is not allowed there; use plain spaces and quotes", r)
	}
	for _, row := range table {
		// The parser's messages can quote the value.
		if row.secret && strings.Contains(plainName(line), row.name) {
			cause = row.name + " is unreadable or set twice"
		}
	}
	return fmt.Errorf(`%s, line %d: %s (write each setting once, as name = "value", or as name = 'value' if it has a backslash)`,
		path, number, cause)
}
