package redis

import (
	"context"
	"time"

	"github.com/redis/rueidis"
)

// Get gives nil for a key that has no value.
func (c *Client) Get(keys ...string) ([][]byte, error) {
	return call(c, func(ctx context.Context, r rueidis.Client) ([][]byte, error) {
		gets := make([]rueidis.Completed, len(keys))
		for i, key := range keys {
			gets[i] = r.B().Get().Key(c.prefix + key).Build()
		}
		results, values := r.DoMulti(ctx, gets...), make([][]byte, len(keys))
		for i := range results {
			values[i], _ = results[i].AsBytes()
		}
		return values, firstError(results)
	})
}

func (c *Client) Put(values map[string][]byte, life time.Duration) error {
	_, err := call(c, func(ctx context.Context, r rueidis.Client) (struct{}, error) {
		sets := make([]rueidis.Completed, 0, len(values))
		for key, value := range values {
			sets = append(sets, r.B().Set().Key(c.prefix+key).Value(string(value)).Px(life).Build())
		}
		return struct{}{}, firstError(r.DoMulti(ctx, sets...))
	})
	return err
}

var swapScript = rueidis.NewLuaScript(`
if (redis.call('GET', KEYS[1]) or '') ~= ARGV[1] then return {0} end
redis.call('SET', KEYS[1], ARGV[2], 'PX', ARGV[3])
return {1}`)

// Swap sets a key if it still has the old value, which is empty for none.
func (c *Client) Swap(key string, old, value []byte, life time.Duration) (swapped bool, err error) {
	answer, err := c.numbers(swapScript, key, 1, string(old), string(value), millis(life))
	return err == nil && answer[0] == 1, err
}
