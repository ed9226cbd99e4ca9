package config

type Review struct{}

var reviewSettings = []setting{}
