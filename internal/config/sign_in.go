package config

type SignIn struct{}

var signInSettings = []setting{}
