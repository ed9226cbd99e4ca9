package blocklist

type Service struct{}
