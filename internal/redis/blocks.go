package redis

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"github.com/redis/rueidis"

	"github.com/jaunt/jaunt/internal/throttle"
)

// blocksKey is a stream of the latest blocks, which lives as long as the longest of them.
const blocksKey = "blocks1"

var announceScript = rueidis.NewLuaScript(`
redis.call('XADD', KEYS[1], 'MAXLEN', '~', 10000, '*', ARGV[1], ARGV[2])
if redis.call('PTTL', KEYS[1]) < tonumber(ARGV[2]) then redis.call('PEXPIRE', KEYS[1], ARGV[2]) end
return {}`)

// An entry's ID begins with the server's time in milliseconds.
var blocksScript = rueidis.NewLuaScript(`
local time, found = redis.call('TIME'), {}
local now = time[1] * 1000 + math.floor(time[2] / 1000)
for _, entry in ipairs(redis.call('XRANGE', KEYS[1], '(' .. ARGV[1], '+', 'COUNT', 1000)) do
	table.insert(found, entry[1])
	table.insert(found, entry[2][1])
	table.insert(found, string.format('%d', string.match(entry[1], '%d+') + entry[2][2] - now))
end
return found`)

func (c *Client) Announce(block throttle.Block) error {
	_, err := c.numbers(announceScript, blocksKey, 0, block.Name, millis(block.Left))
	return err
}

func (c *Client) Blocks(after string) (blocks []throttle.Block, last string, err error) {
	last = cmp.Or(after, "0-0")
	args := []string{last}
	found, err := call(c, func(ctx context.Context, r rueidis.Client) ([]string, error) {
		return blocksScript.Exec(ctx, r, []string{c.prefix + blocksKey}, args).AsStrSlice()
	})
	for ; err == nil && len(found) >= 3; found = found[3:] {
		if left, _ := strconv.ParseInt(found[2], 10, 64); left > 0 {
			blocks = append(blocks, throttle.Block{Name: found[1], Left: time.Duration(left) * time.Millisecond})
		}
		last = found[0]
	}
	return blocks, last, err
}
