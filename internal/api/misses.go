package api

func (a *API) routeMisses() {}
