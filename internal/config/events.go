package config

type Events struct{}

var eventsSettings []setting
