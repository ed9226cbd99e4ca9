package config

type Outbound struct{}

var outboundSettings []setting
