package warehouse

import (
	"encoding/binary"
	"errors"
	"fmt"
	"log/slog"
	"os"
)

// A DuckDB file is three headers and then blocks, each of which starts with the checksum of its rest.
const (
	firstHeaderBytes = headerBytes / 3
	blockBytes       = 256 << 10
	checksumBytes    = 8
)

// metadataBlocks returns their offsets in the file.
func (tx transaction) metadataBlocks() ([]int64, error) {
	return values[int64](tx, fmt.Sprintf("SELECT %d + block_id * %d FROM pragma_metadata_info('warehouse')", headerBytes, blockBytes))
}

// acceptBlocks gives blocks of metadata the checksums of what they hold, if a checkpoint was interrupted. That fills a
// block's free slots by writing all of it again in place, so a tear spoils the checksum, but none of the slots in use.
func acceptBlocks(path string, log *slog.Logger, offsets ...int64) (err error) {
	if len(offsets) == 0 || !wasInCheckpoint(path) {
		return nil
	}
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Sync(), file.Close()) }()
	block := make([]byte, blockBytes)
	if _, err := file.ReadAt(block[:firstHeaderBytes], 0); err != nil {
		return err
	} else if checksumOf(block[:firstHeaderBytes]) != binary.LittleEndian.Uint64(block) {
		return fmt.Errorf("the header of %s has a checksum of an unknown kind", path)
	}
	for _, offset := range offsets {
		if _, err := file.ReadAt(block, offset); err != nil {
			return err
		}
		if checksum := checksumOf(block); checksum != binary.LittleEndian.Uint64(block) {
			log.Warn("mending a block of the warehouse that an interrupted checkpoint tore", "file", path, "offset", offset)
			if _, err := file.WriteAt(binary.LittleEndian.AppendUint64(nil, checksum), offset); err != nil {
				return err
			}
		}
	}
	return nil
}

func checksumOf(block []byte) uint64 {
	const seed, multiplier = 5381, 0xbf58476d1ce4e5b9
	checksum := uint64(seed)
	for at := checksumBytes; at < len(block); at += 8 {
		checksum ^= binary.LittleEndian.Uint64(block[at:]) * multiplier
	}
	return checksum
}
