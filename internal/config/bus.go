package config

type Bus struct {
	// NATS is empty if there is none.
	NATS string
}

var busSettings []setting
