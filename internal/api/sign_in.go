package api

func (a *API) routeSignIn() {}
