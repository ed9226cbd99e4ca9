package api

func (a *API) routeQR() {}
