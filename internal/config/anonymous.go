package config

type Anonymous struct{}

var anonymousSettings = []setting{}
