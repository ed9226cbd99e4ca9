package config

type HTTPS struct{}

var httpsSettings []setting
