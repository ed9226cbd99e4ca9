package api

func (a *API) routeAudit() {}
