package redis

import (
	"context"
	"strconv"
	"time"

	"github.com/redis/rueidis"

	"github.com/jaunt/jaunt/internal/throttle"
)

// Releases count together, so a key whose meaning changes needs a new prefix.
const (
	countPrefix = "count1:"
	debtPrefix  = "debt1:"
)

func millis(d time.Duration) string { return strconv.FormatInt(max(1, d.Milliseconds()), 10) }

// A window is a key's life, so only the server's clock matters.
var takeScript = rueidis.NewLuaScript(`
local limit, count = tonumber(ARGV[1]), tonumber(redis.call('GET', KEYS[1]) or 0)
if count >= limit then return {1, limit, redis.call('PTTL', KEYS[1])} end
count = redis.call('INCR', KEYS[1])
if count == limit and ARGV[3] ~= '0' then
	redis.call('PEXPIRE', KEYS[1], ARGV[3])
elseif count == 1 then
	redis.call('PEXPIRE', KEYS[1], ARGV[2])
end
return {0, count, redis.call('PTTL', KEYS[1])}`)

func (c *Client) Take(name string, rate throttle.Rate, penalty time.Duration) (throttle.Verdict, error) {
	answer, err := c.numbers(takeScript, countPrefix+name, 3,
		strconv.FormatInt(rate.Count, 10), millis(rate.Per), strconv.FormatInt(penalty.Milliseconds(), 10))
	if err != nil {
		return throttle.Verdict{}, err
	}
	return throttle.Verdict{
		Refused: answer[0] == 1, Limit: rate.Count, Remaining: rate.Count - answer[1], Reset: time.Duration(answer[2]) * time.Millisecond,
	}, nil
}

// A debt is what is left of a key's life.
var chargeScript = rueidis.NewLuaScript(`
redis.call('SET', KEYS[1], '', 'PX', math.max(0, redis.call('PTTL', KEYS[1])) + ARGV[1])
return {}`)

func (c *Client) Charge(name string, amount time.Duration) error {
	_, err := c.numbers(chargeScript, debtPrefix+name, 0, millis(amount))
	return err
}

func (c *Client) Debts(names ...string) ([]time.Duration, error) {
	return call(c, func(ctx context.Context, r rueidis.Client) ([]time.Duration, error) {
		asks := make([]rueidis.Completed, len(names))
		for i, name := range names {
			asks[i] = r.B().Pttl().Key(c.prefix + debtPrefix + name).Build()
		}
		results, debts := r.DoMulti(ctx, asks...), make([]time.Duration, len(names))
		for i := range results {
			left, _ := results[i].AsInt64()
			debts[i] = time.Duration(max(0, left)) * time.Millisecond
		}
		return debts, firstError(results)
	})
}
