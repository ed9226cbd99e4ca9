package api

func (a *API) routeDomains() {}
