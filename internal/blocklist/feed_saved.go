package blocklist

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"hash/crc32"
	"os"
	"path/filepath"
	"time"
)

// A saved list is a heading, the counts of entries and of skipped items, the keys, and a CRC-32 of all that.
// Numbers are little-endian, of 8 bytes. The file's time is that of the last good reading.
const (
	savedHeading = "jaunt blocklist 1\n"
	// endsLineHeading is for a list whose text is known to have ended with a line break.
	endsLineHeading = "jaunt blocklist 2\n"
)

func (l *Lists) savedPath(f *feed) string {
	sum := sha256.Sum256([]byte(f.source))
	return filepath.Join(l.options.Folder, hex.EncodeToString(sum[:8]))
}

func save(path string, read list) error {
	heading := savedHeading
	if read.endsLine {
		heading = endsLineHeading
	}
	content := append(make([]byte, 0, len(heading)+8*(len(read.keys)+3)), heading...)
	content = binary.LittleEndian.AppendUint64(content, uint64(read.entries))
	content = binary.LittleEndian.AppendUint64(content, uint64(read.skipped))
	for _, k := range read.keys {
		content = binary.LittleEndian.AppendUint64(content, uint64(k))
	}
	content = binary.LittleEndian.AppendUint64(content, uint64(crc32.ChecksumIEEE(content)))
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return os.Rename(file.Name(), path)
}

func readSaved(path string) (saved list, at time.Time, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return saved, at, err
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return saved, at, err
	}
	numbers, headed := bytes.CutPrefix(content, []byte(savedHeading))
	numbers, endsLine := bytes.CutPrefix(numbers, []byte(endsLineHeading))
	number := func(i int) uint64 { return binary.LittleEndian.Uint64(numbers[8*i:]) }
	count := len(numbers) / 8
	if headed == endsLine || count < 3 || len(numbers)%8 != 0 || number(count-1) != uint64(crc32.ChecksumIEEE(content[:len(content)-8])) {
		return saved, at, errors.New(path + " is damaged")
	}
	saved = list{entries: int(number(0)), skipped: int(number(1)), endsLine: endsLine, keys: make(keySet, count-3)}
	for i := range saved.keys {
		saved.keys[i] = key(number(i + 2))
	}
	return saved, info.ModTime().UTC().Truncate(time.Microsecond), nil
}
